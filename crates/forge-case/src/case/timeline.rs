//! What each frame of a sequence must show and report. This follows from the case alone, and never from the engine.

use std::collections::HashMap;
use std::sync::Arc;

use forge_oracle::scene::Object;
use forge_oracle::{Poses, post};

use super::contract::{Contract, Past};
use super::phase::{Phase, Step};
use super::script::{Change, Script, Setup};
use super::{Budget, Case, ColorDomain, Facts, Part, Stage};
use crate::document::Flaw;

pub const MAX_FRAMES: u32 = 10_000;
const MAX_STEPS: usize = 1000;
/// The intervals of every pixel of a stage are held at once.
const MAX_STAGED_PIXELS: u32 = 1 << 21;
/// Each is shaded by the oracle in full.
const MAX_SHOTS: usize = 300;

#[derive(Default)]
pub struct Timeline {
    pub domain: ColorDomain,
    /// Held against the last stage of each frame.
    pub budget: Budget,
    pub phases: Vec<Phase>,
    /// Each different picture, as a plain case. With anti-aliasing or bloom, that is what the rasteriser draws.
    pub shots: Vec<Case>,
    /// One for each frame.
    pub moments: Vec<Moment>,
}

pub struct Moment {
    pub phase: usize,
    pub changes: Vec<Change>,
    pub setup: Setup,
    pub shot: usize,
    /// One for each image that is captured.
    pub stages: Vec<Stage>,
    pub past: Option<Past>,
    pub facts: Facts,
}

impl Timeline {
    pub fn of(case: &Case) -> Result<Self, Flaw> {
        let frames: u64 = case.phases.iter().map(|phase| u64::from(phase.frames)).sum();
        let steps: usize = case.phases.iter().map(|phase| phase.steps.len()).sum();
        if frames > MAX_FRAMES.into() || steps > MAX_STEPS {
            let allowed = format!("at most {MAX_FRAMES} frames and {MAX_STEPS} steps");
            return Err(Flaw::value("phases", format!("{frames} frames and {steps} steps"), allowed, "split the case"));
        }
        check_names(case)?;
        let phases = if case.phases.is_empty() { vec![Phase::only()] } else { case.phases.clone() };
        let (mut this, mut script, mut contract) = (
            Self { domain: case.color_domain, budget: case.budget, ..Self::default() },
            Script::new(&case.scene),
            Contract::new(),
        );
        for (index, phase) in phases.iter().enumerate() {
            let mut play = || {
                let mut left = phase.frames;
                for (at, step) in phase.steps.iter().enumerate() {
                    let within = |flaw: Flaw| flaw.within(&format!("steps[{at}]"));
                    script.take(step).map_err(within)?;
                    if let &Step::Hold { frames } = step {
                        if !(1..left).contains(&frames) {
                            let allowed = format!("at least 1, and fewer than the {left} that the phase has left");
                            return Err(within(Flaw::value("frames", frames, allowed, "give the phase more frames")));
                        }
                        this.pass(frames, index, case, &mut script, &mut contract)?;
                        left -= frames;
                    }
                }
                this.pass(left, index, case, &mut script, &mut contract)
            };
            play().map_err(|flaw| {
                flaw.within(&if case.phases.is_empty() { "scene".into() } else { format!("phases[{index}]") })
            })?;
        }
        Ok(Self { phases, ..this })
    }

    /// Adds frames in which the script does not change.
    fn pass(
        &mut self,
        frames: u32,
        phase: usize,
        case: &Case,
        script: &mut Script,
        contract: &mut Contract,
    ) -> Result<(), Flaw> {
        let (setup, scene) = script.frame()?;
        if scene.camera.has_effects() && scene.width * scene.height > MAX_STAGED_PIXELS {
            let (actual, allowed) = (
                format!("{}×{} pixels", scene.width, scene.height),
                format!("at most {MAX_STAGED_PIXELS} with anti-aliasing or bloom"),
            );
            return Err(Flaw::value("", actual, allowed, "use 1920×1080 or less"));
        }
        // The shot of each jitter.
        let (poses, mut shots) = (Arc::new(Poses::of(&scene)), [None; 8]);
        for _ in 0..frames {
            let changes = std::mem::take(&mut script.changes);
            let is_lost = changes.iter().any(|change| matches!(change, Change::LoseDevice(_)));
            (contract.facts.recovery, contract.facts.errors) = (is_lost, Vec::new());
            let mut shot = self.moments.last().map(|last| last.shot);
            if is_lost || script.is_broken {
                contract.facts.errors.push(if is_lost { "device-lost" } else { "gpu-validation-failed" }.into());
                if is_lost {
                    contract.recover();
                } else {
                    contract.abort(&poses);
                }
            } else {
                contract.accept(script, (&setup, &scene, &poses), self.moments.len());
                let age = contract.past.as_ref().map(|past| past.age);
                let known = &mut shots[age.unwrap_or(0) as usize % 8];
                if known.is_none() {
                    let mut shot = Case { scene: scene.clone(), phases: Vec::new(), ..case.clone() };
                    (shot.scene.fog, shot.scene.camera.jitter) = (contract.fog, age.map_or([0.0; 2], post::jitter));
                    if shot.scene.camera.has_effects() {
                        (shot.color_domain, shot.budget) = (ColorDomain::LinearHdr, Budget::default());
                    }
                    *known = Some(self.shoot(shot)?);
                }
                shot = *known;
            }
            let shot = shot.ok_or_else(|| {
                let (actual, hint) =
                    ("a phase whose first frame cannot be drawn", "put a hold or a phase before that step");
                Flaw::value("", actual, "one that leaves a last known good", hint)
            })?;
            let (stages, past) = (Stage::all_of(&self.shots[shot].scene.camera, self.domain), contract.past.clone());
            self.moments.push(Moment {
                phase,
                changes,
                setup: setup.clone(),
                shot,
                stages,
                past,
                facts: contract.facts.clone(),
            });
        }
        Ok(())
    }

    fn shoot(&mut self, shot: Case) -> Result<usize, Flaw> {
        if let Some(known) = self.shots.iter().position(|known| known.scene == shot.scene) {
            return Ok(known);
        }
        if self.shots.len() == MAX_SHOTS {
            return Err(Flaw::value(
                "",
                "one more different picture",
                format!("among the first {MAX_SHOTS}"),
                "split the case; with TAA, each of the eight jitters is a picture",
            ));
        }
        super::check_scene(&shot.scene)?;
        self.shots.push(shot);
        Ok(self.shots.len() - 1)
    }
}

/// Steps find things by name, and counters are read only of a lane that is named.
fn check_names(case: &Case) -> Result<(), Flaw> {
    let names = Vec::from_iter(Part::all_of(&case.scene).map(|(name, _)| name));
    let mut uses = HashMap::<&str, usize>::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let is_taken = |object: &Object| object.name.as_deref().is_some_and(|name| uses[name] > 1);
    if let Some(at) = case.scene.objects.iter().position(is_taken) {
        let (field, allowed) = (format!("scene.objects[{at}].name"), "a name by which a sequence knows nothing else");
        return Err(Flaw::value(
            &field,
            format!("{:?}", names[at + 1]),
            allowed,
            "camera, fog, lights[N] and objects[N] are the scene's own",
        ));
    }
    match case.phases.iter().position(|phase| phase.expect.counters.is_some()).filter(|_| case.lane.is_none()) {
        Some(at) => Err(Flaw::value(
            &format!("phases[{at}].expect.counters"),
            "given",
            "left out of a case with no lane",
            "add \"lane\": \"gpu\" or \"cpu\"",
        )),
        None => Ok(()),
    }
}
