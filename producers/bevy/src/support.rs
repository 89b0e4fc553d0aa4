//! Holds a task to what Bevy can draw, so that nothing in a scene is silently left out.

use std::path::Path;

use bevy::math::Vec3;
use bevy::pbr::MAX_DIRECTIONAL_LIGHTS;

use crate::gltf;
use crate::job::{ColorDomain, Light, Material, Task};
use crate::material::uv_transform;
use crate::scene::{fog_falloff, tone_curve};

pub fn first_lack(task: &Task, folder: &Path) -> Option<String> {
    let scene = &task.scene;
    let camera = &scene.camera;
    if scene.skybox.is_some() || scene.overlay.is_some() || scene.lights.iter().any(|light| light.atmosphere.is_some())
    {
        return Some("this producer draws no sky or overlay".into());
    }
    let is_bare_lamp =
        |light: &Light| light.shadow.is_none() && ["directional", "point", "spot"].contains(&light.kind.as_str());
    if scene.environment.is_some() || !scene.lights.iter().all(is_bare_lamp) {
        return Some("this producer draws no shadows, ambient light, environment or area lights".into());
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
    if task.is_from_gltf() {
        return task.model().map_or(Some("glTF cannot express this scene".into()), |model| gltf::lack(model, folder));
    }
    if scene.textures.iter().any(|texture| texture.rows.is_empty()) {
        return Some("this producer decodes image files only in a model".into());
    }
    task.meshes.iter().find_map(|mesh| material_lack(&mesh.material))
}

fn reaches_past_far(task: &Task) -> bool {
    let camera = &task.scene.camera;
    let eye = Vec3::from(camera.position);
    let forward = (Vec3::from(camera.target) - eye).normalize();
    task.meshes
        .iter()
        .flat_map(|mesh| &mesh.placed.positions)
        .any(|&point| (Vec3::from(point) - eye).dot(forward) > camera.far)
}

fn material_lack(material: &Material) -> Option<String> {
    if !["unlit", "lambert", "standard"].contains(&material.kind.as_str()) {
        return Some(format!("this producer draws no {} material", material.kind));
    }
    if material.layers.is_some() {
        return Some("this producer draws no layers".into());
    }
    if material.slots().any(|slot| slot.min_filter.is_some() || slot.mip_filter.is_some() || slot.anisotropy.is_some())
    {
        return Some("Bevy makes no mipmaps".into());
    }
    if material.normal_texture.is_some() && material.normal_scale.is_some_and(|scale| scale != 1.0) {
        return Some("a Bevy material's normal map has no scale".into());
    }
    let first = uv_transform(material.slots().next()?);
    material
        .slots()
        .any(|slot| uv_transform(slot) != first)
        .then(|| "a Bevy material's textures share one transform".into())
}
