use fearless_simd::Level;
use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::bounds::Microfacet;
use super::brdf::{Angles, Lobe};
use super::{Region, Surface, SurfacePoint};
use crate::geometry::NormalCone;
use crate::geometry::Shade;
use crate::number::{Color, Interval, Real, Rgb};
use crate::scene::MAX_SHADOWS;
use crate::scene::{Camera, Light, Medium, Scene};
use crate::surface::{LobeInputs, ShadingModel, SurfaceInputs};
use crate::{Convention, Diffuse, Oracle, SmithVisibility};

/// A range within 0..1, and a number in it.
fn range(least: f64, widest: f64) -> impl Strategy<Value = (Interval, f64)> {
    (least..1.0, 0.0..widest, 0.0..1.0).prop_map(move |(value, error, share)| {
        let range = Interval::around(value, error).at_least(least).at_most(1.0);
        (range, range.low + (range.high - range.low) * share)
    })
}

fn sum<T: Microfacet>(lobes: &[Lobe], inputs: &LobeInputs<T>, angles: &Angles<T>, convention: &Convention) -> Rgb<T> {
    let mut previous = Rgb::constant(Color::ZERO, inputs.roughness);
    let mut sum = previous;
    for lobe in lobes {
        previous = lobe.reflectance(inputs, angles, previous, convention, 1.0 / 256.0);
        sum = sum + previous;
    }
    sum
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_bound_of_each_lobe_holds_its_plain_formula(
        (are_wide, [n_dot_l, n_dot_v]) in any::<bool>().prop_flat_map(|are_wide| {
            let widest = if are_wide { 0.3 } else { 1e-5 };
            (Just(are_wide), [range(0.0, widest), range(0.0, widest)])
        }),
        [v_dot_h, sin_squared_h] in [range(0.0, 0.01), range(0.0, 0.1)],
        roughness in range(0.03, 0.2),
        metalness in 0.0..1.0,
    ) {
        let inputs = SurfaceInputs { color: Color::new(0.9, 0.5, 0.01), alpha: 1.0, metalness, roughness: roughness.1, emission: Color::ZERO, normal_texel: Color::ONE, occlusion: 1.0 };
        let n_dot_h = sin_squared_h.0.one_minus().sqrt();
        let ranges = Angles {
            n_dot_l: n_dot_l.0,
            n_dot_v: n_dot_v.0,
            n_dot_h,
            v_dot_h: v_dot_h.0,
            sin_squared_h: sin_squared_h.0,
            light_size: Interval::exact(1e-4),
are_wide,
        };
        let inside = Angles {
            n_dot_l: n_dot_l.1,
            n_dot_v: n_dot_v.1,
            n_dot_h: (1.0 - sin_squared_h.1).sqrt(),
            v_dot_h: v_dot_h.1,
            sin_squared_h: sin_squared_h.1,
            light_size: 1e-4,
are_wide,
        };
        let others = Convention { diffuse: Diffuse::Burley, visibility: SmithVisibility::Hammon, ..Convention::BEVY };
        for (name, convention) in Convention::ALL.iter().chain(&[("others", others)]) {
            // Multiple scattering may bulge between the table's knots, so its bound holds only beside the specular lobe's.
            for lobes in [&[Lobe::Diffuse][..], &[Lobe::Specular], ShadingModel::Standard.lobes()] {
                let bounds = sum(lobes, &inputs.with_roughness(roughness.0), &ranges, convention);
                for (bound, plain) in bounds.0.into_iter().zip(sum(lobes, &inputs.with_roughness(roughness.1), &inside, convention).0) {
                    let (bound, plain) = if are_wide { (bound * n_dot_l.0, plain * n_dot_l.1) } else { (bound, plain) };
let bound = bound.widened_by_share(1e-12);
                    prop_assert!((bound.low..=bound.high).contains(&plain), "{name} {lobes:?}: {plain} is outside {bound:?}");
                }
            }
        }
    }

    #[test]
    fn a_regions_bound_holds_every_point_and_normal_in_it(
        [axis, tilt, offset, lamp] in [direction(), direction(), direction(), direction()],
        angle in prop_oneof![0.0_f64..0.05, 0.0_f64..1.5],
        radius in 0.0_f64..0.05,
        roughness in range(0.06, 0.1),
        metalness in 0.0..1.0,
    ) {
        let axis = (axis + DVec3::Z).normalize();
        let normal = axis * libm::cos(angle) + tilt.reject_from(axis).normalize() * libm::sin(angle);
        let middle = DVec3::new(0.3, -0.2, -2.0);
        let mut scene = Scene::new(Camera::perspective([0.0; 3], [0.0, 0.0, -1.0], 45.0));
        scene.lights = vec![
            Light::directional([-0.2, -0.3, -1.0], 1.0),
            Light::spot((middle + lamp).into(), (tilt * 0.3 - lamp).into(), [10.0, 30.0], 2.0).with_range(1.5),
        ];
        let color = Color::new(0.9, 0.5, 0.01);
        let inputs = SurfaceInputs { color, alpha: 1.0, metalness, roughness: 0.0, emission: Color::ZERO, normal_texel: Color::ONE, occlusion: 1.0 };
        let surface = Surface {
            model: ShadingModel::Standard,
            inputs,
            medium: Medium::Opaque,
            is_additive: false,
            has_occlusion_map: false,
            position_error: 0.0,
            normal_error: 0.0,
            cone_blur: 0.0, shades: [Shade::Lit; MAX_SHADOWS], direct_share: None, indirect: Interval::exact(Color::ZERO),
        };
        let region = Region { middle, radius, normals: NormalCone { axis, angle }, roughness: roughness.0 };
        let point = SurfacePoint { position: middle + offset * radius, normal, roughness: Interval::exact(roughness.1) };
        for (name, convention) in Convention::ALL {
            let shader = Oracle::new(&scene, *convention).unwrap().model.shader;
            let bound = shader.leaving_region(&surface, &region, &[inputs]).widened(Color::splat(1e-9));
            let mut exact = [Interval::exact(Color::ZERO)];
            shader.leaving(&surface, &[point], &mut exact);
            let exact = exact[0].value;
            prop_assert!((bound.low.cmple(exact) & exact.cmple(bound.high)).all(), "{name}: {exact} is outside {bound:?}");
        }
    }
}

