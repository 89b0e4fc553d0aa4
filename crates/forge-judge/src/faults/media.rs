//! Faults that touch one medium, or only textures.

use forge_case::case::{Case, Pipeline};
use forge_oracle::Fault;
use forge_oracle::scene::{Material, Medium, Object};
use serde_json::json;

use super::{Context, Model, Patch, Plant, Record};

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

pub(super) fn textures() -> Vec<Record> {
    // A texture unit decodes before it filters, so that is undone on the way in.
    let undecoded = |case: &mut Case| {
        let mut scene = forge_case::document::to_value(&case.scene).to_string();
        scene = scene.replace("\"colorSpace\":\"srgb\"", "\"colorSpace\":\"linear\"");
        case.scene = serde_json::from_str(&scene).expect("both are colour spaces");
    };
    let has_both_sets = |case: &Case| {
        case.scene.objects.iter().any(|object| object.mesh.as_ref().is_some_and(|mesh| mesh.uvs1.is_some()))
    };
    vec![
        Record::new(
            "texture-srgb-as-linear",
            "give a colour texture an sRGB format, or decode it before it is filtered",
        )
        .drawn_as(Fault::SrgbTextureAsLinear)
        .planted(Plant::in_scene(undecoded).only(|case| !case.scene.textures.is_empty())),
        Record::new("uv-set-wrong", "each texture slot has its own UV set")
            .drawn_as(Fault::OtherUvSet)
            .planted(Plant::hook("material", "uv_of_set", "return original(1u - uv_set, point);").only(has_both_sets)),
    ]
}

pub(super) fn fog_by_medium() -> Vec<Record> {
    let mut missing = Record::new("fog-missing", "this kind of thing is drawn by a shader that does not apply fog")
        .models(|context| in_each_medium(context, 0));
    let mut twice =
        Record::new("fog-twice", "this kind of thing is fogged by its own shader, and again by a shared one")
            .models(|context| in_each_medium(context, 2));
    for (medium, module, [missing_id, twice_id]) in MEDIA {
        missing = missing.planted(plant(medium, module, 0).named(missing_id));
        twice = twice.planted(plant(medium, module, 2).named(twice_id));
    }
    vec![missing, twice]
}

/// With one medium, it is the fault of all fog.
fn in_each_medium(context: &Context, times: u8) -> Vec<Model> {
    let media = context.case.scene.media();
    let model = |&medium| Model::of(Fault::FogIn(medium, times)).form(json!({ "in": medium })).alone();
    media.iter().filter(|_| media.len() > 1).map(model).collect()
}

fn plant(medium: Medium, module: Option<&'static str>, times: u32) -> Plant {
    Plant {
        scene: Box::new(move |case| mark(case, medium)),
        // The G-buffer does not keep what kind of thing a pixel is.
        pipeline: Pipeline::Urp,
        ..Plant::hooks(fogged(module, times))
            .only(move |case| case.scene.fog.is_some() && case.scene.media().contains(&medium))
    }
}

/// Fog is applied as often as a private variable says, which a hook on the medium's own way sets to `times`.
fn fogged(module: Option<&'static str>, times: u32) -> Vec<Patch> {
    let repeated = "
        var fogged = color;
        for (var turn = 0u; turn < fog_times; turn++) {
            fogged = original(fogged, haze, opacity);
        }
        return fogged;";
    let set = format!("fog_times = {times}u;");
    let chooser = match module {
        Some("sky_pass") => Patch::new("sky_pass", "sky_radiance", format!("{set} return original(outward);")),
        Some(path) => Patch::new(path, "shade", format!("{set} return particle_layer(fragment);")),
        None => {
            let if_marked = format!(
                "let last_bytes = bitcast<vec2u>(vec2f(material_state.cutoff, material_state.slots[0].u.z)) & vec2u(0xffu);
                if any(last_bytes == vec2u({MARK}u)) {{ {set} }}
                return original(fragment, is_front);"
            );
            Patch::new("mesh", "paint_at", if_marked)
        }
    };
    vec![Patch::new("fog", "blend_haze", repeated).with_globals("var<private> fog_times = 1u;"), chooser]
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
