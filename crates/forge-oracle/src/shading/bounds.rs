//! Hand-made bounds, for the microfacet terms on which plain interval arithmetic loses too much.
//!
//! Each of these formulas names an argument more than once, and plain intervals would let each mention vary alone.

use glam::DVec4;

use super::microfacet::{self, DirectionalAlbedo, bounce_series, mean_fresnel};
use super::{albedo, dfg};
use crate::convention::{AlbedoSource, Fresnel, Multiscatter, SmithVisibility};
use crate::number::{Color, Interval, PerPoint, Real, Rgb};

/// A number that the specular lobes can be found in. Each function is the one of its name in [`microfacet`].
pub(crate) trait Microfacet: Real {
    fn grazing(v_dot_h: Self, form: Fresnel) -> Self;
    fn ggx(alpha_squared: Self, sin_squared_h: Self) -> Self;
    fn smith(alpha_squared: Self, n_dot_l: Self, n_dot_v: Self, form: SmithVisibility) -> Self;
    /// What a white metal reflects in one bounce.
    fn albedo(roughness: Self, n_dot_v: Self, source: AlbedoSource, subtexel_step: f64) -> Self;
    /// With the table of directional albedo read at N·V and N·L.
    fn multiple_scattering(
        f0: Rgb<Self::Exact>,
        roughness: Self,
        cosines: [Self; 2],
        form: Multiscatter,
        subtexel_step: f64,
    ) -> Rgb<Self>;
    /// [`Self::smith`], with a range that holds only once it is multiplied by that of N·L.
    fn smith_as_lit(alpha_squared: Self, n_dot_l: Self, n_dot_v: Self, form: SmithVisibility) -> Self {
        Self::smith(alpha_squared, n_dot_l, n_dot_v, form)
    }
    /// [`Self::albedo`], where the range of the cosine counts too.
    fn albedo_across(roughness: Self, n_dot_v: Self, source: AlbedoSource, subtexel_step: f64) -> Self {
        Self::albedo(roughness, n_dot_v, source, subtexel_step)
    }
    /// [`Self::multiple_scattering`], where the ranges of the cosines count too.
    fn scattering_across(
        f0: Rgb<Self::Exact>,
        roughness: Self,
        cosines: [Self; 2],
        form: Multiscatter,
        step: f64,
    ) -> Rgb<Self> {
        Self::multiple_scattering(f0, roughness, cosines, form, step)
    }
}

impl<P: PerPoint> Microfacet for P {
    #[inline(always)]
    fn grazing(v_dot_h: P, form: Fresnel) -> P {
        microfacet::grazing(v_dot_h, form)
    }

    #[inline(always)]
    fn ggx(alpha_squared: P, sin_squared_h: P) -> P {
        microfacet::ggx(alpha_squared, sin_squared_h)
    }

    #[inline(always)]
    fn smith(alpha_squared: P, n_dot_l: P, n_dot_v: P, form: SmithVisibility) -> P {
        microfacet::smith(alpha_squared, n_dot_l, n_dot_v, form)
    }

    #[inline(always)]
    fn albedo(roughness: P, n_dot_v: P, source: AlbedoSource, _: f64) -> P {
        match source {
            AlbedoSource::ThreeTable => filtered_albedo(roughness, n_dot_v, 0.0).value,
            AlbedoSource::KarisFit => albedo::karis_fit(roughness, n_dot_v),
            AlbedoSource::Integrated => {
                let mut all = roughness;
                for point in 0..P::COUNT {
                    all.set(point, albedo::integrated(roughness.get(point), n_dot_v.get(point)));
                }
                all
            }
        }
    }

    #[inline(always)]
    fn multiple_scattering(f0: Rgb<P>, roughness: P, [n_dot_v, n_dot_l]: [P; 2], form: Multiscatter, _: f64) -> Rgb<P> {
        let albedos = [dfg::sample(roughness, n_dot_v, 0.0).albedo, dfg::sample(roughness, n_dot_l, 0.0).albedo];
        microfacet::multiple_scattering(f0, albedos, form)
    }
}

impl<P: PerPoint> Microfacet for Interval<P> {
    #[inline(always)]
    fn grazing(v_dot_h: Self, form: Fresnel) -> Self {
        v_dot_h.through(
            #[inline(always)]
            |cosine| microfacet::grazing(cosine, form),
        )
    }

