use std::mem::offset_of;

use super::*;
use crate::clusters::GridUniform;
use crate::pipeline::CullUniform;
use crate::pipeline::lighting::{
    LevelUniform, MapUniform, PlacementUniform, RectUniform, RectsUniform, ShadowUniform, ShadowsUniform,
    SurroundingsUniform,
};
use crate::prepare::{LayersUniform, LightUniform, MeshUniform, SlotUniform, StateUniform, ViewUniform};

fn parse(name: &str) -> naga::Module {
    // The lobes import the stubs, whose place these modules take.
    let layered = [("layers/none", "#import layers/stack"), ("layers/no_inputs", "#import layers/inputs")];
    let substitutes = if name.starts_with("layers/") { &layered[..] } else { &[] };
    analyse(&ShaderLibrary::default().compose(name, substitutes).unwrap().source)
        .unwrap_or_else(|error| panic!("{name}: {error}"))
        .0
}

fn wgsl_layout(module: &str, name: &str) -> (Vec<(String, usize)>, usize) {
    let module = parse(module);
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    (members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(), *span as usize)
}

macro_rules! rust_layout {
        ($type:ty: $($field:ident),*) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($type, $field))),*], size_of::<$type>())
        };
    }

#[test]
fn every_module_is_valid_with_only_its_own_imports() {
    ShaderLibrary::names().for_each(|name| drop(parse(name)));
}

#[test]
fn wgsl_lays_out_every_row_as_rust_does() {
    fn check<R: rows::Row>() {
        let offsets = R::FIELDS.iter().map(|field| (field.0.to_owned(), field.3)).collect();
        assert_eq!(wgsl_layout("rows", R::NAME), (offsets, size_of::<R>()));
    }
    check::<rows::TransformRow>();
    check::<rows::InstanceRow>();
    check::<rows::PrimitiveRow>();
    check::<rows::MaterialRow>();
    check::<rows::BatchRow>();
}

#[test]
fn rust_and_wgsl_agree_on_every_field_offset() {
    assert_eq!(
        wgsl_layout("view", "View"),
        rust_layout!(ViewUniform: projection, rotation, eye, is_perspective, fog_color, fog_density,
                fog_height_falloff, fog_max_opacity, local_light_count, directional_light_count, tone_curve,
                exposure, white_point, color_ceiling, middle, pitch, far, rotation_before, eye_before, frame, jitter, reactive)
    );
    assert_eq!(
        wgsl_layout("light", "Light"),
        rust_layout!(LightUniform: position, inverse_range, strength, cos_outer, direction, inverse_penumbra)
    );
    assert_eq!(
        wgsl_layout("cluster_grid", "ClusterGrid"),
        rust_layout!(GridUniform: size, capacity, near, slices_per_log, light_count, boxes)
    );
    assert_eq!(wgsl_layout("material", "MaterialState"), rust_layout!(StateUniform: cutoff, slots));
    assert_eq!(
        wgsl_layout("layers/parameters", "LayerParameters"),
        rust_layout!(LayersUniform: specular_color, specular, sheen_color, sheen_roughness, ior, clearcoat,
                clearcoat_roughness, clearcoat_normal_scale, anisotropy_turn, anisotropy, iridescence,
                iridescence_thickness, iridescence_ior, slots)
    );
    assert_eq!(wgsl_layout("material", "Slot"), rust_layout!(SlotUniform: u, uv_set, v));
    assert_eq!(
        wgsl_layout("geometry/attributes", "MeshState"),
        rust_layout!(MeshUniform: tangents, colors, joints, weights, morph_positions, morph_normals, morph_tangents,
                positions, vertex_count, target_count, pose_before, moved_at)
    );
    assert_eq!(wgsl_layout("cull_pass", "Cull"), rust_layout!(CullUniform: planes, mode));
    assert_eq!(wgsl_layout("cull_pass", "Draw").1, 4 * crate::Culling::DRAW_WORDS);
    assert_eq!(wgsl_layout("light", "Lights").1, LightUniform::BUFFER_BYTES);
}

