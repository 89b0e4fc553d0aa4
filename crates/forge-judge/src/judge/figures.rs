//! What the judge measured, as a report stores it. A number that is not finite is null.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Coverage, Term};

/// Measurements of one capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// The pixel that used most of its interval, counted from the top left.
    pub worst_pixel: Pixel,
    /// The oracle's RGBA there.
    pub expected: [f64; 4],
    /// The capture's RGBA there.
    pub observed: [Option<f64>; 4],
    /// Observed minus expected.
    pub delta: [Option<f64>; 4],
    /// How far each channel was allowed to go in that direction.
    pub tolerance: [f64; 4],
    /// The largest delta over its tolerance. Above 1 fails.
    pub tolerance_used: Option<f64>,
    /// The largest finite absolute difference in the frame.
    pub analytic_max: f64,
    /// The largest finite absolute difference on the subject.
    pub roi_max: f64,
    /// Pixels that fit no interval.
    pub failed_pixels: u64,
    /// Channels whose 8-bit code is outside the codes of their interval.
    pub failed_bytes: u64,
    /// The smallest gain error, up or down, that would fail an otherwise exact capture. Null if none would.
    pub sensitivity: Option<f64>,
    /// The share of the image that shows the subject, with an interval whose top is over twice its bottom.
    pub loose_share: f64,
    /// In a large image, how many evenly spread pixels the shares are of. The worst pixel, the largest differences and the
    /// sensitivity then leave out pixels that passed on a witness. Absent if every figure is of every pixel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surveyed_pixels: Option<u64>,
    /// In a large image that is plainly wrong, how many pixels were judged: those that its pictures show. Every figure
    /// is then of those. Absent if all were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judged_pixels: Option<u64>,
    /// How much of the subject would show an error. Judge 1 did not measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// Pixels that pass only as another surface than the one at their centre. Judge 1 did not count them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub displaced_pixels: Option<u64>,
    /// Pixels that pass as the earlier of two surfaces at one depth. They are not among those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coplanar_pixels: Option<u64>,
    /// Under an environment that differs with direction: the subject's mean absolute difference from the true
    /// integral, over its mean. It decides no verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub integral_distance: Option<f64>,
    /// What was judged. Judge 1 did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channels: Option<Channels>,
}

/// The channels of a capture, and how its colour stands to its alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Channels {
    /// It has no alpha.
    Rgb,
    /// Colour is premultiplied, as blending leaves it.
    Rgba,
    /// The encoded colour was divided by alpha, as a browser's canvas does for PNG.
    RgbaStraight,
    /// The linear colour was divided by alpha, and then encoded.
    RgbaStraightLinear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pixel {
    pub x: u32,
    pub y: u32,
}

/// What is known of why a capture failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Diagnosis {
    /// Faults that explain the capture and agree with the rest of the run, simplest first.
    pub causes: Vec<Cause>,
    /// Those that fit this capture alone, if they are others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub causes_alone: Option<Vec<Cause>>,
    /// A case of the run that the first of those does not agree with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contradicted_by: Option<String>,
    /// Terms of the shading whose colour the error has, the closest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Term>,
    /// The names of the case's laws that the capture breaks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub laws_broken: Vec<String>,
    /// The pixels on which each was checked: all of them, unless the image is large.
    pub pixels_checked: u64,
    /// The fields of the case's budget that were exceeded.
    pub budgets_exceeded: Vec<String>,
    /// The pixels that failed; null if none did.
    pub residual: Option<Residual>,
    /// The first 16 facts of a sequence that are not as they should be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Mismatch>,
}

impl Diagnosis {
    pub fn faults_pixels(&self) -> bool {
        self.residual.is_some() || !self.budgets_exceeded.is_empty()
    }

    /// With the causes that its run gives it.
    pub(super) fn weighed(mut self, causes: Vec<Cause>, contradicted_by: Option<String>) -> Self {
        let alone = std::mem::replace(&mut self.causes, causes);
        Self { causes_alone: Some(alone).filter(|alone| *alone != self.causes), contradicted_by, ..self }
    }

    /// As it was before the rest of its run was heard.
    pub fn unweigh(&mut self) {
        self.causes = self.causes_alone.take().unwrap_or(std::mem::take(&mut self.causes));
        self.contradicted_by = None;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mismatch {
    pub frame: u32,
    /// A field of the trace, or of a phase's `expect`.
    pub fact: String,
    pub expected: serde_json::Value,
    pub observed: serde_json::Value,
}

/// A fault with which the oracle accepts the capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cause {
    pub id: String,
    pub parameters: serde_json::Map<String, serde_json::Value>,
    pub hint: String,
    /// The next of the faults that explain the capture only together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
}

impl Cause {
    /// Makes one explanation of them.
    pub fn joined(mut causes: Vec<Self>) -> Vec<Self> {
        for index in 0..causes.len() {
            causes[index].with = (causes.len() > 1).then(|| causes[(index + 1) % causes.len()].id.clone());
        }
        causes
    }

    /// Its parameters that are words, and so say where it is and not how large.
    pub(super) fn scope(&self) -> Vec<&serde_json::Value> {
        self.parameters.values().filter(|value| value.is_string()).collect()
    }
}

/// Where a capture is wrong, and by how much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Residual {
    /// The top left of the box round the failed pixels.
    pub from: Pixel,
    /// Its bottom right, inclusive.
    pub to: Pixel,
    /// Observed over expected RGB, each summed over the failed pixels that are finite.
    pub ratio: [Option<f64>; 3],
    /// Pixels with a NaN or an infinity.
    pub non_finite_pixels: u64,
    /// Those of `rgba` that are wrong anywhere. Judge 1 did not say.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub channels: String,
}