    /// GGX falls as H leaves N. As a function of roughness, it peaks where α² = tan²θ.
    #[inline(always)]
    fn ggx(alpha_squared: Self, sin_squared_h: Self) -> Self {
        let Interval { value, low: smoothest, high: roughest } = alpha_squared;
        let tan_squared = sin_squared_h.low / sin_squared_h.low.one_minus().at_least(f64::MIN_POSITIVE);
        let brightest = tan_squared.max(smoothest).min(roughest);
        // In f32 a cosine may exceed 1, and cancel α². A renderer may lose half of α² to that, and no more.
        let nearest = sin_squared_h.low.max(brightest * -0.5);
        let farthest = sin_squared_h.high.at_most(1.0);
        Interval {
            value: microfacet::ggx(value, sin_squared_h.value),
            low: microfacet::ggx(smoothest, farthest).min(microfacet::ggx(roughest, farthest)),
            high: microfacet::ggx(brightest, nearest),
        }
    }

    /// Visibility falls as any of its arguments grows.
    #[inline(always)]
    fn smith(alpha_squared: Self, n_dot_l: Self, n_dot_v: Self, form: SmithVisibility) -> Self {
        alpha_squared.falling_in_all(
            n_dot_l,
            n_dot_v,
            #[inline(always)]
            |alpha_squared, n_dot_l, n_dot_v| microfacet::smith(alpha_squared, n_dot_l, n_dot_v, form),
        )
    }

    /// Each table is linear between its knots, so a range of roughness is read at those and at its ends.
    #[inline(always)]
    fn albedo(roughness: Self, n_dot_v: Self, source: AlbedoSource, subtexel_step: f64) -> Self {
        match source {
            AlbedoSource::ThreeTable => {
                let mut range = filtered_albedo(roughness.value, n_dot_v.value, subtexel_step);
                if roughness.low.any_below(roughness.high) {
                    for knot in dfg::knots(roughness.low.least(), roughness.high.greatest()) {
                        let roughness = roughness.low.at_least(knot).min(roughness.high);
                        range.include(&filtered_albedo(roughness, n_dot_v.value, subtexel_step));
                    }
                }
                range
            }
            AlbedoSource::KarisFit => albedo::karis_fit(roughness, n_dot_v),
            AlbedoSource::Integrated => {
                let mut range = roughness;
                for point in 0..P::COUNT {
                    range.set(point, albedo::as_stored(roughness.get(point), n_dot_v.value.get(point)));
                }
                range
            }
        }
    }

    /// The table is linear between its knots, so a range of roughness is read at those and at its ends.
    ///
    /// The cosines' own error is left out, since it is far less than the texture unit's. So is the bulge of a product
    /// between two knots, which is far less than what the same range does to the specular lobe.
    #[inline(always)]
    fn multiple_scattering(
        f0: Rgb<P>,
        roughness: Self,
        [n_dot_v, n_dot_l]: [Self; 2],
        form: Multiscatter,
        subtexel_step: f64,
    ) -> Rgb<Self> {
        let cosines = [n_dot_v.value, n_dot_l.value];
        let mut range = filtered_scattering(f0, roughness.value, cosines, form, subtexel_step);
        if roughness.low.any_below(roughness.high) {
            for knot in dfg::knots(roughness.low.least(), roughness.high.greatest()) {
                let roughness = roughness.low.at_least(knot).min(roughness.high);
                range.include(&filtered_scattering(f0, roughness, cosines, form, subtexel_step));
            }
        }
        range
    }

    /// Visibility times N·L rises with N·L, though visibility alone may be huge where N·L is 0.
    #[inline(always)]
    fn smith_as_lit(alpha_squared: Self, n_dot_l: Self, n_dot_v: Self, form: SmithVisibility) -> Self {
        let reversed = Interval::new(n_dot_l.value, n_dot_l.high, n_dot_l.low);
        let Interval { value, low, high } = Self::smith(alpha_squared, reversed, n_dot_v, form);
        Interval::new(value, low.min(high), high)
    }

    #[inline(always)]
    fn albedo_across(roughness: Self, n_dot_v: Self, source: AlbedoSource, subtexel_step: f64) -> Self {
        let mut range = roughness;
        for point in 0..P::COUNT {
            range.set(point, albedo_across(roughness.get(point), n_dot_v.get(point), source, subtexel_step));
        }
        range
    }

