//! Height fog, and the stock fog that engines come with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// Fog. By default its density at height y is `density · exp(−heightFalloff · y)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Fog {
    /// How its opacity grows with distance.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: FogKind,
    /// Linear RGB; it may exceed 1.
    pub color: [f64; 3],
    /// Extinction per metre, at y = 0 for height fog. Not for `linear` or `smoothstep`.
    pub density: f64,
    /// Per metre of height; 0 is uniform fog. For height fog alone.
    pub height_falloff: f64,
    /// The opacity of endless fog, 0 to 1. For height fog alone.
    pub max_opacity: f64,
    /// Metres at which `linear` or `smoothstep` fog starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<f64>,
    /// Metres at which `linear` or `smoothstep` fog is opaque.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub far: Option<f64>,
}

/// How opacity grows with distance d. All but `height` are stock fog, for which the convention says what d is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FogKind {
    /// The integral of density along the ray.
    #[default]
    Height,
    /// t = (d − near) / (far − near), clamped to 0..1.
    Linear,
    /// t² (3 − 2t), of that t.
    Smoothstep,
    /// 1 − exp(−density · d).
    Exp,
    /// 1 − exp(−(density · d)²).
    Exp2,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            kind: FogKind::Height,
            color: [0.5; 3],
            density: 0.01,
            height_falloff: 0.0,
            max_opacity: 1.0,
            near: None,
            far: None,
        }
    }
}
