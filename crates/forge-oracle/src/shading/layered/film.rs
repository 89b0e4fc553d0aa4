//! The reflectance of a thin film, after Belcour and Barla 2017, in the form of `KHR_materials_iridescence`.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use crate::convention::Fresnel;
use crate::number::{Interval, Real, Rgb, Triple};
use crate::rounding::ROUNDING;
use crate::shading::bounds::Microfacet;

/// Absolute error that WGSL allows a cosine.
const COSINE_ERROR: f64 = 1.0 / 2048.0;
/// Relative error of a phase: a square root, a division and a dozen products.
const PHASE_ERROR: f64 = 32.0 * ROUNDING;
/// glTF adds this to F0 to keep it from 1, where engines clamp it. Either is accepted.
const F0_GUARD: f64 = 1e-4;
/// Nanometres below which engines fade a film out.
pub(super) const THINNEST: f64 = 0.03;

/// The CIE curves as Gaussians in frequency: which of X, Y and Z, and then height, centre and variance, per nanometre.
const GAUSSIANS: [(usize, f64, f64, f64); 4] = [
    (0, 5.4856e-13, 1.6810e-3, 4.3278e-9),
    (0, 9.7470e-14, 2.2399e-3, 4.5282e-9),
    (1, 4.4201e-13, 1.7953e-3, 9.3046e-9),
    (2, 5.2481e-13, 2.2084e-3, 6.6121e-9),
];
/// The area under Y's, in the same units.
const WHITE: f64 = 1.0685e-16;
const XYZ_TO_RGB: [[f64; 3]; 3] =
    [[3.2404542, -1.5371385, -0.4985314], [-0.9692660, 1.8760108, 0.0415560], [0.0556434, -0.2040259, 1.0572252]];

fn cosine(angle: Interval) -> Interval {
    let angle = angle.widened_by_share(PHASE_ERROR);
    let holds = |peak: f64| ((angle.low - peak) / TAU).ceil() <= ((angle.high - peak) / TAU).floor();
    let Interval { value, low, high } = angle.through(libm::cos);
    Interval::new(value, if holds(PI) { -1.0 } else { low }, if holds(0.0) { 1.0 } else { high }).widened(COSINE_ERROR)
}

/// The colour of two waves that are `path` nanometres apart. Each of X, Y and Z is multiplied by its `sign`.
fn interference(path: Interval, sign: [Interval; 3]) -> Rgb<Interval> {
    let phase = path * TAU;
    let mut xyz = [Interval::exact(0.0); 3];
    for (axis, height, centre, variance) in GAUSSIANS {
        let envelope = (phase.square() * -variance).rising(libm::exp) * (height * (TAU * variance).sqrt() / WHITE);
        xyz[axis] = xyz[axis] + envelope * cosine(phase * centre) * sign[axis];
    }
    Triple(XYZ_TO_RGB.map(|row| xyz[0] * row[0] + xyz[1] * row[1] + xyz[2] * row[2]))
}

/// Of a film `thickness` nanometres thick, in air, over a base of that F0.
pub(super) fn reflectance(
    base: Rgb<Interval>,
    ior: f64,
    thickness: Interval,
    n_dot_v: Interval,
    form: Fresnel,
) -> Rgb<Interval> {
    let fade = (thickness / THINNEST).saturate().through(|share| share * share * (3.0 - 2.0 * share));
    let ior = fade * (ior - 1.0) + 1.0;
    let fresnel = |ratio: Interval, cosine: Interval| {
        let f0 = ratio.through(|ratio| (ratio - 1.0) / (ratio + 1.0)).square();
        (f0.one_minus() * Interval::grazing(cosine, form).one_minus()).one_minus()
    };
    let inside = (n_dot_v.square().one_minus() / ior.square()).one_minus().saturate().sqrt();
    let path = ior * thickness * inside * 2.0;
    let top = fresnel(ior, n_dot_v);
    let passed = top.one_minus();

    let ratios = base.0.map(|f0| {
        let guarded = Interval::new(f0.value, f0.low, f0.high + F0_GUARD).at_least(0.0).at_most(1.0 - F0_GUARD);
        guarded.sqrt().through(|root| (1.0 + root) / (1.0 - root)).widened_by_share(PHASE_ERROR) / ior
    });
    // A wave turns by π as it enters the film, and again at a base of a lower index.
    let sign = ratios.map(|ratio| ratio.piecewise(1.0, || Interval::exact(1.0), || Interval::exact(-1.0)));
    let [first, second] = [interference(path, sign), interference(path * 2.0, [Interval::exact(1.0); 3])];
    Triple(from_fn(|channel| {
        let bottom = fresnel(ratios[channel], inside);
        let round_trip = (top * bottom).at_least(1e-5).at_most(0.9999);
        let returned = passed.square() * bottom / round_trip.one_minus();
        let waves = round_trip.sqrt() * first.0[channel] + round_trip * second.0[channel];
        (top + returned + (returned - passed) * waves * 2.0).at_least(0.0)
    }))
}

/// The F0 at which Schlick's term gives `reflectance` at N·V. It may be negative.
pub(super) fn as_f0(reflectance: Interval, n_dot_v: Interval) -> Interval {
    let grazing = Interval::grazing(n_dot_v, Fresnel::Schlick).at_most(0.9999);
    (reflectance.one_minus() / grazing.one_minus()).one_minus()
}
