//! Each material as a list of lobes, in 1/sr, and an indirect term.

use std::f64::consts::FRAC_1_PI;

use super::bounds::Microfacet;
use super::microfacet::{f0, fresnel, schlick};
use crate::convention::{Convention, Diffuse, Multiscatter};
use crate::number::{Color, Real, Rgb};
use crate::surface::{ShadingModel, SurfaceInputs};

/// One way in which a surface reflects a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lobe {
    /// The whole of a Lambert material, under every convention.
    Lambert,
    /// What a standard material's dielectric scatters from beneath its surface.
    Diffuse,
    /// One bounce off the microfacets.
    Specular,
    /// The further bounces among them.
    Multiscatter,
}

/// The angles between the normal N and the directions to the light L, to the eye V, and halfway between those, H.
///
/// Cosines are clamped to 0..1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Angles<T> {
    pub n_dot_l: T,
    pub n_dot_v: T,
    pub v_dot_h: T,
    /// 1 − (N·H)².
    pub sin_squared_h: T,
}

impl ShadingModel {
    pub fn lobes(self) -> &'static [Lobe] {
        match self {
            Self::Unlit => &[],
            Self::Lambert => &[Lobe::Lambert],
            Self::Standard => &[Lobe::Diffuse, Lobe::Specular, Lobe::Multiscatter],
        }
    }

    /// The radiance that leaves whatever the lights do. A scene has no ambient light, so a lit material has none.
    pub fn indirect(self, inputs: &SurfaceInputs) -> Color {
        match self {
            Self::Unlit => inputs.color,
            Self::Lambert | Self::Standard => Color::ZERO,
        }
    }
}

impl Lobe {
    /// `subtexel_step` is the texels by which a lookup in a table may be off.
    #[inline(always)]
    pub fn reflectance<T: Microfacet>(
        self,
        inputs: &SurfaceInputs<T>,
        angles: &Angles<T>,
        convention: &Convention,
        subtexel_step: f64,
    ) -> Rgb<T> {
        match self {
            Self::Lambert => Rgb::constant(lambert(inputs.color), angles.n_dot_l),
            Self::Diffuse => diffuse(inputs, angles, convention),
            Self::Specular => specular(inputs, angles, convention),
            Self::Multiscatter => match convention.multiscatter {
                Multiscatter::None => Rgb::constant(Color::ZERO, angles.n_dot_l),
                form @ (Multiscatter::ThreeWebgpu | Multiscatter::ThreeWebgl) => {
                    let cosines = [angles.n_dot_v, angles.n_dot_l];
                    T::multiple_scattering(f0(inputs), inputs.roughness, cosines, form, subtexel_step)
                }
            },
        }
    }
}

#[inline(always)]
pub(super) fn lambert(albedo: Color) -> Color {
    albedo * FRAC_1_PI
}

/// Fresnel's term does not dim it, as in three.js r184.
#[inline(always)]
fn diffuse<T: Real>(inputs: &SurfaceInputs<T>, angles: &Angles<T>, convention: &Convention) -> Rgb<T> {
    let matte = lambert(inputs.color * (1.0 - inputs.metalness));
    match convention.diffuse {
        Diffuse::Lambert => Rgb::constant(matte, angles.n_dot_l),
        Diffuse::Burley => Rgb::scaled(matte, burley(inputs.roughness, angles)),
        Diffuse::BurleyAlpha => Rgb::scaled(matte, burley(inputs.roughness.square(), angles)),
    }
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
fn specular<T: Microfacet>(inputs: &SurfaceInputs<T>, angles: &Angles<T>, convention: &Convention) -> Rgb<T> {
    let visibility = T::smith(inputs.roughness.square().square(), angles.n_dot_l, angles.n_dot_v);
    surface_reflection(inputs, angles, convention, visibility)
}

/// F · D · `visibility`.
#[inline(always)]
pub(crate) fn surface_reflection<T: Microfacet>(
    inputs: &SurfaceInputs<T>,
    angles: &Angles<T>,
    convention: &Convention,
    visibility: T,
) -> Rgb<T> {
    let distribution = T::ggx(inputs.roughness.square().square(), angles.sin_squared_h);
    fresnel(f0(inputs), T::grazing(angles.v_dot_h, convention.fresnel)) * (distribution * visibility)
}
