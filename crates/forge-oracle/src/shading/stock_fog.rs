//! The fog curves that engines come with, each a function of one distance.

use crate::number::Real;
use crate::rounding::ROUNDING;
use crate::scene::{Fog, FogKind};

#[derive(Clone, Copy)]
pub(crate) enum StockCurve {
    Linear { near: f64, far: f64 },
    Smoothstep { near: f64, far: f64 },
    Exp { density: f64 },
    Exp2 { density: f64 },
}

impl StockCurve {
    /// None for height fog.
    pub fn of(fog: &Fog) -> Option<Self> {
        let near = fog.near.unwrap_or(0.0);
        let far = fog.far.unwrap_or(f64::INFINITY);
        match fog.kind {
            FogKind::Height => None,
            FogKind::Linear => Some(Self::Linear { near, far }),
            FogKind::Smoothstep => Some(Self::Smoothstep { near, far }),
            FogKind::Exp => Some(Self::Exp { density: fog.density }),
            FogKind::Exp2 => Some(Self::Exp2 { density: fog.density }),
        }
    }

    /// The share of a surface's radiance that is left after `distance` metres. It never rises.
    pub fn transmittance<T: Real>(self, distance: T) -> T {
        let distance = distance.at_least(0.0);
        let along = |near: f64, far: f64| ((distance - near) / (far - near)).saturate();
        match self {
            Self::Linear { near, far } => along(near, far).one_minus(),
            Self::Smoothstep { near, far } => (along(near, far).square() * (along(near, far) * -2.0 + 3.0)).one_minus(),
            Self::Exp { density } => (-distance * density).rising(libm::exp),
            Self::Exp2 { density } => (-(distance * density).square()).rising(libm::exp),
        }
    }

    /// The metres of distance that are worth as much as rounding the curve's own numbers to f32.
    pub fn rounding(self, distance: f64) -> f64 {
        match self {
            // Each end is rounded, and so is each of the two differences.
            Self::Linear { far, .. } | Self::Smoothstep { far, .. } => 4.0 * ROUNDING * far.min(f32::MAX.into()),
            // The density, its product with distance, log₂ e, and the product with that.
            Self::Exp { .. } | Self::Exp2 { .. } => 4.0 * ROUNDING * distance.abs(),
        }
    }
}
