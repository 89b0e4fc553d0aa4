//! Plays a sequence on a renderer of its own, since revisions and generations count from its first frame.

use std::collections::{BTreeSet, HashMap};
use std::sync::mpsc;

use forge_case::case::phase::Activity;
use forge_case::case::script::Change;
use forge_case::case::{Case, Facts, Moment, Part, Stage, Timeline};
use forge_oracle::scene::Scene;
use forge_render::{Camera, ColorDomain, Entity, Owners, RenderError, Renderer, Tap};

use crate::protocol::{Image, Way};
use crate::world::CaseWorld;
use crate::{facts, features};

const BROKEN_MODULE: &str = "view";

pub(crate) struct Playback {
    shots: Vec<Case>,
    /// Those that are still to come.
    moments: std::vec::IntoIter<Moment>,
    worlds: Vec<CaseWorld>,
    /// By number, each with its world.
    entities: HashMap<usize, (usize, Entity)>,
    /// The scene, for what its parts share.
    shared: Scene,
    sound_shader: String,
    is_broken: bool,
    heard: mpsc::Receiver<&'static str>,
}

impl Playback {
    pub fn begin(renderer: &mut Renderer, case: &Case, way: Way) -> Result<Self, RenderError> {
        let Timeline { shots, moments, .. } = case.timeline().expect("only a sequence is played");
        renderer.configure(way.settings(&shots[0].scene))?;
        let (sender, heard) = mpsc::channel();
        renderer.on_error(move |error| sender.send(error.code()).unwrap_or_default());
        Ok(Self {
            shared: Part::stage(&shots[0].scene),
            shots,
            moments: moments.into_iter(),
            worlds: Vec::new(),
            entities: HashMap::new(),
            sound_shader: renderer.shader_source(BROKEN_MODULE)?.into(),
            is_broken: false,
            heard,
        })
    }

    /// An error that the sequence did not plan ends it.
    pub async fn next_frame(&mut self, renderer: &mut Renderer) -> Result<(Facts, Vec<Image>), RenderError> {
        let Moment { changes, setup, stages, shot, .. } =
            self.moments.next().expect("no frame is asked for past the last");
        let mut loss = None;
        for change in &changes {
            loss = self.apply(renderer, change)?.or(loss);
        }
        self.point_camera(setup.camera)?;
        let mut settings = renderer.settings().clone();
        let domain = settings.output;
        [settings.width, settings.height] = setup.size;
        renderer.configure(settings)?;

        let pending = match loss {
            Some(Activity::Readback) => Some(renderer.begin_read_back_async(domain).await?),
            Some(Activity::Idle) | None => None,
        };
        loss.inspect(|_| renderer.destroy_device());
        let worlds = Vec::from_iter(setup.worlds.iter().map(|&world| &self.worlds[world].world));
        let owners = Owners::new(setup.owners[0], setup.owners[1]);
        let mut errors = BTreeSet::new();
        errors.extend(match features::draw(renderer, &worlds, owners, &self.shots[shot].scene).await {
            Err(error @ RenderError::DeviceLost { .. }) if loss.is_some() => Some(error.code()),
            Err(error @ RenderError::GpuValidationFailed { .. }) if self.is_broken => Some(error.code()),
            drawn => drawn.map(|_| None)?,
        });
        let recovery = loss.is_some() && renderer.recover_async().await.is_ok();
        // Pixels from the old device would show in the frame's generation.
        let stale = match pending {
            Some(pending) => renderer.finish_read_back_async(pending).await.ok(),
            None => None,
        };
        let readback = match stale {
            Some(stale) => stale,
            None => renderer.read_back_async(domain).await?,
        };

        let facts = facts::of(renderer, errors.is_empty()).await?;
        errors.extend(self.heard.try_iter());
        let errors = errors.into_iter().map(String::from).collect();
        let facts = Facts { accepted: readback.frame, generation: readback.generation, recovery, errors, ..facts };
        Ok((facts, images_of(renderer, &stages, readback.into()).await?))
    }

    /// A loss is left to the caller.
    fn apply(&mut self, renderer: &mut Renderer, change: &Change) -> Result<Option<Activity>, RenderError> {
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
                renderer.replace_shader(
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

/// TAA's payload is held in f16, and is filed in the format of the rest.
async fn images_of(renderer: &mut Renderer, stages: &[Stage], output: Image) -> Result<Vec<Image>, RenderError> {
    let mut images = Vec::new();
    for stage in stages {
        let tap = match stage {
            // It is always the last.
            Stage::Output => {
                images.push(output);
                break;
            }
            Stage::Bloom => {
                images.push(renderer.read_back_async(ColorDomain::LinearHdr).await?.into());
                continue;
            }
            Stage::Scene => Tap::Scene,
            Stage::Motion => Tap::Motion,
            Stage::Taa => Tap::Resolved,
            Stage::Tone => Tap::Toned,
        };
        images.push(Image { is_f32: output.is_f32, ..renderer.read_tap_async(tap).await?.into() });
    }
    Ok(images)
}