    #[inline(always)]
    fn scattering_across(f0: Rgb<P>, roughness: Self, cosines: [Self; 2], form: Multiscatter, step: f64) -> Rgb<Self> {
        let mut range = Rgb::constant(Color::ZERO, roughness);
        for point in 0..P::COUNT {
            let cosines = [cosines[0].get(point), cosines[1].get(point)];
            let f0 = Color::new(f0.0[0].get(point), f0.0[1].get(point), f0.0[2].get(point));
            let one = scattering_across((f0, 1.0), roughness.get(point), cosines, form, step);
            (0..3).for_each(|channel| range.0[channel].set(point, one.map(|color| color[channel])));
        }
        range
    }
}

/// Each table is linear between its knots along the cosine too.
#[inline(never)]
fn albedo_across(roughness: Interval, n_dot_v: Interval, source: AlbedoSource, subtexel_step: f64) -> Interval {
    let mut range = Interval::albedo(roughness, n_dot_v, source, subtexel_step);
    let mut include =
        |cosine| range.include(&Interval::albedo(roughness, Interval::exact(cosine), source, subtexel_step));
    match source {
        AlbedoSource::ThreeTable => dfg::knots(n_dot_v.low, n_dot_v.high).for_each(include),
        AlbedoSource::KarisFit => {}
        AlbedoSource::Integrated => albedo::cosine_knots(n_dot_v.low, n_dot_v.high).for_each(&mut include),
    }
    range
}

/// What one bounce reflects in red, green and blue, and then what it traps.
#[inline(always)]
fn shares((f0, f90): (Color, f64), albedo: DirectionalAlbedo<f64>) -> DVec4 {
    (f0 * albedo.scale + albedo.bias * f90).extend(albedo.trapped())
}

/// What is reflected and what is trapped are each bilinear between the table's knots, and the result rises with both.
#[inline(never)]
pub(super) fn scattering_across(
    ends @ (f0, _): (Color, f64),
    roughness: Interval,
    cosines: [Interval; 2],
    form: Multiscatter,
    subtexel_step: f64,
) -> Interval<Color> {
    let [to_eye, to_light] = cosines.map(|cosine| {
        let mut range = Interval::exact(shares(ends, dfg::filtered(roughness.value, cosine.value)));
        dfg::for_each_extreme(roughness, cosine, subtexel_step, |albedo| {
            range.include(&Interval::exact(shares(ends, albedo)))
        });
        range
    });
    // Half floats let the table's sum pass 1, so what is trapped may be just below 0.
    let product = to_eye * to_light;
    let gain = product
        .map(|shares| Color::from(bounce_series(f0.into(), shares.w, form) * shares.w * mean_fresnel(f0.into())));
    product.map(|shares| shares.truncate()) * gain
}

/// three.js's table at one roughness, widened by what texture filtering does to it.
#[inline(always)]
fn filtered_albedo<P: PerPoint>(roughness: P, n_dot_v: P, subtexel_step: f64) -> Interval<P> {
    let dfg::Sample { albedo, error } = dfg::sample(roughness, n_dot_v, subtexel_step);
    Interval::around(albedo.scale + albedo.bias, error.scale + error.bias)
}

/// Multiple scattering at one roughness, widened to first order by what texture filtering does to the table.
///
/// A higher albedo reflects more and traps less, and those two changes largely cancel.
#[inline(always)]
fn filtered_scattering<P: PerPoint>(
    f0: Rgb<P>,
    roughness: P,
    [n_dot_v, n_dot_l]: [P; 2],
    form: Multiscatter,
    subtexel_step: f64,
) -> Rgb<Interval<P>> {
    let samples = [dfg::sample(roughness, n_dot_v, subtexel_step), dfg::sample(roughness, n_dot_l, subtexel_step)];
    let to_eye = samples[0].albedo;
    let to_light = samples[1].albedo;
    let trapped = to_eye.trapped() * to_light.trapped();
    let series = bounce_series(f0, trapped, form);
    let gain = mean_fresnel(f0) * trapped * series;
    let gain_slope = mean_fresnel(f0) * series * series;
    let trapped_slope = to_eye.reflected(f0) * to_light.reflected(f0) * gain_slope;

    let mut error = Rgb::constant(Color::ZERO, trapped);
    for (own_error, other) in [(samples[0].error, to_light), (samples[1].error, to_eye)] {
        let by_reflected = other.reflected(f0) * gain;
        let by_trapped = trapped_slope * other.trapped();
        let by_scale = f0 * by_reflected - by_trapped;
        let by_bias = by_reflected - by_trapped;
        error = error + by_scale.abs() * own_error.scale + by_bias.abs() * own_error.bias;
    }
    Rgb::around(microfacet::multiple_scattering(f0, [to_eye, to_light], form), error)
}
