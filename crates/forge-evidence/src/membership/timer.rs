//! Whether the GPU's clock follows work. Ticks that are positive and vary prove nothing by themselves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::timing::{Quartiles, Sample};

const SAMPLES: usize = 5;
/// The large load is the first that keeps the queue busy this long, which dwarfs any fixed cost.
const LARGE_WAIT_NS: f64 = 2e7;

/// The same compute pass, timed under two known loads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TimerProbe {
    pub small: Load,
    pub large: Load,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Load {
    pub workgroups: u32,
    pub samples: Vec<Sample>,
}

impl TimerProbe {
    /// `time` runs the pass with some workgroups.
    pub fn measure(mut time: impl FnMut(u16) -> Option<Sample>) -> Option<Self> {
        // The first run also compiles the shader.
        time(1)?;
        let mut large = 64_u16;
        while large < u16::MAX && wall_ns(&time(large)?) < LARGE_WAIT_NS {
            large = large.saturating_mul(4);
        }
        let mut sample = |workgroups: u16| {
            Some(Load {
                workgroups: workgroups.into(),
                samples: (0..SAMPLES).map(|_| time(workgroups)).collect::<Option<_>>()?,
            })
        };
        Some(Self { small: sample(1)?, large: sample(large)? })
    }

    pub fn is_complete(&self) -> bool {
        [&self.small, &self.large]
            .iter()
            .all(|load| load.samples.iter().filter(|sample| sample.gpu.is_some()).count() == SAMPLES)
    }

    /// The large load must take four times the ticks, and they must explain a quarter of the added wait.
    pub fn is_responsive(&self) -> bool {
        let ([small_gpu, small_wall], [large_gpu, large_wall]) = (self.small.medians_ns(), self.large.medians_ns());
        large_gpu >= 4.0 * small_gpu && large_gpu - small_gpu >= (large_wall - small_wall) / 4.0
    }
}

impl Load {
    /// By the GPU's clock, and by the CPU's. NaN if there is no sample.
    pub fn medians_ns(&self) -> [f64; 2] {
        let gpu = Quartiles::of(self.samples.iter().filter_map(|sample| Some(sample.gpu.as_ref()?.duration_ns)));
        [gpu, Quartiles::of(self.samples.iter().map(wall_ns))]
            .map(|quartiles| quartiles.map_or(f64::NAN, |all| all.median_ns))
    }
}

/// OpenGL does the work within the submit.
fn wall_ns(sample: &Sample) -> f64 {
    sample.cpu.submit_ns + sample.cpu.queue_wait_ns
}

#[cfg(test)]
mod tests {
    use super::super::timing::{CpuIntervals, Ticks};
    use super::*;

    #[test]
    fn only_a_clock_that_follows_the_work_is_responsive() {
        let responds = |ns_per_workgroup: u64, ticks_for: fn(u64) -> u64| {
            let probe = TimerProbe::measure(|workgroups| {
                let work = ns_per_workgroup * u64::from(workgroups);
                let cpu = CpuIntervals {
                    binning_ns: None,
                    encode_ns: 1e4,
                    submit_ns: 5e4,
                    queue_wait_ns: 1e5 + work as f64,
                    readback_wait_ns: None,
                };
                Some(Sample { gpu: Ticks::new(1, 1 + ticks_for(work), 1.0), cpu })
            });
            probe.unwrap().is_responsive()
        };
        assert!(responds(30, |work| 15_000 + work), "a fast GPU");
        assert!(responds(200_000, |work| 15_000 + work), "a software one");
        assert!(!responds(200_000, |work| 80_000 + work % 977), "ticks that only jitter");
        assert!(!responds(200_000, |work| 1_000 + work / 100), "ticks that see a hundredth of the work");
    }
}
