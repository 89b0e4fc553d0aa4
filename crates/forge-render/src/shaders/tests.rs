use std::mem::offset_of;

use super::*;
use crate::clusters::GridUniform;
use crate::pipeline::CullUniform;
use crate::prepare::{LightUniform, SlotUniform, StateUniform, ViewUniform};

fn parse(name: &str) -> naga::Module {
    analyse(&ShaderLibrary::default().compose(name, &[]).unwrap().source)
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
    assert_eq!(wgsl_layout("material", "Slot"), rust_layout!(SlotUniform: u, uv_set, v));
    assert_eq!(wgsl_layout("cull_pass", "Cull"), rust_layout!(CullUniform: planes, mode));
    assert_eq!(wgsl_layout("cull_pass", "Draw").1, 4 * crate::Culling::DRAW_WORDS);
    assert_eq!(wgsl_layout("light", "Lights").1, size_of::<LightUniform>() * LightUniform::SLOTS);
}
