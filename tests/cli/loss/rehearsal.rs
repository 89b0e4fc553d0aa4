//! One command, run with no loss and then with some. A loss may add incidents to its report, and change nothing else.

use serde_json::{Value, json};

use super::driver::{Call, Driver, Loss, Traced};

pub struct Rehearsal {
    pub driver: Driver,
    line: String,
    pub calm: Traced,
}

/// What became of some losses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub lost: usize,
    /// The others came when the device had no more to draw, or when a sequence was destroying it anyway.
    pub recorded: usize,
}

impl Rehearsal {
    pub fn of(line: &str) -> Self {
        let driver = Driver::build();
        let line = format!("{line} --json");
        let Traced { ended, calls } = driver.run(&line, Loss::Once, &[]);
        let calm = Traced { ended: ended.exits(0), calls };
        assert!(incidents(&calm.ended.json()).is_empty());
        Self { driver, line, calm }
    }

    /// The calls at which `loss` can come.
    pub fn points(&self, loss: Loss) -> Vec<Call> {
        self.calm.calls.iter().filter(|call| loss.suits(call)).cloned().collect()
    }

    pub fn run(&self, loss: Loss, points: &[Call]) -> Traced {
        self.driver.run(&self.line, loss, points)
    }

    /// Asserts that the run recovers from a loss at each of `points`.
    pub fn survives(&self, loss: Loss, points: &[Call]) -> Tally {
        let shaken = self.run(loss, points);
        let context = format!("{}: {loss:?} at {points:?}", self.line);
        assert_eq!((shaken.ended.status, &shaken.ended.stderr), (0, &self.calm.ended.stderr), "{context}");
        let report = shaken.ended.json();
        assert_eq!(findings(&report), findings(&self.calm.ended.json()), "{context}");
        if self.line.starts_with("run") {
            assert_eq!(self.driver.desk.run("validate").status, 0, "{context}");
        }

        let incidents = incidents(&report);
        let is_recovered = |incident: &Value| incident["code"] == "device-lost" && incident["recovered"] == true;
        assert!(incidents.iter().all(is_recovered), "{context}: {incidents:?}");
        // The driver is the witness: a loss that cost a device must be in the report. One incident costs several if
        // a sequence that destroys its own has to start again.
        let extra_devices = shaken.devices() - self.calm.devices();
        let tally = Tally { lost: shaken.losses(), recorded: incidents.len() };
        let least = if tally.lost == 1 { extra_devices.min(1) } else { extra_devices };
        assert!(tally.lost > 0, "{context}: that call was never made");
        assert!((least..=extra_devices.min(tally.lost)).contains(&tally.recorded), "{context}: {tally:?}");
        tally
    }

    /// One run for each of `points`.
    pub fn survives_each<'a>(&self, loss: Loss, points: impl IntoIterator<Item = &'a Call>) -> Tally {
        points.into_iter().map(|point| self.survives(loss, std::slice::from_ref(point))).sum()
    }

    /// One run, which loses every second device. Each is lost at its own call of `candidates`, `offset` further on, if it
    /// makes that many.
    pub fn survives_on_alternate_devices(&self, loss: Loss, candidates: &[Call], offset: usize) -> Tally {
        let count = self.calm.devices();
        // Shuffled, so that the devices which a run does not reach are not those of all the late calls.
        let point = |index: usize| Call {
            device: 2 + 2 * index,
            ..candidates[(index * 17 % count * candidates.len() / count + offset) % candidates.len()].clone()
        };
        self.survives(loss, &Vec::from_iter((0..count).map(point)))
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            lost: sum.lost + tally.lost,
            recorded: sum.recorded + tally.recorded,
        })
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Those of a run's results, of its timing matrix, or of `falsify`.
pub fn incidents(report: &Value) -> Vec<Value> {
    let of_results = items(&report["results"]).map(|result| &result["incidents"]);
    let of_matrix = report["membership"]["incidents"].as_object().into_iter().flat_map(|by_id| by_id.values());
    of_results.chain(of_matrix).chain([&report["incidents"]]).flat_map(items).cloned().collect()
}

/// Every verdict of a report, and the hash of every image.
fn findings(report: &Value) -> Vec<Value> {
    let results =
        items(&report["results"]).map(|result| json!([result["verdict"], result["rawHash"], result["trace"]]));
    let records = items(&report["membership"]["records"]).chain(items(&report["membership"]["references"]));
    let attempts = records.map(|record| json!([record["status"], record["output"]]));
    let has_timer = json!(report["membership"]["timer"].is_object());
    results.chain(attempts).chain([has_timer, report["plants"].clone()]).collect()
}
