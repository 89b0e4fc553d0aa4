//! Meshes with shared, doubled and non-manifold edges, against a ray caster that knows nothing of edges.

use forge_oracle::{Convention, Oracle, Role};
use glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Few and large pixels put many edges and vertices in their boxes.
const SIDE: u32 = 6;
const TOWARD_LIGHT: DVec3 = dvec3(0.36, 0.48, 0.8);
const BACKGROUND: f64 = 2.0;

type Triangle = [DVec3; 3];

/// Close to a pixel's centre, which is at half a metre, but never on a line through one.
fn vertex() -> impl Strategy<Value = DVec3> {
    let axis = || (-2..2, prop_oneof![-0.07..0.07, -0.5..0.5]).prop_map(|(pixel, off)| f64::from(pixel) + 0.5 + off);
    (axis(), axis(), -1.0..1.0).prop_map(|(x, y, z)| dvec3(x, y, z))
}

/// So few vertices make so many triangles that most edges have three or more, and some triangles come twice.
fn soup() -> impl Strategy<Value = Vec<Triangle>> {
    let corners = [0..6_usize, 0..6, 0..6];
    (prop::collection::vec(vertex(), 6), prop::collection::vec(corners, 3..28)).prop_map(|(vertices, faces)| {
        let whole = faces.into_iter().filter(|[a, b, c]| a != b && b != c && c != a);
        whole.map(|face| face.map(|corner| vertices[corner])).collect()
    })
}

/// The grey that a ray down −Z sees. Blended triangles are laid in order, and opaque ones by depth.
fn cast(triangles: &[Triangle], x: f64, y: f64, opacity: Option<f64>) -> f64 {
    let mut grey = BACKGROUND;
    let mut nearest = f64::NEG_INFINITY;
    for &[a, b, c] in triangles {
        let point = dvec3(x, y, 0.0);
        let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (from - point).cross(to - point).z);
        if weights.iter().any(|&weight| weight <= 0.0) {
            continue;
        }
        let lit = (b - a).cross(c - a).normalize().dot(TOWARD_LIGHT).max(0.0);
        let height = (weights[0] * a.z + weights[1] * b.z + weights[2] * c.z) / weights.iter().sum::<f64>();
        match opacity {
            Some(opacity) => grey += (lit - grey) * opacity,
            None if height > nearest => (grey, nearest) = (lit, height),
            None => {}
        }
    }
    grey
}

fn oracle(triangles: &[Triangle], opacity: Option<f64>) -> Oracle {
    let alpha = opacity.map_or(json!({ "mode": "opaque" }), |opacity| json!({ "mode": "blend", "opacity": opacity }));
    let positions = Value::from_iter(triangles.as_flattened().iter().map(|corner| json!(corner.to_array())));
    let scene = json!({
        "width": SIDE, "height": SIDE, "background": ([BACKGROUND; 3]),
        "camera": { "type": "orthographic", "position": [0, 0, 5], "halfHeight": SIDE / 2 },
        "objects": [{ "mesh": { "positions": positions }, "material": { "type": "lambert", "alpha": alpha } }],
        "lights": [{ "type": "directional", "direction": (-TOWARD_LIGHT).to_array(), "intensity": std::f64::consts::PI }],
    });
    Oracle::new(&serde_json::from_value(scene).unwrap(), Convention::THREE_WEBGPU).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_central_ray_is_the_first_candidate_and_every_ray_in_the_box_is_accepted(
        triangles in soup().prop_filter("a mesh has a triangle", |triangles| !triangles.is_empty()),
        opacity in prop_oneof![Just(None), Just(Some(0.4))],
    ) {
        let oracle = oracle(&triangles, opacity);
        let mut missed = Vec::new();
        for row in 0..SIDE {
            oracle.scan(row, 0..SIDE, |column, candidates| {
                let x = f64::from(column) + 0.5 - f64::from(SIDE / 2);
                let y = f64::from(SIDE / 2) - 0.5 - f64::from(row);
                let exact = cast(&triangles, x, y, opacity);
                if (candidates[0].radiance.value()[0] - exact).abs() > 1e-9 || candidates[0].role != Role::Central {
                    missed.push((column, row, "centre", exact));
                }
                let offsets = [-0.06, -0.03, 0.0, 0.03, 0.06];
                for grey in offsets.iter().flat_map(|dx| offsets.map(|dy| cast(&triangles, x + dx, y + dy, opacity))) {
                    if !candidates.iter().any(|one| (one.radiance.low()[0]..=one.radiance.high()[0]).contains(&grey)) {
                        missed.push((column, row, "box", grey));
                    }
                }
            });
        }
        prop_assert_eq!(missed, []);
    }
}
