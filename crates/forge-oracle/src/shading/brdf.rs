//! Each material as a list of lobes, in 1/sr. `energy` has what each does with indirect light.

use std::f64::consts::FRAC_1_PI;

use super::bounds::Microfacet;
use super::microfacet::{DIELECTRIC_REFLECTANCE, fresnel, schlick};
use crate::convention::{Convention, Diffuse, DiffuseWeight, FacingAway, Multiscatter};
use crate::number::{Color, Exact, Real, Rgb};
use crate::surface::{LobeInputs, ShadingModel, SurfaceInputs};

/// At α = 0, GGX is 0/0 in the mirror direction. This is far below what f32 can tell from it.
const LEAST_ALPHA: f64 = 1e-9;

/// One way in which a surface reflects a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lobe {
    /// The whole of a Lambert material.
    Lambert,
    /// What a standard material's dielectric scatters from beneath its surface.
    Diffuse,
    /// One bounce off the microfacets.
    Specular,
    /// The further bounces among them. It follows [`Self::Specular`], of which it may be a multiple.
    Multiscatter,
}

/// The angles between the normal N and the directions to the light L, to the eye V, and halfway between those, H.
///
/// Cosines are clamped to 0..1, but for N·H.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Angles<T> {
    pub n_dot_l: T,
    pub n_dot_v: T,
    pub n_dot_h: T,
    pub v_dot_h: T,
    /// 1 − (N·H)².
    pub sin_squared_h: T,
    /// The light's radius over its distance.
    pub light_size: T,
    /// Whether their ranges are more than rounding, so that a table must be read across them.
    ///
    /// A lobe's bound then holds only once it is multiplied by N·L.
    pub are_wide: bool,
}

impl<T: Real> Angles<T> {
    #[inline(always)]
    pub fn exact(&self) -> Angles<T::Exact> {
        Angles {
            n_dot_l: self.n_dot_l.value(),
            n_dot_v: self.n_dot_v.value(),
            n_dot_h: self.n_dot_h.value(),
            v_dot_h: self.v_dot_h.value(),
            sin_squared_h: self.sin_squared_h.value(),
            light_size: self.light_size.value(),
            are_wide: false,
        }
    }
}

impl ShadingModel {
    pub fn lobes(self) -> &'static [Lobe] {
        match self {
            Self::Unlit => &[],
            Self::Lambert => &[Lobe::Lambert],
            Self::Standard => &[Lobe::Diffuse, Lobe::Specular, Lobe::Multiscatter],
        }
    }

    /// The radiance that leaves with no light at all.
    pub fn given_off(self, inputs: &SurfaceInputs) -> Color {
        match self {
            Self::Unlit => inputs.color,
            Self::Lambert | Self::Standard => inputs.emission,
        }
    }
}

impl Lobe {
    /// `previous` is the reflectance of the lobe before it, and `subtexel_step` the texels by which a table lookup may be off.
    #[inline(always)]
    pub fn reflectance<T: Microfacet>(
        self,
        inputs: &LobeInputs<T>,
        angles: &Angles<T>,
        previous: Rgb<T>,
        convention: &Convention,
        subtexel_step: f64,
    ) -> Rgb<T> {
        match self {
            Self::Lambert => Rgb::scaled(
                lambert(inputs.color),
                shape(convention.lambert_material, inputs.roughness, angles, convention),
            ),
            Self::Diffuse => diffuse(inputs, angles, convention),
            Self::Specular => specular(inputs, angles, convention),
            Self::Multiscatter => match convention.multiscatter {
                Multiscatter::None => Rgb::constant(Color::ZERO, angles.n_dot_l),
                // Turquin 2019, equation 16.
                Multiscatter::Gain => {
                    let albedo = match angles.are_wide {
                        true => T::albedo_across(inputs.roughness, angles.n_dot_v, convention.albedo, subtexel_step),
                        false => T::albedo(inputs.roughness, angles.n_dot_v, convention.albedo, subtexel_step),
                    };
                    previous * Rgb::scaled(inputs.f0(), albedo.recip() - 1.0)
                }
                form @ (Multiscatter::ThreeWebgpu | Multiscatter::ThreeWebgl) => {
                    let cosines = [angles.n_dot_v, angles.n_dot_l];
                    match angles.are_wide {
                        true => T::scattering_across(inputs.f0(), inputs.roughness, cosines, form, subtexel_step),
                        false => T::multiple_scattering(inputs.f0(), inputs.roughness, cosines, form, subtexel_step),
                    }
                }
            },
        }
    }
}

