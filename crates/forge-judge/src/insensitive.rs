//! Why a case's picture would show no error, in the terms of its scene.

use forge_case::error::Reason;
use forge_oracle::scene::{Material, Projection, Scene};
use glam::DVec3;

use crate::judge::Coverage;

pub(crate) fn reason(scene: &Scene, coverage: Option<&Coverage>) -> Reason {
    let (is_empty, is_black) = coverage.map_or((false, false), |own| (own.subject_pixels == 0, own.black == 1.0));
    let has_light = !scene.lights.is_empty() || scene.environment.is_some();
    let is_lit = || scene.parts().iter().any(|part| !matches!(part.material, Material::Unlit { .. }));
    let (found, hint) = if is_empty && is_seen_from_behind(scene) {
        (
            "every surface is seen from behind, and backs are not drawn",
            "move the camera to the other side, swap a quad's u and v, reverse a mesh's winding, or make its material doubleSided",
        )
    } else if is_empty {
        ("nothing is in view", "check the camera's position, target, near and far, and that an object is visible")
    } else if is_black && !has_light && is_lit() {
        (
            "the scene has no light and its surfaces are black",
            "add a light or an environment, or make the material unlit",
        )
    } else if is_black {
        (
            "all that is in view is black",
            "check that the lights are in front of the surfaces, in range and aimed at them; a direction is the way that light \
             travels. If darkness is the point, set \"expectDark\": true",
        )
    } else {
        (
            "no pixel of this case would show a 5% error in its subject",
            "look at expected.png. If it is clipped, dim the lights or use --format f32. If it is textured metal, add \
             \"environment\": {\"color\": [1, 1, 1]} to its scene. If it has shadows, keep their biases above `reach` texels. \
             Otherwise give it more pixels",
        )
    };
    let detail = format!("{found}, so a pass would prove nothing");
    Reason::new("case-insensitive", detail, "a visible subject on which a 5% error would fail", hint)
}

fn is_seen_from_behind(scene: &Scene) -> bool {
    let (eye, target) = (DVec3::from(scene.camera.position), DVec3::from(scene.camera.target));
    let toward_eye =
        |point: DVec3| eye - if scene.camera.projection == Projection::Perspective { point } else { target };
    let parts = scene.parts();
    !parts.is_empty()
        && parts.iter().all(|part| {
            let triangles = scene.triangles(part);
            let is_back = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|at| DVec3::from(triangles.positions[at as usize]));
                (b - a).cross(c - a).dot(toward_eye(a)) < 0.0
            };
            !part.material.is_double_sided() && !triangles.indices.is_empty() && triangles.indices.iter().all(is_back)
        })
}
