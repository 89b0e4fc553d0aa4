//! What a case has in it, more finely than its features say. Failures are placed by the traits that they share.

use std::collections::BTreeSet;

use forge_oracle::scene::{ColorSpace, Light, Material, Mesh, Object, Projection, TextureSlot, ToneCurve};

use super::{Case, ColorDomain};
use crate::text::word;

/// Each is a feature's name, or one of those in [`Case::traits`].
pub type Traits = BTreeSet<String>;

/// Below this roughness a highlight is a few pixels wide.
const GLOSSY: f64 = 0.25;

impl Case {
    pub fn traits(&self) -> Traits {
        let (scene, parts) = (&self.scene, self.scene.parts());
        let material = |is_it: &dyn Fn(&Material) -> bool| parts.iter().any(|part| is_it(&part.material));
        let slot = |is_it: fn(&TextureSlot) -> bool| material(&|material| material.all_slots().any(is_it));
        let object = |is_it: &dyn Fn(&Object) -> bool| parts.iter().any(|part| is_it(&scene.objects[part.object]));
        let mesh = |is_it: fn(&Mesh) -> bool| object(&|object| object.mesh.as_ref().is_some_and(is_it));
        let matrix = |is_it: fn([[f64; 4]; 3]) -> bool| parts.iter().any(|part| is_it(part.matrix()));
        let is_lit = material(&|material| !matches!(material, Material::Unlit { .. }));
        let light = |is_it: fn(&Light) -> bool| is_lit && scene.lights.iter().any(is_it);
        let finish = |is_it: fn(f64, f64) -> bool| {
            material(
                &|own| matches!(*own, Material::Standard { metalness, roughness, .. } if is_it(metalness, roughness)),
            )
        };
        let is_toned = self.color_domain != ColorDomain::LinearHdr && scene.camera.tonemap != ToneCurve::None;
        let finer = [
            ("direct-light", light(Light::is_punctual)),
            ("directional-light", light(|light| matches!(light, Light::Directional { .. }))),
            ("point-light", light(|light| matches!(light, Light::Point { .. }))),
            ("spot-light", light(|light| matches!(light, Light::Spot { .. }))),
            ("light-falloff", light(|light| matches!(light, Light::Point { .. } | Light::Spot { .. }))),
            ("light-range", light(has_range)),
            ("hemisphere-light", light(|light| matches!(light, Light::Hemisphere { .. }))),
            ("several-lights", is_lit && scene.lights.len() > 1),
            ("orthographic-camera", scene.camera.projection == Projection::Orthographic),
            ("perspective-camera", scene.camera.projection == Projection::Perspective),
            ("lambert-material", material(&|material| matches!(material, Material::Lambert { .. }))),
            ("unlit-material", material(&|material| matches!(material, Material::Unlit { .. }))),
            ("metal", finish(|metalness, _| metalness > 0.0)),
            ("dielectric", finish(|metalness, _| metalness < 1.0)),
            ("low-roughness", finish(|_, roughness| roughness < GLOSSY)),
            ("smooth-normals", is_lit && (object(&|own| own.sphere.is_some()) || mesh(|own| own.normals.is_some()))),
            ("given-tangents", mesh(|mesh| mesh.tangents.is_some())),
            ("vertex-alpha", mesh(|mesh| mesh.colors.iter().flatten().any(|color| color[3] < 1.0))),
            ("moved-objects", matrix(|rows| rows.iter().any(|row| row[3] != 0.0))),
            ("turned-objects", matrix(|[x, y, z]| [x[1], x[2], y[0], y[2], z[0], z[1]] != [0.0; 6])),
            ("mirrored-objects", matrix(is_mirroring)),
            ("uv-transform", slot(|own| (own.offset, own.rotation_deg, own.scale) != ([0.0; 2], 0.0, [1.0; 2]))),
            ("uv-rotation", slot(|slot| slot.rotation_deg != 0.0)),
            ("second-uv-set", slot(|slot| slot.uv_set == 1)),
            ("srgb-textures", slot(|slot| slot.color_space == ColorSpace::Srgb)),
            ("fog", scene.fog.is_some()),
            ("tone-curve", is_toned),
            ("exposure", is_toned && scene.camera.exposure != 1.0),
        ];
        let finer = finer.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.to_owned());
        self.needs().iter().map(word).chain(finer).collect()
    }
}

/// A trait as it follows "with" in a sentence.
pub fn phrase(name: &str) -> String {
    let words = name.replace('-', " ");
    match name {
        "display-encoded" => "sRGB encoding".into(),
        "linear-ldr" => "a linear image after the tone curve".into(),
        "double-sided" => "double-sided faces".into(),
        "srgb-textures" => "sRGB textures".into(),
        "uv-transform" | "uv-rotation" | "second-uv-set" => format!("a {}", words.replace("uv", "UV")),
        "orthographic-camera" | "environment" | "overlay" | "unlit-material" => format!("an {words}"),
        "directional-light" | "point-light" | "spot-light" | "hemisphere-light" | "perspective-camera"
        | "dielectric" | "standard-material" | "lambert-material" | "tone-curve" | "light-range" | "sky" => {
            format!("a {words}")
        }
        _ => name.strip_prefix("tone-").map_or(words, |curve| format!("the tone curve {curve}")),
    }
}

fn has_range(light: &Light) -> bool {
    matches!(light, Light::Point { range: Some(_), .. } | Light::Spot { range: Some(_), .. })
}

fn is_mirroring([x, y, z]: [[f64; 4]; 3]) -> bool {
    x[0] * (y[1] * z[2] - y[2] * z[1]) - x[1] * (y[0] * z[2] - y[2] * z[0]) + x[2] * (y[0] * z[1] - y[1] * z[0]) < 0.0
}