#[inline(always)]
pub(super) fn lambert<P: Exact>(albedo: Rgb<P>) -> Rgb<P> {
    albedo * albedo.0[0].constant(FRAC_1_PI)
}

/// GGX's α.
#[inline(always)]
pub(crate) fn alpha<T: Real>(roughness: T, angles: &Angles<T>, convention: &Convention) -> T {
    let roughness = (roughness + angles.light_size).at_most(1.0);
    roughness.square().at_least(convention.alpha_floor.max(LEAST_ALPHA)) + convention.alpha_offset
}

/// A diffuse lobe over Lambert's.
#[inline(always)]
pub(super) fn shape<T: Real>(form: Diffuse, roughness: T, angles: &Angles<T>, convention: &Convention) -> T {
    match form {
        Diffuse::Lambert => angles.n_dot_l.constant(1.0),
        Diffuse::Burley => burley(roughness, angles),
        Diffuse::BurleyAlpha => burley(alpha(roughness, angles, convention), angles),
    }
}

#[inline(always)]
fn diffuse<T: Microfacet>(inputs: &LobeInputs<T>, angles: &Angles<T>, convention: &Convention) -> Rgb<T> {
    let shape = shape(convention.diffuse, inputs.roughness, angles, convention);
    let weighted = match convention.diffuse_weight {
        DiffuseWeight::None => shape,
        DiffuseWeight::F0 => shape * (1.0 - DIELECTRIC_REFLECTANCE),
        DiffuseWeight::Fresnel => {
            shape * T::grazing(angles.v_dot_h, convention.fresnel).one_minus() * (1.0 - DIELECTRIC_REFLECTANCE)
        }
    };
    Rgb::scaled(lambert(inputs.color * inputs.metalness.one_minus()), weighted)
}

/// Burley 2012, section 5.3, over Lambert's lobe: a smooth surface's rim is darker, and a rough one's brighter.
#[inline(always)]
fn burley<T: Real>(roughness: T, angles: &Angles<T>) -> T {
    let at_grazing = roughness * angles.v_dot_h.square() * 2.0 + 0.5;
    let entering = (at_grazing - 1.0) * schlick(angles.n_dot_l) + 1.0;
    let leaving = (at_grazing - 1.0) * schlick(angles.n_dot_v) + 1.0;
    entering * leaving
}

/// Cook and Torrance's F · D · V.
#[inline(always)]
fn specular<T: Microfacet>(inputs: &LobeInputs<T>, angles: &Angles<T>, convention: &Convention) -> Rgb<T> {
    let alpha_squared = alpha(inputs.roughness, angles, convention).square();
    let visibility = match angles.are_wide {
        true => T::smith_as_lit(alpha_squared, angles.n_dot_l, angles.n_dot_v, convention.visibility),
        false => T::smith(alpha_squared, angles.n_dot_l, angles.n_dot_v, convention.visibility),
    };
    surface_reflection(inputs, angles, convention, visibility)
}

/// F · D · `visibility`.
#[inline(always)]
pub(crate) fn surface_reflection<T: Microfacet>(
    inputs: &LobeInputs<T>,
    angles: &Angles<T>,
    convention: &Convention,
    visibility: T,
) -> Rgb<T> {
    let ggx = T::ggx(alpha(inputs.roughness, angles, convention).square(), angles.sin_squared_h);
    let distribution = one_sided(ggx, angles, convention);
    let grazing = T::grazing(angles.v_dot_h, convention.fresnel);
    fresnel(inputs, convention.f90, grazing) * (distribution * visibility)
}

/// A density of microfacets, less any that the convention has none of.
#[inline(always)]
pub(super) fn one_sided<T: Real>(density: T, angles: &Angles<T>, convention: &Convention) -> T {
    match convention.facing_away {
        FacingAway::Clamped | FacingAway::Absolute => density,
        FacingAway::OneSided => angles.n_dot_h.piecewise(
            0.0,
            #[inline(always)]
            || density.constant(0.0),
            #[inline(always)]
            || density,
        ),
    }
}
