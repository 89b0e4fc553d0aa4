//! What each frame of a sequence must show and report. This follows from the case alone, and never from the engine.

use forge_oracle::post;

use super::contract::{Contract, Past};
use super::phase::{Phase, Step};
use super::script::{Change, Script, Setup};
use super::{Case, ColorDomain, Facts, Stage};
use crate::document::Flaw;

pub const MAX_FRAMES: u32 = 10_000;
const MAX_STEPS: usize = 1000;
/// Each is shaded by the oracle in full.
const MAX_SHOTS: usize = 300;

#[derive(Default)]
pub struct Timeline {
    pub domain: ColorDomain,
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
        let phases = if case.phases.is_empty() { vec![Phase::only()] } else { case.phases.clone() };
        let (mut this, mut script, mut contract) =
            (Self { domain: case.color_domain, ..Self::default() }, Script::new(&case.scene), Contract::new());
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
            play().map_err(|flaw| flaw.within(&format!("phases[{index}]")))?;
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
        let mut is_shot = false;
        for _ in 0..frames {
            let changes = std::mem::take(&mut script.changes);
            let is_lost = changes.iter().any(|change| matches!(change, Change::LoseDevice(_)));
            (contract.facts.recovery, contract.facts.errors) = (is_lost, Vec::new());
            let mut shot = self.moments.last().map(|last| last.shot);
            if is_lost || script.is_broken {
                contract.facts.errors.push(if is_lost { "device-lost" } else { "gpu-validation-failed" }.into());
                if is_lost {
                    contract.recover();
                }
            } else {
                contract.accept(script, (&setup, &scene), self.moments.len());
                if !std::mem::replace(&mut is_shot, true) || contract.past.is_some() {
                    let (mut scene, age) = (scene.clone(), contract.past.as_ref().map(|past| past.age));
                    (scene.fog, scene.camera.jitter) = (contract.fog, age.map_or([0.0; 2], post::jitter));
                    let color_domain =
                        if scene.camera.has_effects() { ColorDomain::LinearHdr } else { case.color_domain };
                    shot = Some(self.shoot(Case { scene, color_domain, phases: Vec::new(), ..case.clone() })?);
                }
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
