//! The opacity of fog. Height fog is integrated along the view ray, and `stock_fog` has the other kinds.

use glam::DVec3;

use super::errors::LENGTH_ERROR;
use super::stock_fog::StockCurve;
use crate::convention::{Convention, FogDistance};
use crate::geometry::View;
use crate::number::{Interval, Real};
use crate::rounding::{ROUNDING, pow_error};
use crate::scene::{Fog, FogKind};

/// An allowance for the absolute f32 error of `1 − exp(−τ)`. The stable form of the integral was measured within 8e-7.
const OPACITY_ALLOWANCE: f64 = 16.0 * ROUNDING;

/// A straight ray through the fog.
pub(crate) struct Path<T = f64> {
    pub start_height: T,
    pub end_height: T,
    /// Metres, as the fog counts them.
    pub length: T,
    /// How far `length` moves for each metre by which the end is misplaced.
    pub length_sensitivity: f64,
}

impl Path {
    /// The function that gives the path to a point in view space.
    pub fn finder(kind: FogKind, distance: FogDistance) -> fn(DVec3, &View) -> Self {
        match kind {
            FogKind::Height => Self::to,
            FogKind::Linear | FogKind::Smoothstep | FogKind::Exp | FogKind::Exp2 => Self::measured(distance),
        }
    }

    pub fn measured(distance: FogDistance) -> fn(DVec3, &View) -> Self {
        match distance {
            FogDistance::Planar => |point, view| Self { length: -point.z, ..Self::to(point, view) },
            FogDistance::Radial => |point, view| Self { length: point.length(), ..Self::to(point, view) },
            FogDistance::Window => Self::by_window_depth,
        }
    }

    /// With the Euclidean length of the view ray.
    fn to(point: DVec3, view: &View) -> Self {
        let origin = view.ray_origin(point);
        Self {
            start_height: view.world_height(origin),
            end_height: view.world_height(point),
            length: origin.distance(point),
            length_sensitivity: 1.0,
        }
    }

    /// Buffer depth times clip w. The buffer's own error adds at most one more position error.
    fn by_window_depth(point: DVec3, view: &View) -> Self {
        let depth = -point.z;
        Self {
            length: if view.is_perspective { view.buffer_depth(depth) * depth } else { depth },
            length_sensitivity: view.far / (view.far - view.near) + 1.0,
            ..Self::to(point, view)
        }
    }
}

/// The share of the fog's colour in what is seen along `path`, whose end may be misplaced by `position_error` metres.
pub(crate) fn opacity_along(fog: &Fog, path: &Path, position_error: f64, convention: &Convention) -> Interval {
    let Some(curve) = StockCurve::of(fog) else { return Thickness::along(path, fog, position_error).opacity(fog) };
    let error =
        position_error * path.length_sensitivity + path.length.abs() * LENGTH_ERROR + curve.rounding(path.length);
    let transmittance = Interval::around(path.length, error).through(|distance| curve.transmittance(distance));
    let transmittance = transmittance.widened(OPACITY_ALLOWANCE);
    if convention.fog_power == 1.0 {
        return transmittance.one_minus();
    }
    transmittance
        .pow(convention.fog_power)
        .widened_by_share(pow_error(transmittance.value, convention.fog_power))
        .one_minus()
}

/// The mean of exp(−x) for x from 0 to `span`.
fn mean_of_decay<T: Real>(span: T) -> T {
    span.piecewise(0.0, || span.constant(1.0), || -(-span).rising(libm::expm1) / span.at_least(f64::MIN_POSITIVE))
}

/// The integral of density along `path`, measured from its denser end so that nothing cancels.
pub(crate) fn optical_depth<T: Real>(fog: &Fog, path: &Path<T>) -> T {
    let Fog { density, height_falloff, .. } = *fog;
    let lowest = path.start_height.min(path.end_height);
    // Far below y = 0 the exponential overflows, and zero times it must still be zero.
    let growth = (lowest * -height_falloff).rising(libm::exp).at_most(f64::MAX);
    let densest = (growth * density).at_most(f64::MAX);
    let span = (path.end_height - path.start_height).abs() * height_falloff;
    (densest * path.length * mean_of_decay(span)).at_most(f64::MAX)
}

fn opacity<T: Real>(fog: &Fog, optical_depth: T) -> T {
    -(-optical_depth).rising(libm::expm1) * fog.max_opacity
}