#[test]
fn rust_and_wgsl_agree_on_what_lighting_binds() {
    assert_eq!(wgsl_layout("lighting/shadows", "ShadowMap"), rust_layout!(MapUniform: to_clip, tile));
    assert_eq!(
        wgsl_layout("lighting/shadows", "Shadow"),
        rust_layout!(ShadowUniform: light_position, kind, first_map, map_count, filter_size, bias, normal_bias)
    );
    assert_eq!(wgsl_layout("lighting/shadows", "Shadows"), rust_layout!(ShadowsUniform: of_slots, lights, maps));
    assert_eq!(wgsl_layout("lighting/placement", "Placement"), rust_layout!(PlacementUniform: to_source, gain));
    assert_eq!(
        wgsl_layout("lighting/surroundings", "Surroundings"),
        rust_layout!(SurroundingsUniform: ambient, ambient_slope, environment)
    );
    assert_eq!(wgsl_layout("prefilter/equirect", "Level"), rust_layout!(LevelUniform: size, top, alpha));
    assert_eq!(wgsl_layout("lighting/rects", "Rect"), rust_layout!(RectUniform: center, u, v, radiance));
    assert_eq!(wgsl_layout("lighting/rects", "Rects"), rust_layout!(RectsUniform: lights, count));
}

#[test]
fn only_names_at_module_scope_are_declarations() {
    let source = "// fn remark() {
        /* const outer /* nested */ var still = 1; */
        @group(1) @binding(0) var<storage, read_write> words: array<u32>;
        struct Pair { first: f32, second: f32 }
        alias Real = f32;
        override SIZE = 1; const_assert 1 < 2;
        @compute @workgroup_size(1) fn main() { var local = 1; const inner = 2; }";
    assert_eq!(Vec::from_iter(scope::declared(source)), ["words", "Pair", "Real", "SIZE", "main"]);
}

#[test]
fn a_taken_name_is_renamed_except_as_a_member() {
    let engine =
        "struct Lamp { glow: f32 } fn glow(lamp: Lamp) -> f32 { return lamp.glow; } fn lit() { glow(Lamp()); }";
    assert_eq!(
        scope::avoiding(engine, &HashSet::from(["glow", "lamp"])),
        "struct Lamp { glow: f32 } fn glow_of_engine(lamp: Lamp) -> f32 { return lamp.glow; } fn lit() { glow_of_engine(Lamp()); }"
    );
}

/// Whatever the engine declares now or later, an application may have declared it first.
#[test]
fn a_material_may_declare_every_name_that_the_engine_does() {
    const ITS_OWN_TOOLS: [&str; 4] = ["MaterialPoint", "Paint", "LAMBERT", "paint"];
    let paint = "fn paint(point: MaterialPoint) -> Paint { return Paint(point.normal, 1.0, 0.0, 1.0, LAMBERT); }";
    let library = ShaderLibrary::default();
    fn with(material: &str) -> [(&str, &str); 5] {
        [
            (MATERIAL, material),
            ("lighting/no_shadows", "#import lighting/shadows"),
            ("lighting/no_indirect", "#import lighting/indirect"),
            ("lighting/constant_environment", "#import lighting/environment"),
            ("lighting/no_rects", "#import lighting/rects"),
        ]
    }
    for pass in ["forward_pass", "gbuffer_pass", "motion_pass", "lighting/masked_caster_pass"] {
        let plain = library.compose(pass, &with(paint)).unwrap().source;
        let clashing = scope::declared(&plain).filter(|name| !ITS_OWN_TOOLS.contains(name));
        let material = clashing.fold(paint.to_owned(), |source, name| source + "const " + name + " = 0;");
        assert!(material.contains("const SurfaceInputs") && material.contains("const material_inputs"));
        analyse(&library.compose(pass, &with(&material)).unwrap().source).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_feature_may_use_every_documented_name_beside_its_own() {
    let source = "#import fog
        #import full_screen
        #import motion
        #import view
        fn transmittance() -> f32 { return view.middle.x + f32(view.is_perspective); }
        @fragment fn shade() -> @location(0) vec4f {
            let position = ray_to(view.rotation * view.eye);
            let color = vec4f(apply_fog(vec3f(transmittance()), position, false), 1.0);
            return view.projection * scene_layer(color, position, true) + payload(position, view.rotation_before * view.eye_before);
        }";
    let mut library = ShaderLibrary::default();
    library.add(&[("lobes", source)]).unwrap();
    analyse(&library.compose("lobes", &[]).unwrap().source).unwrap_or_else(|error| panic!("{error}"));
}
