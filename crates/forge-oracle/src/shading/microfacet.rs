//! The terms of the specular lobes.

use std::f64::consts::PI;

use glam::DVec3;

use crate::convention::{F90, Fresnel, Multiscatter, SmithVisibility};
use crate::number::{Color, Exact, Real, Rgb, Triple};
use crate::surface::{LobeInputs, SurfaceInputs};

pub(crate) const DIELECTRIC_REFLECTANCE: f64 = 0.04;

impl<T: Real> LobeInputs<T> {
    /// Reflectance at normal incidence.
    #[inline(always)]
    pub fn f0(&self) -> Rgb<T::Exact> {
        self.color * self.metalness + self.metalness.one_minus() * DIELECTRIC_REFLECTANCE
    }
}

impl SurfaceInputs {
    #[inline(always)]
    pub fn f0(&self) -> Color {
        self.with_roughness(self.roughness).f0().into()
    }
}

/// Reflectance at a grazing angle. No real material has an F0 below 0.02, so some engines take that for a cavity.
#[inline(always)]
pub(crate) fn f90<P: Exact>(f0: Rgb<P>, metalness: P, form: F90) -> P {
    match form {
        F90::One => metalness.constant(1.0),
        F90::FromF0 => (f0.sum() * 16.5).at_most(1.0),
        F90::FromF0OrMetalness => (f0.sum() * 16.5).max(metalness).at_most(1.0),
    }
}

/// Schlick 1994's (1 − cosine)⁵.
#[inline(always)]
pub(super) fn schlick<T: Real>(cosine: T) -> T {
    cosine.one_minus().square().square() * cosine.one_minus()
}

/// How far Fresnel's term has gone from F0 towards F90.
#[inline(always)]
pub(super) fn grazing<T: Real>(v_dot_h: T, form: Fresnel) -> T {
    match form {
        Fresnel::Schlick => schlick(v_dot_h),
        // Karis 2013's spherical-Gaussian fit to it.
        Fresnel::Exponential => ((v_dot_h * -5.55473 - 6.98316) * v_dot_h).small_exp2(),
    }
}

#[inline(always)]
pub(crate) fn fresnel<T: Real>(inputs: &LobeInputs<T>, form: F90, grazing: T) -> Rgb<T> {
    let f0 = inputs.f0();
    Rgb::exactly(f0) + Rgb::scaled(Triple([f90(f0, inputs.metalness, form); 3]) - f0, grazing)
}

/// The density of microfacet normals (Walter et al. 2007), in 1/sr.
#[inline(always)]
pub(super) fn ggx<T: Real>(alpha_squared: T, sin_squared_h: T) -> T {
    let spread = sin_squared_h + sin_squared_h.one_minus() * alpha_squared;
    alpha_squared / (spread.square() * PI)
}

/// cosine · (1 + 2Λ), where Λ is Smith's function for GGX.
#[inline(always)]
pub(crate) fn masking<T: Real>(alpha_squared: T, cosine: T) -> T {
    (alpha_squared + alpha_squared.one_minus() * cosine * cosine).sqrt()
}

/// Height-correlated masking and shadowing (Heitz 2014) or Hammon 2017's fit to it, over 4 (N·L)(N·V).
#[inline(always)]
pub(super) fn smith<T: Real>(alpha_squared: T, n_dot_l: T, n_dot_v: T, form: SmithVisibility) -> T {
    let denominator = match form {
        SmithVisibility::Correlated => {
            n_dot_l * masking(alpha_squared, n_dot_v) + n_dot_v * masking(alpha_squared, n_dot_l)
        }
        SmithVisibility::Hammon => {
            let alpha = alpha_squared.sqrt();
            n_dot_l * n_dot_v * alpha.one_minus() * 2.0 + (n_dot_l + n_dot_v) * alpha
        }
    };
    denominator.at_least(1e-6).recip() * 0.5
}

/// One bounce with Schlick's Fresnel term, times N·L: what the true integral over a light or an environment sums.
#[inline]
pub(super) fn lobe_times_cosine(normal: DVec3, toward_eye: DVec3, toward_light: DVec3, alpha: f64, f0: Color) -> Color {
    let (n_dot_l, n_dot_v) = (normal.dot(toward_light), normal.dot(toward_eye).max(0.0));
    if n_dot_l <= 0.0 {
        return Color::ZERO;
    }
    let half = (toward_eye + toward_light).normalize_or(normal);
    let distribution = ggx(alpha * alpha, normal.cross(half).length_squared());
    let visibility = smith(alpha * alpha, n_dot_l, n_dot_v, SmithVisibility::Correlated);
    (f0 + (1.0 - f0) * schlick(half.dot(toward_eye).saturate())) * (distribution * visibility * n_dot_l)
}

/// What one bounce reflects of light from one direction is `f0 · scale + bias` (Karis 2013).
#[derive(Clone, Copy)]
pub(super) struct DirectionalAlbedo<T> {
    pub scale: T,
    pub bias: T,
}

impl<T: Real> DirectionalAlbedo<T> {
    #[inline(always)]
    pub fn reflected(self, f0: Rgb<T::Exact>) -> Rgb<T> {
        Rgb::scaled(f0, self.scale) + self.bias
    }

    /// The share that meets a second microfacet.
    #[inline(always)]
    pub fn trapped(self) -> T {
        (self.scale + self.bias).one_minus()
    }
}

/// Fresnel's term, averaged over the hemisphere. three.js rounds 1/21.
#[inline(always)]
pub(super) fn mean_fresnel<P: Exact>(f0: Rgb<P>) -> Rgb<P> {
    f0 + f0.one_minus() * f0.0[0].constant(0.047619)
}

/// The sum of the geometric series of bounces.
#[inline(always)]
pub(super) fn bounce_series<P: Exact>(f0: Rgb<P>, trapped: P, form: Multiscatter) -> Rgb<P> {
    let kept = match form {
        Multiscatter::ThreeWebgpu => mean_fresnel(f0) * mean_fresnel(f0),
        Multiscatter::ThreeWebgl => mean_fresnel(f0),
        Multiscatter::None | Multiscatter::Gain => Rgb::constant(Color::ZERO, trapped),
    };
    Rgb::constant(Color::ONE, trapped) / ((kept * trapped).one_minus() + trapped.constant(1e-6))
}

/// Light that bounces more than once among the microfacets, after Fdez-Agüera 2019.
#[inline(always)]
pub(super) fn multiple_scattering<P: Exact>(
    f0: Rgb<P>,
    [to_eye, to_light]: [DirectionalAlbedo<P>; 2],
    form: Multiscatter,
) -> Rgb<P> {
    let trapped = to_eye.trapped() * to_light.trapped();
    let gain = mean_fresnel(f0) * trapped * bounce_series(f0, trapped, form);
    to_eye.reflected(f0) * to_light.reflected(f0) * gain
}
