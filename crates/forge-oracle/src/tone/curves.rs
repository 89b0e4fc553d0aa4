//! Each tone curve at one exact colour, with a bound on its f32 arithmetic error.

use std::f64::consts::LN_2;

use glam::{DVec3, dvec3};

use super::matrices::Matrices;
use crate::convention::AcesFit;
use crate::number::{Color, Interval, Real};
use crate::rounding::{ROUNDING, pow_error};

/// Relative error of up to eleven products and sums of like sign, and one division, to which WGSL allows 2.5 ULP.
const SHORT_FORMULA: f64 = (11.0 + 5.0) * ROUNDING;

const REC709: Color = dvec3(0.2126, 0.7152, 0.0722);

pub(super) fn rounded(value: Color) -> Interval<Color> {
    Interval::around(value, value.abs() * SHORT_FORMULA)
}

pub(super) fn clamp(color: Interval<Color>) -> Interval<Color> {
    let clamped = color.saturate();
    // The clamp is exact, but a renderer that reaches white by another route is not wrong.
    Interval { low: clamped.low.at_most(1.0 - SHORT_FORMULA), ..clamped }
}

/// `max(color, 0)^2.2`, which undoes the display encoding that a curve was fitted in.
fn decode_gamma(color: Interval<Color>) -> Interval<Color> {
    color.pow(2.2).widened_by_share(pow_error(color.value, 2.2))
}

/// Reinhard et al. 2002, equation 3.
pub(super) fn reinhard<T: Real>(x: T) -> T {
    x / (x.at_least(0.0) + 1.0)
}

/// Hejl and Burgess-Dawson's fit to Cineon film stock.
pub(super) fn cineon(color: Color) -> Interval<Color> {
    let x = (color - 0.004).at_least(0.0);
    decode_gamma(rounded(x * (6.2 * x + 0.5) / (x * (6.2 * x + 1.7) + 0.06)))
}

/// Stephen Hill's fit to the ACES rendering and output transforms.
pub(super) fn aces(color: Color, fit: AcesFit, matrices: &Matrices) -> Interval<Color> {
    const TOE: f64 = 0.000090537;

    let linear_term = match fit {
        AcesFit::ThreeWebgpu => 0.4329510 * 0.983729,
        AcesFit::ThreeWebgl => 0.4329510,
    };
    let v = matrices.aces_input.apply(color);
    let rise = v * (v + 0.0245786);
    let denominator = v * (0.983729 * v + linear_term) + 0.238081;
    let fitted = Interval::around((rise - TOE) / denominator, SHORT_FORMULA * (rise.abs() + TOE) / denominator);
    matrices.aces_output.carry(fitted)
}

/// Troy Sobotka's AgX, in the polynomial form that Filament and three.js use.
pub(super) fn agx(color: Color, matrices: &Matrices) -> Interval<Color> {
    const LOWEST_EV: f64 = -12.47393;
    const HIGHEST_EV: f64 = 4.026069;
    const CONTRAST: [f64; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

    let stops =
        matrices.agx_inset.apply(matrices.to_rec2020.apply(color)).map(|channel| libm::log2(channel.max(1e-10)));
    let x = ((stops - LOWEST_EV) / (HIGHEST_EV - LOWEST_EV)).clamp(DVec3::ZERO, DVec3::ONE);
    let sigmoid = CONTRAST.iter().fold(DVec3::ZERO, |sum, &term| sum * x + term);
    // Near white, terms that total 95 cancel to 1. The logarithm adds a short formula's error.
    let magnitude = CONTRAST.iter().fold(DVec3::ZERO, |sum, &term| sum * x + term.abs());
    let sigmoid = Interval::around(sigmoid, 4.0 * ROUNDING * magnitude + SHORT_FORMULA);
    matrices.to_srgb.carry(decode_gamma(matrices.agx_outset.carry(sigmoid)))
}

/// Khronos PBR Neutral.
pub(super) fn neutral(color: Color) -> Interval<Color> {
    const KNEE: f64 = 0.76;
    const SHOULDER: f64 = 1.0 - KNEE;

    let least = color.min_element();
    let shifted = color - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let peak = shifted.max_element();
    // Subtracting the offset cancels, so the error follows the input rather than the result.
    if peak < KNEE {
        return Interval::around(shifted, SHORT_FORMULA * color.abs());
    }
    let top = 1.0 - SHOULDER * SHOULDER / (peak + SHOULDER - KNEE);
    let desaturation = 1.0 - 1.0 / (0.15 * (peak - top) + 1.0);
    Interval::around(shifted * (top / peak) * (1.0 - desaturation) + top * desaturation, DVec3::splat(SHORT_FORMULA))
}

/// Reinhard et al. 2002, equation 4, on Rec. 709 luminance. It does not clamp.
pub(super) fn reinhard_extended(color: Color, white_point: f64) -> Interval<Color> {
    let luminance = REC709.dot(color).max(0.0);
    let mapped = luminance * (1.0 + luminance / (white_point * white_point)) / (1.0 + luminance);
    rounded(color * mapped / luminance.max(1e-5))
}

/// Reinhard on Rec. 709 luminance, with no white point. A shader finds the new luminance, and then scales by it.
pub(super) fn reinhard_luminance(color: Color) -> Interval<Color> {
    rounded(color / (1.0 + REC709.dot(color).max(0.0))).widened_by_share(DVec3::splat(SHORT_FORMULA))
}

/// Narkowicz 2016's fit to ACES.
pub(super) fn narkowicz<T: Real>(x: T) -> T {
    let x = x.at_least(0.0);
    x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14)
}

