//! How a standard material shares light from every direction between its lobes, and what occlusion does to each.

use glam::BVec3;

use super::microfacet::{DIELECTRIC_REFLECTANCE, DirectionalAlbedo, mean_fresnel};
use crate::convention::{AmbientWeight, Convention, EnvironmentEnergy, Occlusion};
use crate::number::{Color, Real};
use crate::surface::SurfaceInputs;

/// The radiance that arrives, as a white Lambert surface or a mirror would show it.
#[derive(Clone, Copy)]
pub(super) struct Arriving {
    pub ambient: Color,
    /// The environment's irradiance over π.
    pub diffuse: Color,
    /// Its mean under the specular lobe.
    pub specular: Color,
}

impl Arriving {
    pub fn zip(self, other: Self, pick: fn(Color, Color) -> Color) -> Self {
        Self {
            ambient: pick(self.ambient, other.ambient),
            diffuse: pick(self.diffuse, other.diffuse),
            specular: pick(self.specular, other.specular),
        }
    }
}

/// What leaves the surface, before occlusion.
#[derive(Clone, Copy)]
pub(super) struct Leaving {
    pub diffuse: Color,
    pub specular: Color,
}

/// The reflectances of a surface's dielectric and its metal.
#[derive(Clone, Copy)]
pub(super) struct Reflectivity {
    pub dielectric: Color,
    pub metal: Color,
    pub f90: f64,
    /// The F0 and the F90 by which the dielectric dims its diffuse lobe.
    pub dimming: (Color, f64),
}

impl Reflectivity {
    /// Of a material with no layers.
    pub fn plain(inputs: &SurfaceInputs) -> Self {
        let dielectric = Color::splat(DIELECTRIC_REFLECTANCE);
        Self { dielectric, metal: inputs.color, f90: 1.0, dimming: (dielectric, 1.0) }
    }
}

/// The share of one bounce that goes on to the next.
fn kept(f0: Color, albedo: DirectionalAlbedo<f64>) -> Color {
    (mean_fresnel(f0.into()) * albedo.trapped()).into()
}

/// The shares that are reflected in one bounce, and in more (Fdez-Agüera 2019).
fn bounces((f0, f90): (Color, f64), albedo: DirectionalAlbedo<f64>, scatters: bool) -> [Color; 2] {
    let single = f0 * albedo.scale + albedo.bias * f90;
    let kept = kept(f0, albedo);
    [single, if scatters { single * kept / (1.0 - kept) } else { Color::ZERO }]
}

/// The channels in which the series of bounces has no sum. Only an F0 far outside 0..1, as a film may give, does that.
pub(super) fn diverges(f0: Color, albedo: DirectionalAlbedo<f64>) -> BVec3 {
    kept(f0, albedo).cmpge(Color::ONE)
}

pub(super) fn leaving(
    inputs: &SurfaceInputs,
    Reflectivity { dielectric, metal, f90, dimming }: Reflectivity,
    albedo: DirectionalAlbedo<f64>,
    light: Arriving,
    convention: &Convention,
) -> Leaving {
    let energy = convention.environment_energy;
    let scatters = energy != EnvironmentEnergy::SingleBounce;
    let shares = [dielectric, metal].map(|f0| bounces((f0, f90), albedo, scatters));
    let [single, multiple] = [0, 1].map(|part| shares[0][part].lerp(shares[1][part], inputs.metalness));
    let weight = |form| match form {
        AmbientWeight::None => Color::ONE,
        AmbientWeight::F0 => 1.0 - dimming.0,
        AmbientWeight::Albedo => {
            let [single, multiple] = bounces(dimming, albedo, scatters);
            1.0 - single - multiple
        }
    };
    let (specular, environment_weight) = match energy {
        EnvironmentEnergy::Irradiance | EnvironmentEnergy::SingleBounce => {
            (single * light.specular + multiple * light.diffuse, AmbientWeight::Albedo)
        }
        EnvironmentEnergy::Radiance => ((single + multiple) * light.specular, AmbientWeight::Albedo),
        // Turquin 2019.
        EnvironmentEnergy::Gain => {
            let f0 = metal * inputs.metalness + dielectric * (1.0 - inputs.metalness);
            let gain = 1.0 + f0 * (albedo.trapped().one_minus().recip() - 1.0);
            (single * gain * light.specular, convention.ambient_weight)
        }
    };
    let received = light.ambient * weight(convention.ambient_weight) + light.diffuse * weight(environment_weight);
    Leaving { diffuse: inputs.color * (1.0 - inputs.metalness) * received, specular }
}

impl Leaving {
    /// `specular` is from [`open_to_reflection`]. It never falls as that, occlusion's value or a colour rises.
    pub fn occluded(self, inputs: &SurfaceInputs, f0: Color, specular: f64, form: Occlusion) -> Self {
        let open = inputs.occlusion;
        match form {
            Occlusion::MultiBounce => Self {
                diffuse: self.diffuse * with_bounces(open, inputs.color * (1.0 - inputs.metalness)),
                specular: self.specular * with_bounces(specular, f0),
            },
            _ => Self { diffuse: self.diffuse * open, specular: self.specular * specular },
        }
    }
}

/// The share of a specular lobe that is left where `open` of the hemisphere is. N·V is not clamped.
pub(super) fn open_to_reflection(open: f64, n_dot_v: f64, roughness: f64, form: Occlusion) -> f64 {
    match form {
        Occlusion::Plain => open,
        // The power is slow, and cannot be below 1 here.
        Occlusion::Lagarde | Occlusion::MultiBounce if open == 1.0 => open,
        // Lagarde and de Rousiers 2014.
        Occlusion::Lagarde | Occlusion::MultiBounce => {
            (libm::pow(n_dot_v.saturate() + open, libm::exp2(-16.0 * roughness - 1.0)) - 1.0 + open).saturate()
        }
        Occlusion::Squared => ((n_dot_v + open).square() - 1.0 + open).saturate(),
    }
}

/// Jimenez et al. 2016's fit of the light that occluders of the same colour send back.
fn with_bounces(open: f64, albedo: Color) -> Color {
    let [a, b, c] = [(2.0404, -0.3324), (-4.7951, 0.6417), (2.7552, 0.6903)].map(|(slope, base)| albedo * slope + base);
    (((a * open + b) * open + c) * open).max(Color::splat(open))
}
