//! Measured intervals, and their statistics. GPU ticks and CPU time are never mixed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One timed frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub gpu: Option<Ticks>,
    pub cpu: CpuIntervals,
}

/// Two readings of the GPU's clock. Ticks are decimal strings, since they can exceed what a JSON number holds exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ticks {
    pub begin_ticks: String,
    pub end_ticks: String,
    pub delta_ticks: String,
    pub period_ns: f64,
    pub duration_ns: f64,
}

/// Nanoseconds on the CPU's monotonic clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CpuIntervals {
    /// Null unless the CPU binned the lights.
    pub binning_ns: Option<f64>,
    pub encode_ns: f64,
    pub submit_ns: f64,
    pub queue_wait_ns: f64,
    /// Null unless there were timestamps to read.
    pub readback_wait_ns: Option<f64>,
}

/// The samples of one record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    pub samples: u32,
    /// Null for a CPU control.
    pub gpu: Option<GpuTiming>,
    /// The median of each interval.
    pub cpu: CpuIntervals,
}

/// The median sample, and the spread of them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct GpuTiming {
    #[serde(flatten)]
    pub median: Ticks,
    /// The interquartile range.
    pub spread_ns: f64,
}

/// Order statistics, each of which is one of the values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Quartiles {
    pub samples: u32,
    pub min_ns: f64,
    pub lower_quartile_ns: f64,
    pub median_ns: f64,
    pub upper_quartile_ns: f64,
    pub max_ns: f64,
}

impl Ticks {
    /// None unless the interval is finite and positive.
    pub fn new(begin: u64, end: u64, period_ns: f64) -> Option<Self> {
        let delta = end.checked_sub(begin).filter(|_| begin > 0)?;
        let duration_ns = Some(delta as f64 * period_ns).filter(|duration| duration.is_finite() && *duration > 0.0)?;
        let [begin_ticks, end_ticks, delta_ticks] = [begin, end, delta].map(|ticks| ticks.to_string());
        Some(Self { begin_ticks, end_ticks, delta_ticks, period_ns, duration_ns })
    }

    /// What is wrong with it, if anything is.
    pub fn fault(&self) -> Option<String> {
        let (begin, end) = (&self.begin_ticks, &self.end_ticks);
        let readings = begin.parse().ok().zip(end.parse().ok());
        match readings.and_then(|(begin, end)| Self::new(begin, end, self.period_ns)) {
            None => Some(format!("ticks {begin} to {end}, of {} ns each, are not a positive interval", self.period_ns)),
            Some(derived) if derived != *self => {
                Some(format!("the delta and duration do not follow from ticks {begin} to {end}"))
            }
            Some(_) => None,
        }
    }
}

impl Quartiles {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let [min_ns, lower_quartile_ns, median_ns, upper_quartile_ns, max_ns] =
            [0, 1, 2, 3, 4].map(|quarter| values[(last * quarter + 2) / 4]);
        Some(Self { samples: values.len() as u32, min_ns, lower_quartile_ns, median_ns, upper_quartile_ns, max_ns })
    }

    pub fn spread_ns(&self) -> f64 {
        self.upper_quartile_ns - self.lower_quartile_ns
    }
}

impl Timing {
    /// None for no samples.
    pub fn of(samples: &[Sample]) -> Option<Self> {
        let median = |interval: fn(&CpuIntervals) -> Option<f64>| {
            Some(Quartiles::of(samples.iter().filter_map(|sample| interval(&sample.cpu)))?.median_ns)
        };
        let cpu = CpuIntervals {
            binning_ns: median(|cpu| cpu.binning_ns),
            encode_ns: median(|cpu| Some(cpu.encode_ns))?,
            submit_ns: median(|cpu| Some(cpu.submit_ns))?,
            queue_wait_ns: median(|cpu| Some(cpu.queue_wait_ns))?,
            readback_wait_ns: median(|cpu| cpu.readback_wait_ns),
        };
        let ticks = || samples.iter().filter_map(|sample| sample.gpu.as_ref());
        let gpu = Quartiles::of(ticks().map(|ticks| ticks.duration_ns)).and_then(|quartiles| {
            let median = ticks().find(|ticks| ticks.duration_ns == quartiles.median_ns)?.clone();
            Some(GpuTiming { median, spread_ns: quartiles.spread_ns() })
        });
        Some(Self { samples: samples.len() as u32, gpu, cpu })
    }
}