fn direction() -> impl Strategy<Value = DVec3> {
    [-1.0..1.0, -1.0..1.0, -1.0..1.0].prop_map(|parts| DVec3::from(parts).normalize())
}

#[test]
fn the_plainest_instructions_give_the_same_bits_as_the_widest() {
    let scene = json!({
        "width": 24,
        "height": 24,
        "camera": { "position": [0, 1, 3], "fovYDeg": 45 },
        "objects": [{ "sphere": { "center": [0, 0, 0], "radius": 1 }, "material": { "type": "standard", "roughness": 0.2 } }],
        "lights": [
            { "type": "directional", "direction": [1, -1, -0.2] },
            { "type": "spot", "position": [0, 2, 2], "direction": [0, -1, -1], "range": 2.5, "outerConeDeg": 15 },
        ],
    });
    let candidates = |instructions| {
        let mut oracle =
            Oracle::new(&serde_json::from_value(scene.clone()).unwrap(), Convention::THREE_WEBGPU).unwrap();
        oracle.model.shader.instructions = instructions;
        let mut all = Vec::new();
        (0..24).for_each(|y| oracle.scan(y, 0..24, |_, found| all.extend_from_slice(found)));
        all
    };
    let widest = candidates(Level::new());
    assert!(widest.iter().filter(|candidate| candidate.radiance.value()[0] > 0.01).count() > 100);
    assert!(widest == candidates(Level::baseline()));
}
