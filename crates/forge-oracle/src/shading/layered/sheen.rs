//! Sheen: the lobe of upright fibres, and the share of light that it takes from the base.

use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use glam::dvec3;

use crate::convention::{Convention, SheenAlbedo, SheenVisibility};
use crate::number::{Interval, Real};
use crate::rounding::ROUNDING;
use crate::shading::brdf::{Angles, alpha};

/// three.js's least roughness, which is far below any that can be seen.
const LEAST_ROUGHNESS: f64 = 1e-4;
/// Engines may keep sin²θ above this, for the sake of f16.
const LEAST_SINE_SQUARED: f64 = 1.0 / 128.0;
/// Absolute error of log₂ near 1, as WGSL allows it. Elsewhere it is 3 ULP.
const LOG_ERROR: f64 = 8.0 * ROUNDING;
/// What pygfx takes for the albedo.
const CONSTANT_ALBEDO: f64 = 0.157;
/// An allowance for a table of the albedo in 8 bits: this much, and this share of it.
const TABLE_ALLOWANCE: [f64; 2] = [0.004, 0.015];
/// Such a table is 256 a side, so its first texel stands for all below this.
const TABLE_EDGE: f64 = 1.0 / 512.0;
/// Cells along roughness and along √(N·V), in which the integral is interpolated.
const CELLS: usize = 64;
const STEPS: u32 = 48;

type Corners = [[OnceLock<f64>; CELLS + 1]; CELLS + 1];
/// For each visibility term.
static CORNERS: [Corners; 2] = [const { [const { [const { OnceLock::new() }; CELLS + 1] }; CELLS + 1] }; 2];

fn exp<T: Real>(power: T) -> T {
    power.rising(libm::exp)
}

/// The density of fibres' normals (Conty and Kulla 2017), in 1/sr.
fn charlie<T: Real>(alpha: T, sin_squared_h: T) -> T {
    let log = sin_squared_h.at_least(f64::MIN_POSITIVE).rising(libm::log);
    let log = log.widened((log.value().abs() + 1.0) * LOG_ERROR).at_most(0.0);
    (alpha.recip() + 2.0) * exp(log / (alpha * 2.0)) / TAU
}

/// Conty and Kulla's fit of Smith's Λ for that density.
fn shadowing(cosine: f64, alpha: f64) -> f64 {
    let smooth = (1.0 - alpha).square();
    let [a, b, c, d, e] =
        [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.97760, -1.27393), (-4.32054, -4.85967)]
            .map(|(at_rough, at_smooth)| at_rough + (at_smooth - at_rough) * smooth);
    let fit = |x: f64| a / (1.0 + b * libm::pow(x, c)) + d * x + e;
    libm::exp(if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) })
}

/// Masking and shadowing over 4 (N·L)(N·V), from each cosine and its Λ.
fn visibility<T: Real>([n_dot_l, n_dot_v]: [T; 2], shadowing: impl Fn(T) -> T, form: SheenVisibility) -> T {
    let denominator = match form {
        // Ashikhmin and Premoze 2007.
        SheenVisibility::Ashikhmin => (n_dot_l.one_minus() * n_dot_v.one_minus()).one_minus(),
        SheenVisibility::Charlie => (shadowing(n_dot_l) + shadowing(n_dot_v) + 1.0) * n_dot_l * n_dot_v,
    };
    (denominator * 4.0).at_least(1e-12).recip()
}

/// White sheen, in 1/sr.
pub(super) fn lobe(roughness: Interval, angles: &Angles<Interval>, convention: &Convention) -> Interval {
    let alpha = alpha(roughness.at_least(LEAST_ROUGHNESS), angles, convention);
    // Λ falls as the cosine rises, and moves one way with α.
    let over_alpha = |cosine: Interval| {
        let mut range = cosine.saturate().through(|cosine| shadowing(cosine, alpha.value));
        for end in [alpha.low, alpha.high] {
            range.include(&cosine.saturate().through(|cosine| shadowing(cosine, end)));
        }
        range
    };
    let mut visible = visibility([angles.n_dot_l, angles.n_dot_v], over_alpha, convention.sheen_visibility);
    // Some engines stop it at 1.
    visible.include(&visible.at_most(1.0));
    let mut density = charlie(alpha, angles.sin_squared_h);
    density.include(&charlie(alpha, angles.sin_squared_h.at_least(LEAST_SINE_SQUARED)));
    density.times(visible)
}

