//! Proves that the suite can fail: plants each fault in the real GPU path, and sees what catches it and what it is called.

mod bench;
mod large;
mod roles;
#[cfg(all(test, feature = "engine"))]
mod tests;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;

use forge_case::case::{Case, Feature, Pipeline};
use forge_case::document::{Document, Schema};
use forge_case::error::{Error, Result, Status, interrupted, nearest};
use forge_case::text::slug;
use forge_evidence::adapter::{AdapterRecord, Incident};
use forge_evidence::folder::write_atomically;
use forge_judge::capture::{Capture, Format, exr};
use forge_judge::faults::{Patch, Plant};
use forge_judge::judge::Cause;
use indicatif::ProgressBar;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use bench::Bench;
pub use large::SIDE as LARGE_SIDE;
pub use roles::Role;

/// A renderer whose shaders can be patched.
pub trait Subject {
    fn record(&self) -> &AdapterRecord;

    fn renders_f32(&self) -> bool;

    /// Every loss of its device so far.
    fn incidents(&self) -> &[Incident];

    /// `patches` replace any earlier ones. One whose hook is not in the engine is an error.
    fn draw(&mut self, case: &Case, way: (Pipeline, Format), patches: &[Patch]) -> Result<Capture>;
}

/// What forge-parity's own suite made of planted faults.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Falsification {
    pub kind: Kind,
    schema_version: u32,
    pub adapter: AdapterRecord,
    pub format: Format,
    pub cases: usize,
    pub plants: Vec<Outcome>,
    /// A sample of those, each planted again in one case at 1024×1024.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub large: Vec<Outcome>,
    /// Losses of the device. After each, the frame was drawn again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incidents: Vec<Incident>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[serde(rename = "forge-parity-falsification")]
    Falsification,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Outcome {
    pub id: String,
    /// The cause that names it.
    pub cause: String,
    pub role: Role,
    pub finding: Finding,
    /// Each case that failed.
    pub caught_by: Vec<Catch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// Caught, and named by at least one case.
    Named,
    /// Caught, with no cause given.
    Caught,
    /// A control that passed.
    Passed,
    /// A case gave causes, and the planted fault was not among them.
    Misnamed,
    Survived,
    FalseAlarm,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Catch {
    pub case_id: String,
    pub causes: Vec<Cause>,
}

impl Document for Falsification {
    const KIND: &str = "falsification";
    const MAX_MIB: u64 = 256;
    const LATEST_VERSION: u32 = 2;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Falsification>);
        &SCHEMA
    }
}

impl Outcome {
    fn new((role, plant): &(Role, Plant), caught_by: Vec<Catch>) -> Self {
        let finding = finding(*role, plant, &caught_by);
        Self { id: plant.id.into(), cause: plant.cause.into(), role: *role, finding, caught_by }
    }

    /// Whether it was found to be what its role demands.
    pub fn is_sound(&self) -> bool {
        matches!(
            (self.role, self.finding),
            (Role::Fault, Finding::Named) | (Role::Stranger, Finding::Caught) | (Role::Control, Finding::Passed)
        )
    }
}

impl Catch {
    pub fn naming(&self, id: &str) -> Option<&Cause> {
        self.causes.iter().find(|cause| cause.id == id)
    }
}

pub struct Trial<'a> {
    pub cases: &'a [Case],
    /// The plants to try; none for all.
    pub only: &'a [String],
    pub format: Option<Format>,
    /// Whether a case that is slow to draw is spared the faults that quicker ones can show.
    pub spares_slow_cases: bool,
    /// Where to keep every frame that a plant changed.
    pub frames: Option<&'a Path>,
}

