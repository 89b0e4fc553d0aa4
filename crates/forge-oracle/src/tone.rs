//! Tone curves, each with a bound on its f32 arithmetic error.

use glam::{BVec3, DVec3, dvec3};

use crate::estimate::{ABSOLUTE_ERROR, Estimate, ROUNDING, overshoot, pow_error};
use crate::fault::Model;
use crate::scene::{Camera, ToneCurve};
use crate::{AcesFit, Convention};

/// Relative error of a short run of products, sums of like sign, and one division.
const SHORT_FORMULA: f64 = 16.0 * ROUNDING;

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
    is_transposed: bool,
    is_clamped: bool,
}

impl ToneMapper {
    /// The mapping that `camera` asks for.
    pub fn new(camera: &Camera, convention: Convention) -> Self {
        Self {
            curve: camera.tonemap,
            exposure: camera.exposure,
            white_point: camera.white_point,
            convention,
            is_transposed: false,
            is_clamped: true,
        }
    }

    pub(crate) fn of(Model { camera, convention, flaws, .. }: &Model) -> Self {
        Self {
            is_transposed: flaws.matrix_transposed,
            is_clamped: !flaws.tone_unclamped,
            ..Self::new(camera, *convention)
        }
    }

    /// Maps one exact colour.
    pub fn apply(&self, radiance: [f64; 3]) -> [f64; 3] {
        self.evaluate(radiance.into()).value()
    }

    /// Maps a colour and its interval.
    ///
    /// Curves mix channels, so the output is bounded over the whole box of inputs.
    pub fn carry(&self, radiance: Estimate) -> Estimate {
        let Estimate { value, low, high } = radiance;
        let mut mapped = self.evaluate(value);
        // A curve may flatten a whole interval to black, which a renderer need not reach exactly.
        mapped.include(&Estimate::point(mapped.value).widened(DVec3::splat(ABSOLUTE_ERROR)));
        if low == high {
            return mapped;
        }
        for corner in 0..8 {
            let takes_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            mapped.include(&self.evaluate(DVec3::select(takes_high, high, low)));
        }
        let may_turn = matches!(self.curve, ToneCurve::AcesFilmic | ToneCurve::Agx | ToneCurve::Neutral);
        if may_turn && (high - low).max_element() > NARROW_BOX * high.max_element() + 1e-6 {
            self.include_interior(low.max(DVec3::ZERO), high, MAX_SPLITS, &mut mapped);
        }
        mapped
    }

    /// For curves in which one channel first lowers another and then raises it, so that corners miss the extreme.
    fn include_interior(&self, low: DVec3, high: DVec3, splits: u32, mapped: &mut Estimate) {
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
        let lattice: [Estimate; 27] =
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

    fn evaluate(&self, radiance: DVec3) -> Estimate {
        let exposed = radiance * self.exposure;
        let saturated = |color| if self.is_clamped { saturated(color) } else { color };
        match self.curve {
            ToneCurve::None => Estimate::point(radiance),
            ToneCurve::Linear => saturated(rounded(exposed)),
            ToneCurve::Reinhard => saturated(rounded(exposed / (1.0 + exposed.max(DVec3::ZERO)))),
            ToneCurve::Cineon => cineon(exposed),
            ToneCurve::AcesFilmic => saturated(aces_filmic(exposed, self.convention.aces, self.is_transposed)),
            ToneCurve::Agx => saturated(agx(exposed, self.is_transposed)),
            ToneCurve::Neutral => neutral(exposed),
            ToneCurve::ReinhardExtended => reinhard_extended(exposed, self.white_point),
        }
    }
}

fn rounded(value: DVec3) -> Estimate {
    Estimate::point(value).widened(value.abs() * SHORT_FORMULA)
}

fn saturated(color: Estimate) -> Estimate {
    let clamp = |channels: DVec3| channels.clamp(DVec3::ZERO, DVec3::ONE);
    // The clamp is exact, but a renderer that reaches white by another route is not wrong.
    let low = clamp(color.low).min(DVec3::splat(1.0 - SHORT_FORMULA));
    Estimate { value: clamp(color.value), low, high: clamp(color.high) }
}

/// A matrix, row by row.
struct Rows([[f64; 3]; 3]);

impl Rows {
    fn turned(self, is_transposed: bool) -> Self {
        if is_transposed { Self([0, 1, 2].map(|column| self.0.map(|row| row[column]))) } else { self }
    }

    fn apply(&self, color: DVec3) -> DVec3 {
        self.0.map(|row| DVec3::from(row).dot(color)).into()
    }

