//! Lobes against values worked by hand.

use approx::assert_relative_eq;
use forge_oracle::scene::{Camera, Light, Material, Object, Scene};
use forge_oracle::{Convention, Diffuse, Oracle};

#[test]
fn burleys_lobe_brightens_a_rough_surface_that_is_lit_from_behind_the_eye() {
    // N·L = N·V = 1/2 and V·H = 1, so each of the two factors is 1 + (2 · roughness − 1/2) / 32.
    let eye = [0.75_f64.sqrt(), 0.0, 0.5];
    let mut scene = Scene::new(Camera::orthographic(eye, [0.0; 3], 0.01));
    scene.objects.push(Object::quad(
        [0.0; 3],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        Material::standard([1.0; 3], 0.0, 0.75),
    ));
    scene.lights.push(Light::directional(eye.map(|axis| -axis), 1.0));
    for (diffuse, factor) in [(Diffuse::Lambert, 1.0), (Diffuse::Burley, 1.03125), (Diffuse::BurleyAlpha, 1.01953125)] {
        let mut convention = Convention::THREE_WEBGPU;
        convention.diffuse = diffuse;
        let found = Oracle::new(&scene, convention).unwrap().explain(32, 32).lights[0].diffuse[0];
        assert_relative_eq!(found * std::f64::consts::PI, factor * factor, max_relative = 1e-12);
    }
}
