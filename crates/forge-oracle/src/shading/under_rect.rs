//! What a rectangular light adds over a patch.

use std::f64::consts::TAU;

use arrayvec::ArrayVec;

use super::area::Rect;
use super::errors::DIRECTION_ERROR;
use super::{Shader, Spread, Surface, SurfacePoint, dfg};
use crate::number::{Color, Interval, Real};
use crate::rounding::ROUNDING;
use crate::surface::{ShadingModel, SurfaceInputs};

/// Absolute error of a form factor in f32: four edges, each a cross product of two rounded unit vectors, over 2π.
const FORM_FACTOR_ERROR: f64 = 4.0 * (2.0 * DIRECTION_ERROR + 4.0 * ROUNDING) / TAU;
/// An allowance for a fitted table of cosine lobes (Heitz et al. 2016), as a share of the true integral.
const FIT_SHARE_ALLOWANCE: f64 = 0.3;
/// Besides that, a share of the material's albedo, over N·V.
const FIT_ALBEDO_ALLOWANCE: f64 = 0.04;
/// For a small light, that share is at most this many form factors, over roughness.
const FIT_SMALL_LIGHT_ALLOWANCE: f64 = 5.0;

impl Spread<'_> {
    /// Its corners, and an octagon round the doubt in its normal.
    fn extremes(&self) -> impl Iterator<Item = SurfacePoint> {
        let (across, up) = self.point.normal.any_orthonormal_pair();
        let (out, along) = libm::sincos((self.doubt / libm::cos(TAU / 16.0)).min(TAU / 4.0));
        let rim = (0..8).filter(|_| self.doubt > 0.0).map(move |step| {
            let (sin, cos) = libm::sincos(f64::from(step) * TAU / 8.0);
            SurfacePoint { normal: self.point.normal * along + (across * cos + up * sin) * out, ..self.point }
        });
        self.corners.iter().copied().chain(rim)
    }
}

impl Shader {
    /// What one rectangle adds.
    pub fn under_rect(
        &self,
        rect: &Rect,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        spread: &Spread,
    ) -> Interval<Color> {
        let share_at =
            |point: SurfacePoint| rect.form_factor(point.position, point.normal, self.terms.convention.area_horizon);
        let mut share = Interval::exact(share_at(spread.point));
        let shares = ArrayVec::<f64, 32>::from_iter(spread.extremes().take(32).map(share_at));
        shares.iter().for_each(|&one| share.include(&Interval::exact(one)));
        // A dome between the corners rises no further above them than the middle is from their mean.
        let corners = &shares[..spread.corners.len().min(shares.len())];
        let dome = (share.value - corners.iter().sum::<f64>() / corners.len().max(1) as f64).abs();
        // Engines square a rectangle whose edges were rounded, which moves its corners.
        let [u, v] = rect.edges;
        let misplacement = surface.position_error + u.dot(v).abs() / u.length().min(v.length());
        let turn = surface.normal_error + misplacement / rect.center.distance(spread.point.position);
        let share = share.widened(dome + FORM_FACTOR_ERROR + turn.min(1.0)).at_least(0.0);

        let is_standard = surface.model == ShadingModel::Standard;
        let metalness = inputs.map(|inputs| if is_standard { inputs.metalness } else { 0.0 });
        let mut reflected =
            inputs.map(|inputs| inputs.color).times(share.times(metalness.one_minus()).map(Color::splat));
        if is_standard {
            reflected = reflected + self.highlight(rect, surface, inputs, spread, share.high);
        }
        reflected.times(Interval::exact(rect.radiance))
    }

    /// The true integral, within the error of the usual fitted tables.
    fn highlight(
        &self,
        rect: &Rect,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        spread: &Spread,
        form_factor: f64,
    ) -> Interval<Color> {
        let (roughness, (toward_eye, _)) = (spread.region.roughness, self.toward_eye(spread, surface));
        let at = |point: SurfacePoint, roughness: f64, inputs: &SurfaceInputs| {
            rect.reflected(point.position, point.normal, toward_eye, roughness.square().max(1e-3), inputs.f0())
        };
        let mut range = Interval::exact(at(spread.point, roughness.value, &inputs.value));
        spread.extremes().for_each(|point| range.include(&Interval::exact(at(point, roughness.value, &inputs.value))));
        if inputs.low != inputs.high || roughness.low != roughness.high {
            for (roughness, inputs) in
                [roughness.low, roughness.high].into_iter().flat_map(|one| [(one, inputs.low), (one, inputs.high)])
            {
                range.include(&Interval::exact(at(spread.point, roughness, &inputs)));
            }
        }
        let n_dot_v = spread.point.normal.dot(toward_eye).max(0.01);
        let albedo = dfg::filtered(roughness.value, n_dot_v);
        let share =
            FIT_ALBEDO_ALLOWANCE.min(FIT_SMALL_LIGHT_ALLOWANCE * form_factor / roughness.low.max(1e-3)) / n_dot_v;
        let floor = (inputs.high.f0() * albedo.scale + albedo.bias) * share;
        range.widened_by_share(Color::splat(FIT_SHARE_ALLOWANCE)).widened(floor).map(|share| share.max(Color::ZERO))
    }
}
