//! The steps by which a model makes a correct picture wrong.

use forge_oracle::{Estimate, Fault};

/// One thing that went wrong: in the renderer, which the oracle models, or to its image afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    FlipX,
    FlipY,
    /// Rows of this many pixels were read as though they had no padding.
    Padded(u32),
}

impl Recolor {
    pub fn apply(self, color: Estimate) -> Estimate {
        let change = |rgb: [f64; 3]| match self {
            Self::Gain(gain) => [0, 1, 2].map(|channel| rgb[channel] * gain[channel].max(0.0)),
            Self::Offset(offset) => rgb.map(|value| value + offset),
            Self::Order(order) => order.map(|channel| rgb[channel]),
        };
        Estimate::new(change(color.value()), change(color.low()), change(color.high()))
    }
}
