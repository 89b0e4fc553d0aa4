//! Faults that touch one medium, or only textures.

use forge_oracle::scene::{Material, Medium, Object};
use forge_case::case::{Case, Pipeline};

use super::plants::{Patch, Plant, plant, shader};

/// Where a medium is fogged: a particle path's or the sky's own module, or else the one that all meshes share.
const MEDIA: [(Medium, Option<&str>, [&str; 2]); 11] = [
    (Medium::Masked, None, ["fog-missing-in-masked", "fog-twice-in-masked"]),
    (Medium::Transparent, None, ["fog-missing-in-transparent", "fog-twice-in-transparent"]),
    (Medium::Sprite, None, ["fog-missing-in-sprite", "fog-twice-in-sprite"]),
    (Medium::Text, None, ["fog-missing-in-text", "fog-twice-in-text"]),
    (Medium::Tilemap, None, ["fog-missing-in-tilemap", "fog-twice-in-tilemap"]),
    (Medium::Skybox, Some("sky_pass"), ["fog-missing-in-skybox", "fog-twice-in-skybox"]),
    (Medium::Billboard, Some("particle_billboard"), ["fog-missing-in-billboard", "fog-twice-in-billboard"]),
    (Medium::MeshParticles, Some("particle_mesh"), ["fog-missing-in-mesh-particles", "fog-twice-in-mesh-particles"]),
    (Medium::Ribbon, Some("particle_ribbon"), ["fog-missing-in-ribbon", "fog-twice-in-ribbon"]),
    (Medium::Trail, Some("particle_trail"), ["fog-missing-in-trail", "fog-twice-in-trail"]),
    (Medium::Beam, Some("particle_beam"), ["fog-missing-in-beam", "fog-twice-in-beam"]),
];

/// Sprites, text and tilemaps are meshes to the GPU. Theirs are told apart by a last byte of this in a UV transform's
/// offset or a mask's cut-off, which moves neither by as much as its tolerance.
const MARK: u32 = 0x5a;

pub(super) fn all() -> Vec<Plant> {
    let is_textured = || Box::new(|case: &Case| !case.scene.textures.is_empty());
    // A texture unit decodes before it filters, so that is undone on the way in.
    let undecoded = |case: &mut Case| {
        let mut scene = forge_case::document::to_value(&case.scene).to_string();
        scene = scene.replace("\"colorSpace\":\"srgb\"", "\"colorSpace\":\"linear\"");
        case.scene = serde_json::from_str(&scene).expect("both are colour spaces");
    };
    let has_both_sets = |case: &Case| {
        case.scene.objects.iter().any(|object| object.mesh.as_ref().is_some_and(|mesh| mesh.uvs1.is_some()))
    };
    let mut plants = vec![
        Plant { scene: Box::new(undecoded), touches: is_textured(), ..plant("texture-srgb-as-linear") },
        Plant {
            touches: Box::new(has_both_sets),
            ..shader("uv-set-wrong", [("material", "slot.uv_set == 1u", "slot.uv_set == 0u")])
        },
    ];
    for (medium, module, ids) in MEDIA {
        plants.extend(ids.into_iter().zip([("fog-missing", 0), ("fog-twice", 2)]).map(|(id, (cause, times))| Plant {
            cause,
            patches: Box::new(move |_| fogged(module, times)),
            scene: Box::new(move |case| mark(case, medium)),
            touches: Box::new(move |case| case.scene.fog.is_some() && case.scene.media().contains(&medium)),
            // The G-buffer does not keep what kind of thing a pixel is.
            pipeline: Pipeline::Urp,
            ..plant(id)
        }));
    }
    plants
}

fn fogged(module: Option<&'static str>, times: u32) -> Vec<Patch> {
    let counted = "var fogged = color;\nfor (var turn = 0u; turn < fog_times; turn++) { fogged = mix(fogged, haze, opacity); }\nreturn fogged;";
    let (module, opening, condition) = match module {
        Some("sky_pass") => ("sky_pass", "let near_by =", "true".into()),
        Some(module) => (module, "return scene_layer(", "true".into()),
        None => (
            "forward_pass",
            "let painted =",
            format!(
                "(bitcast<u32>(material_state.cutoff) & 0xffu) == {MARK}u || (bitcast<u32>(material_state.slots[0].u.z) & 0xffu) == {MARK}u"
            ),
        ),
    };
    vec![
        ("fog", "fn fog_opacity(", "var<private> fog_times = 1u;\nfn fog_opacity(".into()),
        ("fog", "return color * (1.0 - opacity) + haze * opacity;", counted.into()),
        (module, opening, format!("if {condition} {{ fog_times = {times}u; }}\n{opening}")),
    ]
}

fn mark(case: &mut Case, medium: Medium) {
    let marked = |value: f64| f64::from(f32::from_bits((value as f32).max(1e-20).to_bits() & !0xff | MARK));
    for part in case.scene.parts().into_iter().filter(|part| part.medium == medium && part.triangles.is_none()) {
        let (mut material, Object { material: own, .. }) = (part.material, &mut case.scene.objects[part.object]);
        if let Material::Unlit { texture, alpha, .. }
        | Material::Lambert { texture, alpha, .. }
        | Material::Standard { texture, alpha, .. } = &mut material
        {
            match texture {
                Some(slot) if slot.offset[0] == 0.0 => slot.offset[0] = marked(0.0),
                _ => alpha.cutoff = marked(alpha.cutoff),
            }
        }
        *own = Some(material);
    }
}