/// 1 − exp(−x).
///
/// WGSL lets `exp` be off by 3 + 2x ULP and x has four roundings, which is (6 + 8x) exp(−x) of them, and 6.3 at most.
fn saturation<T: Real>(x: T) -> T {
    (-(-x).rising(libm::expm1)).widened(x.value().constant((6.3 + 1.0) * ROUNDING))
}

/// Babylon.js's standard curve.
pub(super) fn exponential<T: Real>(x: T) -> T {
    saturation(x * (1.590579 * LN_2))
}

/// Hable 2010's rational curve, with his constants A to F. Its two terms cancel at black.
fn filmic(x: Color, [a, b, c, d, e, f]: [f64; 6]) -> Interval<Color> {
    let x = x.at_least(0.0);
    rounded((x * (a * x + c * b) + d * e) / (x * (a * x + b) + d * f)) - rounded(DVec3::splat(e / f))
}

pub(super) fn hable(color: Color) -> Interval<Color> {
    const CONSTANTS: [f64; 6] = [0.15, 0.5, 0.1, 0.2, 0.02, 0.3];
    const WHITE: Color = DVec3::splat(11.2);

    // A shader divides once and multiplies once.
    (filmic(color, CONSTANTS) / filmic(WHITE, CONSTANTS)).widened_by_share(DVec3::splat((5.0 + 1.0) * ROUNDING))
}

/// The curve that PlayCanvas calls Hejl's. Its own cancellation is far more than that of the toe.
pub(super) fn hejl(color: Color) -> Interval<Color> {
    filmic(color - 0.004, [0.22, 0.3, 0.1, 0.2, 0.01, 0.3]) * 1.25
}

/// Tomasz Stachowiak's curve, as Bevy has it: the more colourful the light, the more each channel saturates alone.
pub(super) fn somewhat_boring(color: Color) -> Interval<Color> {
    let color = color.at_least(0.0);
    // Each term has a rounded constant, the exposure, a product and two sums, whatever cancels.
    let weighted = |weights: DVec3| {
        Interval::around(DVec3::splat(weights.dot(color)), DVec3::splat(5.0 * ROUNDING * weights.abs().dot(color)))
    };
    let luminance = weighted(REC709);
    let chroma =
        (weighted(dvec3(-0.1146, -0.3854, 0.5)).square() + weighted(dvec3(0.5, -0.4542, -0.0458)).square()).sqrt();
    let color = Interval::exact(color);

    let colorfulness = saturation(chroma.widened_by_share(DVec3::splat(SHORT_FORMULA)) * 2.4);
    let desaturation = ((colorfulness - 0.7) * 0.8).at_least(0.0).square();
    let by_luminance = color * (saturation(luminance) / luminance.at_least(1e-5)).at_least(0.0);
    let by_channel = saturation(color + (luminance - color) * desaturation);
    let share = colorfulness.square();
    ((by_luminance * share.one_minus() + by_channel * share) * 0.97).widened_by_share(DVec3::splat(SHORT_FORMULA))
}
