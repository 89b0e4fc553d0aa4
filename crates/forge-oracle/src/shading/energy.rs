//! How a standard material shares light from every direction between its lobes, and what occlusion does to each.

use super::microfacet::{DIELECTRIC_REFLECTANCE, DirectionalAlbedo, f0, mean_fresnel};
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

/// What leaves the surface, before occlusion.
#[derive(Clone, Copy)]
pub(super) struct Leaving {
    pub diffuse: Color,
    pub specular: Color,
}

/// The shares that are reflected in one bounce, and in more (Fdez-Agüera 2019).
fn bounces(f0: Color, albedo: DirectionalAlbedo<f64>, scatters: bool) -> [Color; 2] {
    let single = f0 * albedo.scale + albedo.bias;
    let kept = mean_fresnel(f0) * albedo.trapped();
    [single, if scatters { single * kept / (1.0 - kept) } else { Color::ZERO }]
}

pub(super) fn leaving(
    inputs: &SurfaceInputs,
    albedo: DirectionalAlbedo<f64>,
    light: Arriving,
    convention: &Convention,
) -> Leaving {
    let energy = convention.environment_energy;
    let scatters = energy != EnvironmentEnergy::SingleBounce;
    let dielectric = bounces(Color::splat(DIELECTRIC_REFLECTANCE), albedo, scatters);
    let metal = bounces(inputs.color, albedo, scatters);
    let [single, multiple] = [0, 1].map(|part| dielectric[part].lerp(metal[part], inputs.metalness));
    let weight = |form| match form {
        AmbientWeight::None => Color::ONE,
        AmbientWeight::F0 => Color::splat(1.0 - DIELECTRIC_REFLECTANCE),
        AmbientWeight::Albedo => 1.0 - dielectric[0] - dielectric[1],
    };
    let (specular, environment_weight) = match energy {
        EnvironmentEnergy::Irradiance | EnvironmentEnergy::SingleBounce => {
            (single * light.specular + multiple * light.diffuse, AmbientWeight::Albedo)
        }
        EnvironmentEnergy::Radiance => ((single + multiple) * light.specular, AmbientWeight::Albedo),
        // Turquin 2019.
        EnvironmentEnergy::Gain => {
            let gain = 1.0 + f0(inputs) * (albedo.trapped().one_minus().recip() - 1.0);
            (single * gain * light.specular, convention.ambient_weight)
        }
    };
    let received = light.ambient * weight(convention.ambient_weight) + light.diffuse * weight(environment_weight);
    Leaving { diffuse: inputs.color * (1.0 - inputs.metalness) * received, specular }
}

impl Leaving {
    /// It never falls as occlusion's value, N·V or a colour rises. N·V is not clamped.
    pub fn occluded(self, inputs: &SurfaceInputs, n_dot_v: f64, roughness: f64, form: Occlusion) -> Color {
        let open = inputs.occlusion;
        // Lagarde and de Rousiers 2014.
        let by_roughness =
            || (libm::pow(n_dot_v.saturate() + open, libm::exp2(-16.0 * roughness - 1.0)) - 1.0 + open).saturate();
        match form {
            Occlusion::Plain => (self.diffuse + self.specular) * open,
            Occlusion::Lagarde => self.diffuse * open + self.specular * by_roughness(),
            Occlusion::Squared => {
                self.diffuse * open + self.specular * ((n_dot_v + open).square() - 1.0 + open).saturate()
            }
            Occlusion::MultiBounce => {
                self.diffuse * with_bounces(open, inputs.color * (1.0 - inputs.metalness))
                    + self.specular * with_bounces(by_roughness(), f0(inputs))
            }
        }
    }
}

/// Jimenez et al. 2016's fit of the light that occluders of the same colour send back.
fn with_bounces(open: f64, albedo: Color) -> Color {
    let [a, b, c] = [(2.0404, -0.3324), (-4.7951, 0.6417), (2.7552, 0.6903)].map(|(slope, base)| albedo * slope + base);
    (((a * open + b) * open + c) * open).max(Color::splat(open))
}
