//! The images of one frame that are captured, so that each stage can be judged on what it was really given.

use forge_oracle::scene::{Antialias, Camera};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ColorDomain;

/// What made an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The rasteriser, with any jitter, and the resolve of MSAA.
    Scene,
    /// The pass that writes TAA's payload.
    Motion,
    Taa,
    Bloom,
    /// The tone curve, where FXAA follows it.
    Tone,
    /// All that is left on the way to the case's colour domain.
    #[default]
    Output,
}

impl Stage {
    pub fn all_of(camera: &Camera, domain: ColorDomain) -> Vec<Self> {
        let (is_toned, has_taa) = (domain != ColorDomain::LinearHdr, camera.antialias == Antialias::Taa);
        let stages = [
            (Self::Scene, camera.has_effects()),
            (Self::Motion, has_taa),
            (Self::Taa, has_taa),
            (Self::Bloom, camera.bloom.is_some()),
            (Self::Tone, is_toned && camera.antialias == Antialias::Fxaa),
            (Self::Output, is_toned || !camera.has_effects()),
        ];
        stages.into_iter().filter_map(|(stage, is_run)| is_run.then_some(stage)).collect()
    }

    pub fn domain(self, of_case: ColorDomain) -> ColorDomain {
        match self {
            Self::Output => of_case,
            Self::Tone => ColorDomain::LinearLdr,
            _ => ColorDomain::LinearHdr,
        }
    }

    pub fn is_output(&self) -> bool {
        *self == Self::Output
    }
}
