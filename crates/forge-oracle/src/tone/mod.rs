//! Exposure and a tone curve, over a whole box of colours.

pub(crate) mod curves;
pub(crate) mod matrices;

use glam::{BVec3, DVec3, dvec3};

use crate::convention::Convention;
use crate::estimate::Estimate;
use crate::number::{Color, Interval, overshoot};
use crate::rounding::ABSOLUTE_ALLOWANCE;
use crate::scene::{Camera, ToneCurve};
use matrices::Matrices;

/// Across a box this narrow, relative to its brightest channel, a curve bends by less than f32 rounds.
const NARROW_BOX: f64 = 1.0 / 256.0;
const MAX_SPLITS: u32 = 6;

/// A camera's exposure and tone curve: the step from `linearHdr` to `linearLdr`.
#[derive(Clone, Copy, Debug)]
pub struct ToneMapper {
    curve: ToneCurve,
    exposure: f64,
    white_point: f64,
    convention: Convention,
    pub(crate) matrices: &'static Matrices,
    /// The last step of the curves that end in a clamp.
    pub(crate) clamp: fn(Interval<Color>) -> Interval<Color>,
}

impl ToneMapper {
    /// The mapping that `camera` asks for.
    pub fn new(camera: &Camera, convention: Convention) -> Self {
        Self {
            curve: camera.tonemap,
            exposure: camera.exposure,
            white_point: camera.white_point,
            convention,
            matrices: &Matrices::PUBLISHED,
            clamp: curves::clamp,
        }
    }

    /// Maps one exact colour.
    pub fn apply(&self, radiance: [f64; 3]) -> [f64; 3] {
        self.evaluate(radiance.into()).value.into()
    }

    /// Maps a colour and its interval.
    ///
    /// Curves mix channels, so the output is bounded over the whole box of inputs.
    pub fn carry(&self, radiance: Estimate) -> Estimate {
        Estimate(self.map(radiance.0))
    }

    pub(crate) fn map(&self, Interval { value, low, high }: Interval<Color>) -> Interval<Color> {
        let mut mapped = self.evaluate(value);
        // A curve may flatten a whole interval to black, which a renderer need not reach exactly.
        mapped.include(&Interval::around(mapped.value, DVec3::splat(ABSOLUTE_ALLOWANCE)));
        if low == high {
            return mapped;
        }
        for corner in 0..8 {
            let takes_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            mapped.include(&self.evaluate(DVec3::select(takes_high, high, low)));
        }
        let may_turn = matches!(
            self.curve,
            ToneCurve::AcesFilmic
                | ToneCurve::AcesHill
                | ToneCurve::Agx
                | ToneCurve::Neutral
                | ToneCurve::SomewhatBoring
        );
        if may_turn && (high - low).max_element() > NARROW_BOX * high.max_element() + 1e-6 {
            self.include_interior(low.max(DVec3::ZERO), high, MAX_SPLITS, &mut mapped);
        }
        mapped
    }

    /// For curves in which one channel first lowers another and then raises it, so that corners miss the extreme.
    fn include_interior(&self, low: DVec3, high: DVec3, splits: u32, mapped: &mut Interval<Color>) {
        let (axis, floor) = ((high - low).max_position(), low.max_element().max(1e-3 * high.max_element()));
        if splits > 0 && high[axis] - low[axis] > floor / 2.0 {
            // Curves bend by ratios, so the split is geometric.
            let middle = ((low[axis] + floor) * (high[axis] + floor)).sqrt() - floor;
            let (mut lower_top, mut upper_bottom) = (high, low);
            (lower_top[axis], upper_bottom[axis]) = (middle, middle);
            self.include_interior(low, lower_top, splits - 1, mapped);
            return self.include_interior(upper_bottom, high, splits - 1, mapped);
        }
        let steps = |index: usize| dvec3((index % 3) as f64, (index / 3 % 3) as f64, (index / 9) as f64);
        let lattice: [Interval<Color>; 27] =
            std::array::from_fn(|index| self.evaluate(low + (high - low) * steps(index) / 2.0));
        for (index, point) in lattice.iter().enumerate() {
            mapped.include(point);
            for stride in [1, 3, 9].into_iter().filter(|stride| index / stride % 3 == 1) {
                let (before, after) = (&lattice[index - stride], &lattice[index + stride]);
                let mut line = *point;
                line.include(before);
                line.include(after);
                mapped.include(&line.bulged(overshoot(before.value, point.value, after.value)));
            }
        }
    }

    /// One exact colour, with the range of the curve's own rounding.
    fn evaluate(&self, radiance: Color) -> Interval<Color> {
        let exposed = radiance * self.exposure;
        let clamp = self.clamp;
        match self.curve {
            ToneCurve::None => Interval::exact(radiance),
            ToneCurve::Linear => clamp(curves::rounded(exposed)),
            ToneCurve::Reinhard => clamp(curves::rounded(curves::reinhard(exposed))),
            ToneCurve::Cineon => curves::cineon(exposed),
            ToneCurve::AcesFilmic => clamp(curves::aces(exposed / 0.6, self.convention.aces, self.matrices)),
            ToneCurve::Agx => clamp(curves::agx(exposed, self.matrices)),
            ToneCurve::Neutral => curves::neutral(exposed),
            ToneCurve::ReinhardExtended => curves::reinhard_extended(exposed, self.white_point),
            ToneCurve::AcesHill => clamp(curves::aces(exposed, self.convention.aces, self.matrices)),
            ToneCurve::AcesNarkowicz => {
                // Narkowicz clamps it, and PlayCanvas leaves that to the display.
                let unclamped = curves::rounded(curves::narkowicz(exposed));
                let mut either = clamp(unclamped);
                either.include(&unclamped);
                either
            }
            ToneCurve::Exponential => curves::exponential(Interval::exact(exposed)),
            ToneCurve::Hable => curves::hable(exposed),
            ToneCurve::Hejl => curves::hejl(exposed),
            ToneCurve::ReinhardLuminance => curves::reinhard_luminance(exposed),
            ToneCurve::SomewhatBoring => curves::somewhat_boring(exposed),
        }
    }
}
