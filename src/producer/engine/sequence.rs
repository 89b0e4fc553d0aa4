//! Plays a sequence on a renderer of its own, since revisions and generations count from its first frame.

use std::collections::{BTreeSet, HashMap};
use std::sync::mpsc;

use forge_case::case::phase::Activity;
use forge_case::case::script::Change;
use forge_case::case::{Facts, Moment, Part, Stage, Timeline};
use forge_case::error::Reason;
use forge_evidence::adapter::Incident;
use forge_evidence::report::Key;
use forge_judge::capture::{Capture, Format};
use forge_oracle::scene::Scene;
use forge_render::{Adapter, Camera, ColorDomain, Entity, Owners, RecoveryPolicy, RenderError, Renderer, Tap};

use super::spawn::CaseWorld;
use super::{capture, domain, facts, features, incidents, reason, refuse_unless_drawn, settings, way};
use crate::producer::{Audience, Player};

const BROKEN_MODULE: &str = "view";

pub(super) struct SequencePlayer {
    pub adapter: Adapter,
    pub policy: RecoveryPolicy,
}

impl Player for SequencePlayer {
    /// After a loss that it did not plan, a sequence starts again.
    fn play(
        &self,
        timeline: &Timeline,
        key: &Key,
        incidents: &mut Vec<Incident>,
        audience: Audience,
    ) -> Result<(), Reason> {
        timeline.shots.iter().try_for_each(refuse_unless_drawn)?;
        let (pipeline, format) = way(key);
        let mut settings = settings(&timeline.shots[0], pipeline, format);
        settings.output = domain(timeline.domain);
        let mut policy = self.policy;
        policy.max_in_window = usize::MAX;
        let open = || {
            let mut renderer = features::renderer(&self.adapter, settings.clone())?;
            renderer.set_recovery_policy(policy);
            Ok(renderer)
        };
        let attempt = |renderer: &mut Renderer, incidents: &mut _| play(renderer, timeline, incidents, audience);
        incidents::on_fresh_device(open, incidents, attempt).flatten().map_err(reason)
    }
}

struct Playback<'a> {
    renderer: &'a mut Renderer,
    incidents: &'a mut Vec<Incident>,
    worlds: Vec<CaseWorld>,
    /// By number, each with its world.
    entities: HashMap<usize, (usize, Entity)>,
    /// The scene, for what its parts share.
    shared: Scene,
    sound_shader: String,
    is_broken: bool,
    heard: mpsc::Receiver<&'static str>,
}

/// An error that the sequence did not plan ends it.
fn play(
    renderer: &mut Renderer,
    timeline: &Timeline,
    incidents: &mut Vec<Incident>,
    audience: Audience,
) -> Result<(), RenderError> {
    let (sender, heard) = mpsc::channel();
    renderer.on_error(move |error| sender.send(error.code()).unwrap_or_default());
    let sound_shader = renderer.shader_source(BROKEN_MODULE)?.into();
    let mut playback = Playback {
        renderer,
        incidents,
        worlds: Vec::new(),
        entities: HashMap::new(),
        shared: Part::stage(&timeline.shots[0].scene),
        sound_shader,
        is_broken: false,
        heard,
    };
    for (frame, moment) in timeline.moments.iter().enumerate() {
        let (facts, images) = playback.frame(moment, &timeline.shots[moment.shot].scene)?;
        if audience(frame, facts, images).is_break() {
            break;
        }
    }
    Ok(())
}