fn mix<T: Real>(surface: T, color: T, opacity: T) -> T {
    surface * opacity.one_minus() + color * opacity
}

/// An optical depth, with its error to first order. That takes a third of the exponentials that an interval would.
pub(crate) struct Thickness {
    pub optical_depth: f64,
    pub relative_error: f64,
}

impl Thickness {
    /// A misplaced end changes it through its height and its distance.
    pub fn along(path: &Path, fog: &Fog, position_error: f64) -> Self {
        let relative_error = position_error * (fog.height_falloff + 1.0 / path.length);
        Self { optical_depth: optical_depth(fog, path), relative_error }
    }

    pub fn opacity(&self, fog: &Fog) -> Interval {
        if self.optical_depth == 0.0 {
            return Interval::exact(0.0);
        }
        let value = opacity(fog, self.optical_depth);
        let slope = fog.max_opacity - value;
        Interval::around(value, OPACITY_ALLOWANCE + slope * self.optical_depth * self.relative_error)
    }
}

/// The range of [`mix`]. An error in opacity shows only as far as the two colours differ.
pub(crate) fn blend(surface: Interval<DVec3>, color: DVec3, opacity: Interval) -> Interval<DVec3> {
    let error = (opacity.high - opacity.value).max(opacity.value - opacity.low);
    let mixed = surface.map(|surface| mix(surface, color, DVec3::splat(opacity.value)));
    mixed.widened((color - surface.value).abs() * error)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn simpson(fog: &Fog, path: &Path) -> f64 {
        const STEPS: u32 = 4000;
        let weighted = (0..=STEPS).map(|step| {
            let height = path.start_height + (path.end_height - path.start_height) * f64::from(step) / f64::from(STEPS);
            let weight = if step == 0 || step == STEPS { 1.0 } else { f64::from(2 + step % 2 * 2) };
            weight * fog.density * libm::exp(-fog.height_falloff * height)
        });
        weighted.sum::<f64>() * path.length / f64::from(STEPS) / 3.0
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn closed_form_equals_numerical_quadrature(
            density in 1e-4..1.0,
            height_falloff in prop_oneof![Just(0.0), 1e-9..1e-6, 0.0..0.5],
            start_height in -20.0..60.0,
            rise in prop_oneof![Just(0.0), -1e-7..1e-7, -1.0..1.0],
            length in 0.01..100.0,
        ) {
            let fog = Fog { density, height_falloff, ..Fog::default() };
            let path = Path { start_height, end_height: start_height + rise * length, length, length_sensitivity: 1.0 };
            prop_assert!((optical_depth(&fog, &path) / simpson(&fog, &path) - 1.0).abs() < 1e-8);
        }

        #[test]
        fn the_bound_holds_the_plain_formula_with_the_far_end_misplaced(
            density in 1e-4..1.0,
            height_falloff in 0.0..0.5,
            start_height in -5.0..20.0,
            rise in -1.0..1.0,
            length in 0.1..100.0,
            [higher, longer] in [-1e-5..1e-5, -1e-5..1e-5],
            surface in 0.0..4.0,
        ) {
            let fog = Fog { density, height_falloff, max_opacity: 0.9, ..Fog::default() };
            let path = Path { start_height, end_height: start_height + rise * length, length, length_sensitivity: 1.0 };
            let opacities = Thickness::along(&path, &fog, 1e-5).opacity(&fog);
            let range = blend(Interval::exact(DVec3::splat(surface)), fog.color.into(), opacities);

            let misplaced = Path { end_height: path.end_height + higher, length: length + longer, ..path };
            let drawn = mix(surface, fog.color[0], opacity(&fog, optical_depth(&fog, &misplaced)));
            prop_assert!((range.low.x..=range.high.x).contains(&drawn), "{drawn} is outside {range:?}");
        }
    }

    #[test]
    fn overflowing_density_is_opaque_unless_it_is_zero() {
        let path = Path { start_height: -1e4, end_height: -1e4, length: 5.0, length_sensitivity: 1.0 };
        let shade = |density| {
            let fog = Fog { density, height_falloff: 1.0, ..Fog::default() };
            blend(Interval::exact(DVec3::ONE), fog.color.into(), Thickness::along(&path, &fog, 1e-3).opacity(&fog))
        };
        assert_eq!(shade(0.0), Interval::exact(DVec3::ONE));
        assert_eq!(shade(0.1).value, DVec3::splat(0.5));
        assert!(shade(0.1).high.max_element() < 0.50001);
    }
}
