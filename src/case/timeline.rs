//! What each frame of a sequence must show and report. This follows from the case alone, and never from the engine.

use forge_oracle::scene::Fog;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::phase::Step;
use super::script::{Change, Script, Setup};
use super::{Case, Part};
use crate::document::Flaw;

pub const MAX_FRAMES: u32 = 10_000;
const MAX_STEPS: usize = 1000;
/// Each is shaded by the oracle in full.
const MAX_SHOTS: usize = 300;

#[derive(Default)]
pub struct Timeline {
    /// Each different picture, as a plain case.
    pub shots: Vec<Case>,
    /// One for each frame.
    pub moments: Vec<Moment>,
}

pub struct Moment {
    pub phase: usize,
    pub changes: Vec<Change>,
    pub setup: Setup,
    pub shot: usize,
    pub facts: Facts,
}

/// What the engine says of one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    /// Which accepted frame the pixels are of, counted from 1.
    pub accepted: u64,
    /// Whether it has fog.
    pub enabled: bool,
    /// The place, among the attached worlds, of the one that gave the fog.
    pub resource_owner: Option<usize>,
    pub revision: u64,
    pub reactive: bool,
    /// Which device the pixels came from, counted from 1.
    pub generation: u64,
    /// Whether the device was replaced on this frame.
    pub recovery: bool,
    /// Why the last known good fog is drawn: an error's code, and the field if it names one.
    pub failure: Option<String>,
    /// Codes returned or announced on this frame, sorted.
    pub errors: Vec<String>,
}

/// The engine's contract: what it accepts, and what it keeps when it does not.
#[derive(Default)]
struct Contract {
    facts: Facts,
    fog: Option<Fog>,
    /// Tells one failure from the next, since each is announced once.
    announced: Option<String>,
    shot: usize,
}

impl Timeline {
    pub fn of(case: &Case) -> Result<Self, Flaw> {
        let frames: u64 = case.phases.iter().map(|phase| u64::from(phase.frames)).sum();
        let steps: usize = case.phases.iter().map(|phase| phase.steps.len()).sum();
        if frames > MAX_FRAMES.into() || steps > MAX_STEPS {
            let allowed = format!("at most {MAX_FRAMES} frames and {MAX_STEPS} steps");
            return Err(Flaw::value("phases", format!("{frames} frames and {steps} steps"), allowed, "split the case"));
        }
        let (mut this, mut script) = (Self::default(), Script::new(&case.scene));
        let mut contract = Contract { facts: Facts { generation: 1, ..Facts::default() }, ..Contract::default() };
        for (index, phase) in case.phases.iter().enumerate() {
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
        Ok(this)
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
        let mut unshot = Some(scene);
        for _ in 0..frames {
            let changes = std::mem::take(&mut script.changes);
            let is_lost = changes.iter().any(|change| matches!(change, Change::LoseDevice(_)));
            (contract.facts.recovery, contract.facts.errors) = (is_lost, Vec::new());
            if is_lost || script.is_broken {
                if self.shots.is_empty() {
                    let (actual, hint) =
                        ("a phase whose first frame cannot be drawn", "put a hold or a phase before that step");
                    return Err(Flaw::value("", actual, "one that leaves a last known good", hint));
                }
                contract.facts.generation += u64::from(is_lost);
                contract.facts.errors.push(if is_lost { "device-lost" } else { "gpu-validation-failed" }.into());
            } else {
                contract.accept(script, &setup);
                if std::mem::take(&mut script.has_new_orphans) {
                    contract.facts.errors.push("hierarchy-parent-dead".into());
                }
                if let Some(mut scene) = unshot.take() {
                    scene.fog = contract.fog;
                    contract.shot = self.shoot(Case { scene, phases: Vec::new(), ..case.clone() })?;
                }
            }
            self.moments.push(Moment {
                phase,
                changes,
                setup: setup.clone(),
                shot: contract.shot,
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
                "split the case",
            ));
        }
        super::check_scene(&shot.scene)?;
        self.shots.push(shot);
        Ok(self.shots.len() - 1)
    }
}

impl Contract {
    fn accept(&mut self, script: &Script, setup: &Setup) {
        let owner = setup.owners[1];
        let owned = script.entities.iter().filter(|entity| entity.world == setup.worlds[owner]);
        let fogs = Vec::from_iter(
            owned.filter_map(|entity| if let Part::Fog(fog) = entity.part { Some((entity.number, fog)) } else { None }),
        );
        let refusal = match fogs[..] {
            [] => None,
            [(entity, fog)] => fields(&fog).into_iter().find(|&(_, value, most)| !(0.0..=most).contains(&value)).map(
                |(field, value, _)| {
                    ("fog-parameters-invalid", format!(" {field}"), format!("{entity} {field} {value}"))
                },
            ),
            _ => Some(("fog-owner-conflict", String::new(), format!("{owner} {}", fogs.len()))),
        };
        let before = self.fog.as_ref().map(fields);
        if refusal.is_none() {
            self.fog = fogs.first().map(|found| found.1);
            self.facts.resource_owner = self.fog.map(|_| owner);
        }
        let facts = &mut self.facts;
        (facts.accepted, facts.enabled, facts.reactive) =
            (facts.accepted + 1, self.fog.is_some(), self.fog.as_ref().map(fields) != before);
        facts.revision += u64::from(facts.reactive);
        facts.failure = refusal.as_ref().map(|(code, field, _)| format!("{code}{field}"));
        facts.errors.extend(
            refusal
                .iter()
                .filter(|refusal| self.announced.as_ref() != Some(&refusal.2))
                .map(|refusal| refusal.0.into()),
        );
        self.announced = refusal.map(|refusal| refusal.2);
    }
}

/// Each as the f32 that the engine is given, with the most that it may be.
fn fields(fog: &Fog) -> [(&'static str, f32, f32); 6] {
    let [red, green, blue] = fog.color.map(|channel| ("color", channel as f32, f32::MAX));
    [
        red,
        green,
        blue,
        ("density", fog.density as f32, f32::MAX),
        ("heightFalloff", fog.height_falloff as f32, f32::MAX),
        ("maxOpacity", fog.max_opacity as f32, 1.0),
    ]
}