impl Playback<'_> {
    fn frame(
        &mut self,
        Moment { changes, setup, stages, .. }: &Moment,
        scene: &Scene,
    ) -> Result<(Facts, Vec<Capture>), RenderError> {
        let mut loss = None;
        for change in changes {
            loss = self.apply(change)?.or(loss);
        }
        self.point_camera(setup.camera)?;
        let mut settings = self.renderer.settings().clone();
        let domain = settings.output;
        [settings.width, settings.height] = setup.size;
        self.renderer.configure(settings)?;

        let pending = (loss == Some(Activity::Readback)).then(|| self.renderer.begin_read_back(domain)).transpose()?;
        loss.inspect(|_| self.renderer.destroy_device());
        let worlds = Vec::from_iter(setup.worlds.iter().map(|&world| &self.worlds[world].world));
        let mut errors = BTreeSet::new();
        errors.extend(
            match features::draw(self.renderer, &worlds, Owners::new(setup.owners[0], setup.owners[1]), scene) {
                Err(error @ RenderError::DeviceLost { .. }) if loss.is_some() => Some(error.code()),
                Err(error @ RenderError::GpuValidationFailed { .. }) if self.is_broken => Some(error.code()),
                drawn => drawn.map(|_| None)?,
            },
        );
        let recovery = loss.is_some() && self.renderer.recover().is_ok();
        if recovery {
            self.incidents.extend(incidents::while_opening(self.renderer));
        }
        // Pixels from the old device would show in the frame's generation.
        let stale = pending.and_then(|pending| self.renderer.finish_read_back(pending).ok());
        let readback = stale.map_or_else(|| self.renderer.read_back(domain), Ok)?;

        let facts = facts::of(self.renderer, errors.is_empty())?;
        errors.extend(self.heard.try_iter());
        let (accepted, generation, errors) =
            (readback.frame, readback.generation, errors.into_iter().map(String::from).collect());
        let output = capture(readback);
        let (format, mut output) = (output.format, Some(output));
        let image =
            |&stage| Ok(self.earlier_image(stage, format)?.or_else(|| output.take()).expect("one stage is the output"));
        let images = stages.iter().map(image).collect::<Result<_, RenderError>>()?;
        Ok((Facts { accepted, generation, recovery, errors, ..facts }, images))
    }

    /// None for the output. The payload is held in f16, and is filed in the `format` of the rest.
    fn earlier_image(&mut self, stage: Stage, format: Format) -> Result<Option<Capture>, RenderError> {
        let tap = match stage {
            Stage::Output => return Ok(None),
            Stage::Bloom => return self.renderer.read_back(ColorDomain::LinearHdr).map(capture).map(Some),
            Stage::Scene => Tap::Scene,
            Stage::Motion => Tap::Motion,
            Stage::Taa => Tap::Resolved,
            Stage::Tone => Tap::Toned,
        };
        Ok(Some(Capture { format, ..capture(self.renderer.read_tap(tap)?) }))
    }

    /// A loss is left to the caller.
    fn apply(&mut self, change: &Change) -> Result<Option<Activity>, RenderError> {
        match *change {
            Change::Put { entity, world, ref part } => {
                while self.worlds.len() <= world {
                    // Any step may add an ambient light.
                    self.worlds.push(CaseWorld::new(&self.shared, true)?);
                }
                let (_, entity) =
                    *self.entities.entry(entity).or_insert_with(|| (world, self.worlds[world].spawn(part)));
                self.worlds[world].apply(entity, part)?;
            }
            Change::Remove { entity } => {
                self.entities.remove(&entity).map_or(Ok(()), |(world, entity)| self.worlds[world].despawn(entity))?
            }
            Change::Break(is_broken) => {
                self.is_broken = is_broken;
                self.renderer.replace_shader(
                    BROKEN_MODULE,
                    if is_broken { "broken".into() } else { self.sound_shader.clone() },
                )?;
            }
            Change::LoseDevice(during) => return Ok(Some(during)),
        }
        Ok(None)
    }

    fn point_camera(&mut self, chosen: usize) -> Result<(), RenderError> {
        for (&number, &(world, entity)) in &self.entities {
            if self.worlds[world].world.get::<Camera>(entity).is_some_and(|camera| camera.active != (number == chosen))
            {
                self.worlds[world].world.update(entity, |camera: &mut Camera| camera.active = number == chosen)?;
            }
        }
        Ok(())
    }
}
