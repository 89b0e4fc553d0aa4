//! Faults that the catalogue lacks, planted in the engine's real shaders.

use forge_oracle::scene::Material;

use super::*;
use crate::producer::engine;

#[track_caller]
fn assert_caught(case: &Case, module: &'static str, hook: &'static str, wrong: &str) {
    let mut subject = engine::subject(&Default::default()).unwrap();
    let mut fails = |patches: &[_]| {
        let frame = subject.draw(case, (Pipeline::Hdrp, Format::F16), patches).unwrap();
        !Bench::new(std::slice::from_ref(case)).catches(&[(0, frame)]).is_empty()
    };
    assert!(!fails(&[]), "the correct engine failed");
    assert!(fails(&[Patch::new(module, hook, wrong)]), "{wrong} survived {}", case.case_id);
}

#[test]
fn a_one_per_cent_diffuse_gain_fails_on_a_mirror_smooth_dielectric() {
    let mut mirror = Case::bundled("point-standard-dielectric");
    let Some(Material::Standard { roughness, .. }) = &mut mirror.scene.objects[0].material else { panic!() };
    *roughness = 0.0;
    assert_caught(&mirror, "shading/lobes", "lambert", "return 1.01 * original(inputs);");
}

#[test]
fn an_unsquared_range_window_fails() {
    let unsquared = "return sqrt(original(distance_squared, inverse_range));";
    assert_caught(&Case::bundled("point-lambert-range"), "light", "range_window", unsquared);
}

#[test]
fn a_wrong_binner_fails_the_clustered_cases() {
    for (id, module, hook, wrong) in [
        ("one-light", "deferred_pass", "cluster_at", "return original(position * vec3f(1.0, -1.0, 1.0));"),
        (
            "tall-image",
            "deferred_pass",
            "cluster_index",
            "return (cell.z * grid.size.x + cell.y) * grid.size.x + cell.x;",
        ),
        (
            "orthographic",
            "deferred_pass",
            "cluster_at",
            "return original(vec3f(position.xy / -position.z, position.z));",
        ),
        (
            "overflow",
            "deferred_pass",
            "light_list",
            "var list = original(cluster); list.count *= u32(list.is_binned); return list;",
        ),
        ("one-cluster", "membership_pass", "store_list", "original(cluster, offset, count & 0xffu);"),
        ("33-lights", "membership_pass", "used_mask_words", "return 1u;"),
        ("boundaries", "membership_pass", "is_in_span", "return original(cell, span) && original(cell + 1u, span);"),
        ("near-plane", "membership_pass", "light_span", "return original(light, axis) | u32(axis == 2u);"),
    ] {
        assert_caught(&Case::bundled(&format!("clustered-{id}")), module, hook, wrong);
    }
}

#[test]
fn fog_by_view_depth_fails() {
    assert_caught(&Case::bundled("fog-uniform"), "fog", "path_length", "return -ray.z;");
}
