//! Holds a task to what Bevy can draw, so that nothing in a scene is silently left out.

use bevy::math::Vec3;
use bevy::pbr::MAX_DIRECTIONAL_LIGHTS;

use crate::job::{ColorDomain, Material, Task};
use crate::material::uv_transform;
use crate::scene::{fog_falloff, tone_curve};

pub fn first_lack(task: &Task) -> Option<String> {
    let scene = &task.scene;
    let camera = &scene.camera;
    if scene.skybox.is_some() || scene.overlay.is_some() || scene.lights.iter().any(|light| light.atmosphere.is_some())
    {
        return Some("this producer draws no sky or overlay".into());
    }
    if camera.antialias.as_ref().is_some_and(|method| method != "none") || camera.bloom.is_some() {
        return Some("this producer draws no anti-aliasing or bloom".into());
    }
    if let Some(fog) = scene.fog.as_ref().filter(|fog| fog_falloff(fog).is_none()) {
        return Some(format!("Bevy has no {} fog", fog.kind.as_deref().unwrap_or("height")));
    }
    if task.color_domain != ColorDomain::LinearHdr && tone_curve(camera).is_none() {
        return Some(format!("Bevy has no formula for the {} tone curve", camera.tonemap));
    }
    if scene.lights.iter().any(|light| light.decay.is_some_and(|decay| decay != 2.0)) {
        return Some("Bevy's lights have no decay".into());
    }
    if scene.lights.iter().filter(|light| light.kind == "directional").count() > MAX_DIRECTIONAL_LIGHTS {
        return Some(format!("Bevy draws at most {MAX_DIRECTIONAL_LIGHTS} directional lights"));
    }
    if camera.kind == "perspective" && reaches_past_far(task) {
        return Some("Bevy's perspective projection has no far plane".into());
    }
    task.meshes.iter().find_map(|mesh| material_lack(&mesh.material))
}

fn reaches_past_far(task: &Task) -> bool {
    let camera = &task.scene.camera;
    let eye = Vec3::from(camera.position);
    let forward = (Vec3::from(camera.target) - eye).normalize();
    task.meshes
        .iter()
        .flat_map(|mesh| &mesh.positions)
        .any(|&point| (Vec3::from(point) - eye).dot(forward) > camera.far)
}

fn material_lack(material: &Material) -> Option<String> {
    if !["unlit", "lambert", "standard"].contains(&material.kind.as_str()) {
        return Some(format!("this producer draws no {} material", material.kind));
    }
    let (color, finish) = material.texture.as_ref().zip(material.metalness_roughness_texture.as_ref())?;
    (uv_transform(color) != uv_transform(finish)).then(|| "a Bevy material's textures share one transform".into())
}