/// three.js's fit of the albedo.
fn fitted_albedo<T: Real>(roughness: T, cosine: T) -> T {
    let steepness = (roughness + 0.1).recip();
    let slope = roughness * 1.0678 + roughness.square() * 0.4573 - steepness * 0.8469 - 1.9362;
    let at_grazing = roughness * 0.5538 - roughness.square() * 0.4670 - steepness * 0.1255 - 0.6014;
    exp(slope * cosine + at_grazing).saturate()
}

/// The lobe times N·L, over the hemisphere. It peaks at the horizon, so the steps are finer there.
fn integrate(alpha: f64, n_dot_v: f64, form: SheenVisibility) -> f64 {
    let toward_eye = dvec3((1.0 - n_dot_v.square()).sqrt(), 0.0, n_dot_v);
    let middles = || (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS));
    let ring = |root: f64| {
        let (n_dot_l, radius) = (root.square(), (1.0 - root.square().square()).sqrt());
        let density = |turn: f64| {
            let (sin, cos) = libm::sincos(PI * turn);
            let half = (dvec3(radius * cos, radius * sin, n_dot_l) + toward_eye).normalize();
            charlie(alpha, 1.0 - half.z.square())
        };
        let visible = visibility([n_dot_l, n_dot_v], |cosine| shadowing(cosine, alpha), form);
        middles().map(density).sum::<f64>() * visible * n_dot_l * 2.0 * root
    };
    middles().map(ring).sum::<f64>() * TAU / f64::from(STEPS * STEPS)
}

/// [`integrate`] at α = `root`², from a table.
fn integrated(root: f64, cosine: f64, form: SheenVisibility) -> f64 {
    let locate = |coordinate: f64| {
        let place = coordinate.saturate() * CELLS as f64;
        let cell = (place as usize).min(CELLS - 1);
        (cell, place - cell as f64)
    };
    let corner = |row: usize, column: usize| {
        let [n_dot_v, alpha] = [row, column].map(|index| (index as f64 / CELLS as f64).square().max(1e-6));
        *CORNERS[form as usize][row][column].get_or_init(|| integrate(alpha, n_dot_v, form))
    };
    let ((column, across), (row, down)) = (locate(root), locate(cosine.sqrt()));
    let along = |row| corner(row, column) * (1.0 - across) + corner(row, column + 1) * across;
    along(row) * (1.0 - down) + along(row + 1) * down
}

/// Both ends of a range, and each point between at which the table bends.
fn knots(range: Interval) -> impl Iterator<Item = f64> + Clone {
    let inner = (range.low * CELLS as f64).ceil() as usize..=(range.high * CELLS as f64) as usize;
    inner.map(|knot| knot as f64 / CELLS as f64).chain([range.low, range.high])
}

/// What white sheen reflects of light from one direction.
pub(super) fn albedo(roughness: Interval, cosine: Interval, convention: &Convention) -> Interval {
    let (roughness, cosine) = (roughness.at_least(LEAST_ROUGHNESS), cosine.saturate());
    match convention.sheen_albedo {
        SheenAlbedo::ThreeFit => return fitted_albedo(roughness, cosine),
        SheenAlbedo::Constant => return Interval::exact(CONSTANT_ALBEDO),
        SheenAlbedo::Integrated | SheenAlbedo::IntegratedAtView => {}
    }
    let root = (roughness.widened(TABLE_EDGE).saturate().square() + convention.alpha_offset).sqrt().at_most(1.0);
    let at = |root: f64, cosine: f64| Interval::exact(integrated(root, cosine, convention.sheen_visibility));
    let mut range = at(root.value, cosine.value);
    for height in knots(cosine.widened(TABLE_EDGE).saturate().sqrt()) {
        knots(root).for_each(|root| range.include(&at(root, height.square())));
    }
    range.widened_by_share(TABLE_ALLOWANCE[1]).widened(TABLE_ALLOWANCE[0]).at_least(0.0)
}
