//! Lays blended surfaces over what is behind them, in every way that a correct rasteriser may.

use glam::{DVec3, DVec4};

use crate::candidate::{Candidate, HALF_MAX, HALF_STEP, Role, clip_to_half};
use crate::convention::Encoding;
use crate::estimate::Estimate;
use crate::number::{Color, Interval, Real};
use crate::srgb;

/// Past this many ways to draw a pixel, the rest become one interval that holds them all.
const MAX_OUTCOMES: usize = 16;
/// f16 holds a value below its least normal no more finely than that.
const LEAST_NORMAL: f64 = 1.0 / 16384.0;

/// How a layer is mixed with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blending {
    /// In linear light, with its colour multiplied by its alpha once.
    Correct,
    /// As sRGB-encoded values.
    Encoded,
    /// Its colour is multiplied by its alpha twice.
    PremultipliedTwice,
    /// Its colour is not multiplied by its alpha.
    NotPremultiplied,
    /// Its alpha is multiplied by itself, as its colour is.
    AlphaSquared,
}

/// One blended sheet at one pixel.
pub(crate) struct Layer {
    pub object: usize,
    /// Fogged, and not yet premultiplied.
    pub color: Interval<Color>,
    pub alpha: Interval,
    pub is_additive: bool,
    pub blending: Blending,
    /// Least and greatest value that the depth buffer may be offered.
    pub depths: (f64, f64),
    /// Whether it covers the pixel however its vertices are snapped.
    pub covers: bool,
    /// Whether the central ray passes through it.
    pub is_hit: bool,
    /// Whether that ray meets it and the opaque surface at one depth.
    pub is_coplanar: bool,
}

/// Replaces `outcomes`, which holds one opaque thing at `depths`, with each way that `layers` may lie over it.
///
/// The first is what the central ray sees, if that ends on this thing.
pub(crate) fn compose(outcomes: &mut Vec<Candidate>, depths: (f64, f64), layers: &[Layer]) {
    for layer in layers.iter().filter(|layer| layer.depths.0 <= depths.1) {
        if layer.covers && layer.depths.1 < depths.0 {
            outcomes.iter_mut().for_each(|below| *below = layer.over(below));
            continue;
        }
        let count = outcomes.len();
        outcomes.extend_from_within(..);
        let drawn = if layer.is_hit { 0..count } else { count..2 * count };
        outcomes[drawn].iter_mut().for_each(|below| *below = layer.over(below));
        let role = if layer.is_coplanar { Role::Coplanar } else { Role::Rival };
        outcomes[count..].iter_mut().for_each(|other| other.role = other.role.max(role));
        for extra in outcomes.split_off(MAX_OUTCOMES.min(2 * count)) {
            let last = &mut outcomes[MAX_OUTCOMES - 1];
            if last.clipped.or(extra.clipped).is_some() {
                let mut both = last.in_half();
                both.include(&extra.in_half());
                last.clipped = Some(clip_to_half(both));
            }
            last.role = last.role.max(extra.role);
            last.radiance.0.include(&extra.radiance.0);
            last.alpha = [last.alpha[0], last.alpha[1].min(extra.alpha[1]), last.alpha[2].max(extra.alpha[2])];
            last.held = std::array::from_fn(|channel| last.held[channel].max(extra.held[channel]));
        }
    }
}

impl Layer {
    /// Two patches of one sheet, of which either may be drawn.
    pub fn joined(self, other: Self) -> Self {
        let (mut kept, other) = if other.is_hit && !self.is_hit { (other, self) } else { (self, other) };
        kept.color.include(&other.color);
        kept.alpha.include(&other.alpha);
        Self { depths: (kept.depths.0.min(other.depths.0), kept.depths.1.max(other.depths.1)), ..kept }
    }

    pub fn over(&self, below: &Candidate) -> Candidate {
        let Interval { value, low, high } = self.alpha.at_most(1.0);
        let hiding = |alpha: f64| if self.is_additive { 0.0 } else { alpha };
        let blend = |color: DVec3, behind: DVec3, alpha: f64| {
            let mix = |color: DVec3, share: f64, behind: DVec3| color * share + behind * (1.0 - hiding(alpha));
            match self.blending {
                Blending::Correct | Blending::AlphaSquared => mix(color, alpha, behind),
                Blending::PremultipliedTwice => mix(color, alpha * alpha, behind),
                Blending::NotPremultiplied => mix(color, 1.0, behind),
                Blending::Encoded => {
                    mix(color.map(srgb::encode), alpha, behind.map(srgb::encode)).map(|own| Encoding::Srgb.decode(own))
                }
            }
        };
        let ours = self.color;
        let theirs = below.radiance.0;
        let cover = |behind: f64, alpha: f64| {
            let share = if self.blending == Blending::AlphaSquared { alpha } else { 1.0 };
            hiding(alpha) * share + behind * (1.0 - hiding(alpha))
        };
        let mut covers = [cover(below.alpha[1], low), cover(below.alpha[2], high)];
        if self.blending == Blending::AlphaSquared {
            // It is a parabola in the layer's alpha, and least at half of what is behind.
            covers = [
                cover(below.alpha[1], (below.alpha[1] / 2.0).max(low).min(high)),
                covers[1].max(cover(below.alpha[2], low)),
            ];
        }

        // A blender may hold the target, the source and the source's alpha in the target's format.
        let behind = theirs.high.extend(below.alpha[2]);
        let source = (ours.high * high).extend(hiding(high));
        let held = (DVec4::from(below.held) + behind) * (1.0 - hiding(low))
            + source
            + behind * hiding(high)
            + 2.0 * LEAST_NORMAL;
        let laid = |theirs: Interval<Color>| Interval {
            value: blend(ours.value, theirs.value, value),
            low: blend(ours.low, theirs.low, low).min(blend(ours.low, theirs.low, high)),
            high: blend(ours.high, theirs.high, low).max(blend(ours.high, theirs.high, high)),
        };
        let clipped = (below.clipped.is_some() || theirs.high.cmpgt(HALF_MAX).any()).then(|| {
            let theirs = below.in_half();
            let held = theirs.high * (1.0 - hiding(low) + hiding(high)) + ours.high * high + 2.0 * LEAST_NORMAL;
            clip_to_half(laid(theirs).widened(held * HALF_STEP))
        });
        Candidate {
            object: Some(self.object),
            is_subject: true,
            radiance: Estimate(laid(theirs)),
            clipped,
            alpha: [cover(below.alpha[0], value), covers[0], covers[1]],
            held: held.into(),
            ..*below
        }
    }
}