    /// Terms of opposite sign cancel in the value, but their errors add.
    fn carry(&self, color: Estimate) -> Estimate {
        let error = (color.high - color.value).max(color.value - color.low) + 4.0 * ROUNDING * color.value.abs();
        Estimate::point(self.apply(color.value)).widened(self.0.map(|row| DVec3::from(row).abs().dot(error)).into())
    }
}

/// `max(color, 0)^2.2`, which undoes the display encoding that a curve was fitted in.
fn decode_gamma(color: Estimate) -> Estimate {
    let power = |channel: f64| libm::pow(channel.max(0.0), 2.2);
    let error = color.value.map(|channel| pow_error(channel, 2.2));
    Estimate {
        value: color.value.map(power),
        low: color.low.map(power) * (1.0 - error),
        high: color.high.map(power) * (1.0 + error),
    }
}

/// Hejl and Burgess-Dawson's fit to Cineon film stock.
fn cineon(color: DVec3) -> Estimate {
    let x = (color - 0.004).max(DVec3::ZERO);
    decode_gamma(rounded(x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06)))
}

/// Stephen Hill's fit to the ACES rendering and output transforms, with three's 1/0.6 gain.
fn aces_filmic(color: DVec3, fit: AcesFit, is_transposed: bool) -> Estimate {
    const INPUT: Rows = Rows([[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]]);
    const OUTPUT: Rows =
        Rows([[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]]);
    const TOE: f64 = 0.000090537;

    let linear_term = 0.4329510 * if fit == AcesFit::ThreeWebgpu { 0.983729 } else { 1.0 };
    let v = INPUT.turned(is_transposed).apply(color / 0.6);
    let (rise, denominator) = (v * (v + 0.0245786), v * (0.983729 * v + linear_term) + 0.238081);
    let fitted = Estimate::point((rise - TOE) / denominator).widened(SHORT_FORMULA * (rise.abs() + TOE) / denominator);
    OUTPUT.turned(is_transposed).carry(fitted)
}

/// Troy Sobotka's AgX, in the polynomial form that Filament and three.js use.
fn agx(color: DVec3, is_transposed: bool) -> Estimate {
    const TO_REC2020: Rows = Rows([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0113], [0.0164, 0.0880, 0.8956]]);
    const INSET: Rows = Rows([
        [0.856627153315983, 0.0951212405381588, 0.0482516061458583],
        [0.137318972929847, 0.761241990602591, 0.101439036467562],
        [0.11189821299995, 0.0767994186031903, 0.811302368396859],
    ]);
    const OUTSET: Rows = Rows([
        [1.1271005818144368, -0.11060664309660323, -0.016493938717834573],
        [-0.1413297634984383, 1.157823702216272, -0.016493938717834257],
        [-0.14132976349843826, -0.11060664309660294, 1.2519364065950405],
    ]);
    const TO_SRGB: Rows = Rows([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]);
    const LOWEST_EV: f64 = -12.47393;
    const HIGHEST_EV: f64 = 4.026069;
    const CONTRAST: [f64; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

    let [to_rec2020, inset, outset, to_srgb] =
        [TO_REC2020, INSET, OUTSET, TO_SRGB].map(|rows| rows.turned(is_transposed));
    let stops = inset.apply(to_rec2020.apply(color)).map(|channel| libm::log2(channel.max(1e-10)));
    let x = ((stops - LOWEST_EV) / (HIGHEST_EV - LOWEST_EV)).clamp(DVec3::ZERO, DVec3::ONE);
    let sigmoid = CONTRAST.iter().fold(DVec3::ZERO, |sum, &term| sum * x + term);
    // Near white, terms that total 95 cancel to 1. The logarithm adds a short formula's error.
    let magnitude = CONTRAST.iter().fold(DVec3::ZERO, |sum, &term| sum * x + term.abs());
    let sigmoid = Estimate::point(sigmoid).widened(4.0 * ROUNDING * magnitude + SHORT_FORMULA);
    to_srgb.carry(decode_gamma(outset.carry(sigmoid)))
}

/// Khronos PBR Neutral.
fn neutral(color: DVec3) -> Estimate {
    const KNEE: f64 = 0.76;
    const SHOULDER: f64 = 1.0 - KNEE;

    let least = color.min_element();
    let shifted = color - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let peak = shifted.max_element();
    // Subtracting the offset cancels, so the error follows the input rather than the result.
    if peak < KNEE {
        return Estimate::point(shifted).widened(SHORT_FORMULA * color.abs());
    }
    let top = 1.0 - SHOULDER * SHOULDER / (peak + SHOULDER - KNEE);
    let desaturation = 1.0 - 1.0 / (0.15 * (peak - top) + 1.0);
    Estimate::point(shifted * (top / peak) * (1.0 - desaturation) + top * desaturation)
        .widened(DVec3::splat(SHORT_FORMULA))
}

/// Reinhard et al. 2002, equation 4, on Rec. 709 luminance. It does not clamp.
fn reinhard_extended(color: DVec3, white_point: f64) -> Estimate {
    let luminance = dvec3(0.2126, 0.7152, 0.0722).dot(color).max(0.0);
    let mapped = luminance * (1.0 + luminance / (white_point * white_point)) / (1.0 + luminance);
    rounded(color * mapped / luminance.max(1e-5))
}
