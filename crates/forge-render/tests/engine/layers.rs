use std::f32::consts::PI;

use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

/// A wall under a sun of π lux, which is behind the eye.
fn sunlit(material: Material) -> Scene {
    let mut scene = Scene::in_metres();
    scene.world.spawn((DirectionalLight::new(Vec3::ONE, PI, Vec3::NEG_Z),));
    scene.paint_wall(material);
    scene
}

fn layered(edit: impl FnOnce(&mut Layers)) -> Layers {
    let mut layers = Layers::default();
    edit(&mut layers);
    layers
}

fn flat_slot(rgba: [u8; 4]) -> Option<TextureSlot> {
    Some(TextureSlot::new(&Texture::new(1, 1, rgba.into()).unwrap(), ColorSpace::Linear))
}

/// Head on, a coat takes 4% of what is under it, and reflects 0.04 / (4 α²) of this sun. Here α is 1/4.
#[test]
fn a_clear_coat_dims_emission_and_adds_its_own_highlight() {
    let layers = layered(|layers| {
        layers.specular.factor = 0.0;
        layers.clearcoat.factor = 1.0;
        layers.clearcoat.roughness = 0.625;
        layers.clearcoat.roughness_texture = flat_slot([0, 204, 0, 0]);
    });
    let glowing = Material::standard(Vec3::ZERO, 0.0, 1.0).with("emissive", Vec3::X);
    sunlit(glowing.with_layers(layers)).assert_shows([0.96 + 0.16, 0.16, 0.16]);
}

#[test]
fn only_layers_that_change_something_take_the_forward_pass_of_hdrp() {
    let is_forward = |layers| {
        let mut scene = sunlit(Material::standard(Vec3::ONE, 0.0, 0.5).with_layers(layers));
        scene.configure(|settings| settings.pipeline = PipelineId::Hdrp);
        scene.draw().unwrap();
        scene.passes().contains(&"hdrp-forward".into())
    };
    assert!(!is_forward(layered(|layers| layers.clearcoat.roughness = 0.5)));
    assert!(is_forward(layered(|layers| layers.specular.ior = 2.0)));
}

#[test]
fn layers_out_of_range_or_on_another_material_are_refused() {
    let thin = Material::standard(Vec3::ONE, 0.0, 0.5).with_layers(layered(|layers| layers.specular.ior = 0.5));
    assert_eq!(sunlit(thin).red(), Err("material-parameter-invalid"));
    let matte = Material::lambert(Vec3::ONE).with_layers(layered(|layers| layers.clearcoat.factor = 1.0));
    assert_eq!(sunlit(matte).red(), Err("material-parameter-invalid"));
}

#[test]
fn ten_textures_are_drawn_or_refused_by_name_where_a_device_binds_only_sixteen() {
    let with_slots = |slot: &dyn Fn() -> Option<TextureSlot>| {
        let layers = layered(|Layers { specular, clearcoat, sheen, anisotropy, iridescence, .. }| {
            (clearcoat.factor, sheen.color, anisotropy.strength, iridescence.factor) = (0.5, Vec3::ONE, 0.5, 0.5);
            (specular.texture, specular.color_texture) = (slot(), slot());
            (clearcoat.texture, clearcoat.roughness_texture, clearcoat.normal_texture) = (slot(), slot(), slot());
            (sheen.color_texture, sheen.roughness_texture, anisotropy.texture) = (slot(), slot(), slot());
            (iridescence.texture, iridescence.thickness_texture) = (slot(), slot());
        });
        sunlit(Material::standard(Vec3::ONE, 0.0, 0.5).with_layers(layers))
    };
    let texel = [150, 130, 250, 200];
    let one = flat_slot(texel);
    let mut shared = with_slots(&|| one.clone());
    let mut apart = with_slots(&|| flat_slot(texel));
    assert_eq!(apart.red().unwrap(), shared.red().unwrap());

    // A shadow map is the seventeenth.
    for (mut scene, expected) in [(shared, None), (apart, Some("material-texture-budget-exceeded"))] {
        let adapter = Adapter::best().unwrap().limited_to_webgl2();
        scene.renderer = Renderer::new(&adapter, FrameSettings::new(SIDE, SIDE)).unwrap();
        scene.world.spawn((DirectionalLight::new(Vec3::ONE, 1.0, Vec3::NEG_Z), Shadow::default()));
        assert_eq!(scene.red().err(), expected);
    }
}