impl Trial<'_> {
    pub fn run(&self, subject: &mut dyn Subject, progress: &ProgressBar, stop: &AtomicBool) -> Result<Falsification> {
        let plants = self.plants()?;
        let format = self.format.unwrap_or(if subject.renders_f32() { Format::F32 } else { Format::F16 });
        progress.set_length(plants.len() as u64);
        let clean: Vec<Capture> =
            self.cases.iter().map(|case| subject.draw(case, (Pipeline::Hdrp, format), &[])).collect::<Result<_>>()?;
        let slow = Vec::from_iter(self.cases.iter().map(|case| self.spares_slow_cases && is_slow(case)));

        // The GPU draws one plant after another, since each needs its shaders compiled, while the other cores judge.
        let (sender, receiver) = mpsc::sync_channel::<(usize, Vec<(usize, Capture)>)>(2);
        let (receiver, catches, bench) = (Mutex::new(receiver), Mutex::new(HashMap::new()), Bench::new(self.cases));
        let work = || {
            while let Some(Ok((plant, frames))) = receiver.lock().ok().map(|receiver| receiver.recv()) {
                let caught_by = bench.catches(&frames);
                catches.lock().iter_mut().for_each(|catches| _ = catches.insert(plant, caught_by.clone()));
            }
        };
        thread::scope(|scope| {
            (0..rayon::current_num_threads().min(8)).for_each(|_| drop(scope.spawn(work)));
            let sender = sender;
            for (index, (role, plant)) in plants.iter().enumerate() {
                progress.set_message(plant.id);
                let mut touched =
                    Vec::from_iter(self.cases.iter().enumerate().filter(|(_, case)| (plant.touches)(case)));
                let is_on_all = *role == Role::Stranger || plant.id == "unchanged";
                if !is_on_all && touched.iter().any(|&(at, _)| !slow[at]) {
                    touched.retain(|&(at, _)| !slow[at]);
                }
                let mut frames = Vec::new();
                for (at, case) in touched {
                    if stop.load(Ordering::Relaxed) {
                        return Err(interrupted());
                    }
                    let capture = self.draw(subject, plant, (case, Some(&clean[at])), format)?;
                    // A frame that the plant left alone is judged once, as the control `unchanged`.
                    if plant.id == "unchanged" || capture.raw_hash() != clean[at].raw_hash() {
                        self.keep(plant, case, &capture)?;
                        frames.push((at, capture));
                    }
                }
                let _ = sender.send((index, frames));
                progress.inc(1);
            }
            Ok(())
        })?;

        let mut catches = catches.into_inner().unwrap_or_default();
        let outcome = |(index, plant)| Outcome::new(plant, catches.remove(&index).unwrap_or_default());
        let outcomes = Vec::from_iter(plants.iter().enumerate().map(outcome));
        drop(bench);
        let mut large = Vec::new();
        for (cast @ (_, plant), case) in large::sample(&plants, &outcomes, self.cases) {
            if stop.load(Ordering::Relaxed) {
                return Err(interrupted());
            }
            progress.set_message(format!("{}, large", plant.id));
            let capture = self.draw(subject, plant, (&case, None), format)?;
            large.push(Outcome::new(cast, Bench::new(&[case]).catches(&[(0, capture)])));
        }
        Ok(Falsification {
            kind: Kind::Falsification,
            schema_version: Falsification::LATEST_VERSION,
            adapter: subject.record().clone(),
            format,
            cases: self.cases.len(),
            plants: outcomes,
            large,
            incidents: subject.incidents().into(),
        })
    }

    fn plants(&self) -> Result<Vec<(Role, Plant)>> {
        let mut plants = roles::all();
        if let Some(unknown) = self.only.iter().find(|id| plants.iter().all(|(_, plant)| plant.id != *id)) {
            let near = nearest(unknown, plants.iter().map(|(_, plant)| plant.id));
            let hint =
                near.first().map_or("leave out --fault to see them all".into(), |id| format!("did you mean {id}?"));
            return Err(Error::input("fault-unknown", format!("there is no fault {unknown:?}"), "a fault's id", hint));
        }
        plants.retain(|(_, plant)| {
            self.only.is_empty() || plant.id == "unchanged" || self.only.iter().any(|id| id == plant.id)
        });
        Ok(plants)
    }

    /// `clean` is the case's frame with no plant, which serves for one that changes only the readback.
    fn draw(
        &self,
        subject: &mut dyn Subject,
        plant: &Plant,
        (case, clean): (&Case, Option<&Capture>),
        format: Format,
    ) -> Result<Capture> {
        let mut changed = case.clone();
        (plant.scene)(&mut changed);
        let (way, patches) = ((plant.pipeline, plant.format.unwrap_or(format)), (plant.patches)(case));
        let mut capture =
            match clean.filter(|_| way == (Pipeline::Hdrp, format) && patches.is_empty() && changed == *case) {
                Some(clean) => clean.clone(),
                None => subject
                    .draw(&changed, way, &patches)
                    .map_err(|error| error.at(format!("{}, on {}", plant.id, case.case_id)))?,
            };
        (plant.frame)(&mut capture);
        Ok(capture)
    }

    fn keep(&self, plant: &Plant, case: &Case, capture: &Capture) -> Result<()> {
        let Some(folder) = self.frames else { return Ok(()) };
        let file = folder.join(plant.id).join(slug(&case.case_id) + ".exr");
        write_atomically(&file, &exr::encode(capture)).map_err(|cause| Error::unwritable(&file, cause))
    }
}

/// Each plant compiles these features' shaders again, and prefilters an environment again.
fn is_slow(case: &Case) -> bool {
    let slow = [Feature::Shadows, Feature::EnvironmentMaps, Feature::AreaLights];
    case.needs().iter().any(|need| slow.contains(need) || Feature::LAYERS.contains(need))
}

fn finding(role: Role, plant: &Plant, caught_by: &[Catch]) -> Finding {
    let names_it = |catch: &Catch| catch.naming(plant.cause).is_some();
    match (role, caught_by) {
        (Role::Control, []) => Finding::Passed,
        (Role::Control, _) => Finding::FalseAlarm,
        (_, []) => Finding::Survived,
        _ if caught_by.iter().any(|catch| !catch.causes.is_empty() && !names_it(catch)) => Finding::Misnamed,
        _ if caught_by.iter().any(names_it) => Finding::Named,
        _ => Finding::Caught,
    }
}

impl Falsification {
    pub fn status(&self) -> Status {
        if self.plants.iter().chain(&self.large).all(Outcome::is_sound) { Status::Pass } else { Status::Failed }
    }
}
