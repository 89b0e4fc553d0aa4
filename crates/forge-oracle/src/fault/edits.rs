//! Faults that are a correct drawing of another scene, or by another convention.

use glam::DVec3;

use super::Fault;
use crate::convention::{DiffuseWeight, Encoding, EnvironmentEnergy};
use crate::model::Settings;
use crate::scene::{Fog, FogKind, INVERSE_SQUARE, Light};
use crate::srgb;

pub(super) fn apply(fault: Fault, Settings { lights, fog, camera, convention, .. }: &mut Settings) {
    let mut edit_fog = |edit: fn(&mut Fog)| fog.iter_mut().for_each(edit);
    match fault {
        Fault::LightGain(gain) => lights.iter_mut().for_each(|light| dim(light, gain.into())),
        Fault::LightMissing(index) => lights.get_mut(index).into_iter().for_each(|light| dim(light, DVec3::ZERO)),
        Fault::AmbientGain(gain) => {
            let is_ambient = |light: &&mut Light| matches!(light, Light::Ambient { .. } | Light::Hemisphere { .. });
            lights.iter_mut().filter(is_ambient).for_each(|light| dim(light, DVec3::splat(gain)));
        }
        Fault::ConeAngle(factor) => reshape_cones(lights, |cone| cone.map(|angle| (angle * factor).clamp(0.0, 180.0))),
        Fault::PenumbraInverted => reshape_cones(lights, |[inner, outer]| [outer - inner, outer]),
        Fault::DirectionFlipped(aimed) => lights.iter_mut().filter(|light| aimed.includes(light)).for_each(flip),
        Fault::FogMissing => edit_fog(|fog| *fog = Fog::height(fog.color, 0.0, fog.height_falloff)),
        Fault::FogKind(kind) => fog.iter_mut().for_each(|fog| change_kind(fog, kind)),
        Fault::Decay(exponent) => lights.iter_mut().for_each(|light| *light = light.with_decay(exponent)),
        Fault::DecayIgnored => lights.iter_mut().for_each(|light| *light = light.with_decay(INVERSE_SQUARE)),
        Fault::FogHeightIgnored => edit_fog(|fog| fog.height_falloff = 0.0),
        Fault::FogMaxOpacityIgnored => edit_fog(|fog| fog.max_opacity = 1.0),
        Fault::FogColorEncoded => edit_fog(|fog| fog.color = fog.color.map(srgb::encode)),
        Fault::ToneCurve(curve) => camera.tonemap = curve,
        Fault::Exposure(gain) => camera.exposure *= gain,

        Fault::Window(window) => convention.range_window = window,
        Fault::NearClampMissing => convention.near_clamp = 1e-6,
        Fault::Cone(curve) => convention.cone = curve,
        Fault::Multiscatter(form) => convention.multiscatter = form,
        Fault::EnvironmentMultiscatterMissing => convention.environment_energy = EnvironmentEnergy::SingleBounce,
        Fault::Fresnel(form) => convention.fresnel = form,
        Fault::RoughnessFloor(floor) => {
            let floor = floor.clamp(1e-3, 1.0);
            if convention.alpha_floor > 0.0 {
                convention.alpha_floor = floor * floor;
            } else {
                convention.roughness_floor = floor;
            }
        }
        Fault::DiffuseWeight(weight) => convention.diffuse_weight = weight,
        // Its replacement for the diffuse lobe has its own weight.
        Fault::DiffuseFresnel => convention.diffuse_weight = DiffuseWeight::None,
        Fault::Gamma22 => convention.encoding = Encoding::Power22,
        Fault::Encoding(encoding) => convention.encoding = encoding,
        Fault::Convention(other) => *convention = other,
        // The rest are replacements.
        _ => {}
    }
}

fn change_kind(fog: &mut Fog, kind: FogKind) {
    let has_span = |kind| matches!(kind, FogKind::Linear | FogKind::Smoothstep);
    if has_span(kind) == has_span(fog.kind) {
        fog.kind = kind;
    }
}

fn dim(light: &mut Light, gain: DVec3) {
    let dimmed = |color: &mut [f64; 3]| *color = (DVec3::from(*color) * gain.max(DVec3::ZERO)).into();
    dimmed(light.emission_mut().0);
    if let Light::Hemisphere { ground_color, .. } = light {
        dimmed(ground_color);
    }
}

fn flip(light: &mut Light) {
    match light {
        Light::Directional { direction, .. } | Light::Spot { direction, .. } => {
            *direction = direction.map(|axis| -axis)
        }
        Light::Rect { u, v, .. } => std::mem::swap(u, v),
        Light::Point { .. } | Light::Ambient { .. } | Light::Hemisphere { .. } => {}
    }
}

fn reshape_cones(lights: &mut [Light], reshape: impl Fn([f64; 2]) -> [f64; 2]) {
    for light in lights {
        if let Light::Spot { inner_cone_deg, outer_cone_deg, .. } = light {
            [*inner_cone_deg, *outer_cone_deg] = reshape([*inner_cone_deg, *outer_cone_deg]);
        }
    }
}
