//! Faults of normal maps, back faces, vertex colours and emission.

use forge_case::case::Case;
use forge_oracle::Fault;
use forge_oracle::scene::Material;

use super::record::{draws, draws_lit};
use super::{Plant, Record};

pub(super) fn has_any(case: &Case) -> bool {
    [has_normal_map, has_lit_backs, has_vertex_colors, has_emission].iter().any(|has| has(case))
}

pub(super) fn records() -> Vec<Record> {
    let green_flipped = "return original(frame, normal, tangent_normal * vec3f(1.0, -1.0, 1.0));";
    let decoded = "
        let color = original(index);
        let curved = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
        return vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);";
    vec![
        Record::new(
            "normal-green-flipped",
            "green is up the image, as in glTF and OpenGL, while v runs down it; DirectX-style maps have the opposite",
        )
        .confined_to(
            has_normal_map,
            Fault::NormalGreenFlipped,
            Plant::hook("shading/normal_map", "mapped_normal", green_flipped),
        ),
        Record::new(
            "tangent-sign-ignored",
            "multiply the bitangent by the tangent's w, which is −1 where the UVs are mirrored",
        )
        .confined_to(
            has_negative_tangents,
            Fault::TangentSignIgnored,
            Plant::hook("geometry/attributes", "vertex_tangent", "return vec4f(original(index).xyz, 1.0);"),
        ),
        Record::new(
            "normal-map-missing",
            "the normal map is not applied; some engines drop it from a mesh that has no tangents",
        )
        .confined_to(
            has_normal_map,
            Fault::NormalMapMissing,
            Plant::hook("shading/normal_map", "mapped_normal", "return normal;"),
        ),
        Record::new(
            "back-face-unflipped",
            "negate the normal, tangent and bitangent of a double-sided material's back faces",
        )
        .confined_to(has_lit_backs, Fault::BackFaceUnflipped, Plant::hook("mesh", "side_of", "return 1.0;")),
        Record::new("vertex-colors-as-srgb", "vertex colours are linear already, and need no decoding").confined_to(
            has_vertex_colors,
            Fault::VertexColorsAsSrgb,
            Plant::hook("geometry/attributes", "vertex_color", decoded),
        ),
        Record::new(
            "emission-missing",
            "add the emissive factor times its texture; a G-buffer may have no room for it",
        )
        .confined_to(
            has_emission,
            Fault::EmissionMissing,
            Plant::hook("surface", "emitted", "return vec3f(0.0);"),
        ),
    ]
}

fn maps_normals(material: &Material) -> bool {
    matches!(material, Material::Standard { normal_texture: Some(_), .. })
}

fn has_normal_map(case: &Case) -> bool {
    draws_lit(case, |_, material| maps_normals(material))
}

fn has_negative_tangents(case: &Case) -> bool {
    draws_lit(case, |object, material| {
        let mut tangents = object.mesh.iter().flat_map(|mesh| &mesh.tangents).flatten();
        maps_normals(material) && tangents.any(|&[.., sign]| sign < 0.0)
    })
}

fn has_lit_backs(case: &Case) -> bool {
    draws_lit(case, |_, material| material.is_double_sided())
}

fn has_vertex_colors(case: &Case) -> bool {
    draws(case, |object, _| object.mesh.as_ref().is_some_and(|mesh| mesh.colors.is_some()))
}

fn has_emission(case: &Case) -> bool {
    draws(case, |_, material| matches!(material, Material::Standard { emissive, .. } if *emissive != [0.0; 3]))
}
