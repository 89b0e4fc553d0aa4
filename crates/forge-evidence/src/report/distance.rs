//! How far apart two pipelines' frames of one case are.

use forge_case::case::Pipeline;
use forge_judge::capture::Capture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Key;

/// The difference from the forward pipeline's frame. It decides no verdict, since each is judged by the oracle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Distance {
    pub differing_pixels: u64,
    /// The largest finite difference in any channel.
    pub max_absolute: f64,
    /// The largest such difference over the brightest channel of its pixel.
    pub max_relative: f64,
}

impl Distance {
    /// The result from which that of `key` is measured.
    pub fn baseline(key: &Key) -> Option<Key> {
        (key.pipeline == Some(Pipeline::Hdrp)).then(|| Key { pipeline: Some(Pipeline::Urp), ..key.clone() })
    }

    pub fn between(one: &Capture, other: &Capture) -> Self {
        let mut distance = Self { differing_pixels: 0, max_absolute: 0.0, max_relative: 0.0 };
        for (ours, theirs) in one.pixels.iter().zip(&other.pixels).filter(|(ours, theirs)| ours != theirs) {
            let largest = |values: &mut dyn Iterator<Item = f32>| {
                f64::from(values.filter(|value| value.is_finite()).fold(0.0, f32::max))
            };
            let gap = largest(&mut ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()));
            let brightest = largest(&mut ours[..3].iter().chain(&theirs[..3]).copied());
            distance.differing_pixels += 1;
            distance.max_absolute = distance.max_absolute.max(gap);
            distance.max_relative = distance.max_relative.max(gap / brightest.max(gap).max(f64::MIN_POSITIVE));
        }
        distance
    }
}
