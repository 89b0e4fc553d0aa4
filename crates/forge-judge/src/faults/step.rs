//! The steps by which a model makes a correct picture wrong.

use std::sync::Arc;

use forge_oracle::scene::{Scene, Slip};
use forge_oracle::{Encoding, Estimate, Fault};

/// It returns false if what it would make is no scene.
pub type Edit = Arc<dyn Fn(&mut Scene) -> bool + Send + Sync>;

/// One thing that went wrong: in the renderer, which the oracle models, or to its image afterwards.
#[derive(Clone)]
pub enum Step {
    /// The renderer drew another scene than it was given.
    Misread(Edit),
    Prepared(Slip),
    All(Vec<Step>),
    Render(Fault),
    /// What the shader gave for surfaces, but not the sky or the background.
    Surfaces(Recolor),
    Sky(Recolor),
    /// The finished image.
    Image(Recolor),
    /// A linear image was sRGB encoded.
    Encoded,
    /// Rounded to this step: a share of each value, or else of 1.
    Rounded {
        step: f64,
        is_relative: bool,
    },
    Moved(Layout),
    /// Dimmed by this much times the square of the distance from the middle, in image sizes.
    Vignette(f64),
    /// Pixels may be NaN or infinite.
    NotFinite,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recolor {
    Gain([f64; 3]),
    Offset(f64),
    /// The channel from which each is taken.
    Order([usize; 3]),
    Ceiling(f64),
    /// From sRGB.
    Decoded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    FlipX,
    FlipY,
    /// Rows of this many pixels were read as though they had no padding.
    Padded(u32),
}

impl Step {
    pub(super) fn edit(edit: impl Fn(&mut Scene) + Send + Sync + 'static) -> Self {
        Self::Misread(Arc::new(move |scene| {
            edit(scene);
            true
        }))
    }

    pub fn flattened(self) -> Vec<Self> {
        if let Self::All(steps) = self { steps } else { vec![self] }
    }
}

impl Recolor {
    pub fn apply(self, color: Estimate) -> Estimate {
        let change = |rgb: [f64; 3]| match self {
            Self::Gain(gain) => [0, 1, 2].map(|channel| rgb[channel] * gain[channel].max(0.0)),
            Self::Offset(offset) => rgb.map(|value| value + offset),
            Self::Order(order) => order.map(|channel| rgb[channel]),
            Self::Ceiling(most) => rgb.map(|value| value.min(most)),
            Self::Decoded => rgb.map(|value| Encoding::Srgb.decode(value)),
        };
        Estimate::new(change(color.value()), change(color.low()), change(color.high()))
    }
}
