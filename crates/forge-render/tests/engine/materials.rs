use forge_render::glam::{Vec2, Vec3};
use forge_render::*;

use crate::scene::*;

fn wgsl(fields: &str, rest: &str) -> String {
    format!(
        "struct Parameters {{ {fields} }}
        @group(2) @binding(1) var<uniform> parameters: Parameters; {rest}
        fn paint(point: MaterialPoint) -> Paint {{ return Paint(vec3f(parameters.red), 1.0, 0.0, 1.0, UNLIT); }}"
    )
}

fn schema() -> MaterialSchema {
    MaterialSchema::new().value("axis", Vec2::X).value("tint", Vec3::ONE).value_within("red", 0.25, 0.0..=1.0)
}

const FIELDS: &str = "axis: vec2f, tint: vec3f, red: f32";
const IMAGE: &str =
    "@group(2) @binding(2) var image: texture_2d<f32>; @group(2) @binding(3) var image_sampler: sampler;";

#[test]
fn a_shader_that_differs_from_its_schema_is_refused_by_the_name_of_the_field() {
    for (schema, source, name) in [
        (schema(), wgsl("axis: vec2f, red: f32, tint: vec3f", ""), "red"),
        (schema(), wgsl("axis: vec2u, tint: vec3f, red: f32", ""), "axis"),
        (schema(), wgsl("axis: vec2f, tint: vec3f, red: f32, spare: f32", ""), "spare"),
        (schema(), wgsl(FIELDS, IMAGE), "image"),
        (schema().texture("photo"), wgsl(FIELDS, IMAGE), "photo"),
    ] {
        let error = schema.cook(&source).unwrap_err();
        assert!(matches!(&error, RenderError::MaterialSchemaMismatch { field, .. } if field == name), "{error}");
    }
    assert_eq!(schema().cook("fn paint(").unwrap_err().code(), "material-shader-invalid");

    let renamed = MaterialSchema::new().value("a", Vec2::X).value("b", Vec3::ONE).value("red", 0.0);
    let [one, same, other] = [
        (schema(), wgsl(FIELDS, "")),
        (renamed, wgsl("a: vec2f, b: vec3f, red: f32", "")),
        (schema().texture("image"), wgsl(FIELDS, IMAGE)),
    ]
    .map(|(schema, source)| schema.cook(&source).unwrap());
    assert!(one.layout_identity() == same.layout_identity() && one.layout_identity() != other.layout_identity());
}

#[test]
fn a_bad_material_fails_the_frame_until_it_is_mended() {
    let (mut scene, kind) = (Scene::new(), schema().texture("image").cook(&wgsl(FIELDS, IMAGE)).unwrap());
    let slot = TextureSlot::new(&Texture::new(1, 1, vec![0; 4]).unwrap(), ColorSpace::Linear);
    let (sound, mut on_set_1) = (Material::new(&kind).with("image", slot.clone()), slot);
    on_set_1.uv_set = 1;
    let absent = scene.world.reserve_material();
    for (bad, code) in [
        (Material::new(&kind), "material-parameter-invalid"),
        (sound.clone().with("red", 2.0), "material-parameter-invalid"),
        (sound.clone().with("red", Vec2::ONE), "material-parameter-invalid"),
        (sound.clone().with("rde", 0.5), "material-parameter-invalid"),
        (sound.clone().with("image", on_set_1), "mesh-uv-set-missing"),
        (Material::inheriting(&absent), "material-parent-invalid"),
    ] {
        scene.paint_wall(bad);
        assert_eq!(scene.red(), Err(code));
        scene.paint_wall(sound.clone());
        assert_eq!(scene.red(), Ok(0.25));
    }
    assert_eq!(Texture::new(2, 2, vec![0; 4]).unwrap_err().code(), "texture-invalid");
}

#[test]
fn a_child_follows_its_parent_in_what_it_does_not_set() {
    let (mut scene, kind) = (Scene::new(), schema().cook(&wgsl(FIELDS, "")).unwrap());
    let parent = scene.world.add_material(Material::new(&kind).with("red", 0.5));
    scene.paint_wall(Material::inheriting(&parent).with("axis", Vec2::Y));
    assert_eq!(scene.red(), Ok(0.5));
    scene.world.set_material(&parent, Material::inheriting(&parent)).unwrap();
    assert_eq!(scene.red(), Err("material-parent-invalid"));
    scene.world.set_material(&parent, Material::new(&kind).with("red", 0.75)).unwrap();
    assert_eq!(scene.red(), Ok(0.75));
    scene.paint_wall(Material::inheriting(&parent).with("red", 1.0));
    assert_eq!(scene.red(), Ok(1.0));
}

#[test]
fn a_slot_takes_a_valid_override_then_its_default_and_a_missing_default_is_never_grey() {
    let mut scene = Scene::new();
    let (heard, [default, chosen]) = (scene.listen(), [(); 2].map(|()| scene.world.reserve_material()));
    let draw = |scene: &mut Scene, mesh: Mesh, overrides| {
        let mesh = scene.world.add_mesh(mesh);
        scene.world.insert(scene.wall, MeshRenderer::with_overrides(mesh, overrides)).unwrap();
        scene.red()
    };
    let mesh = Mesh::rectangle(4.0, 4.0).with_submeshes(&[(2, 1)]).unwrap();
    assert_eq!(draw(&mut scene, mesh.clone(), vec![]), Err("mesh-material-slots-missing"));
    let mesh = mesh.with_slots(vec![None, Some(default.clone())]);
    assert_eq!(draw(&mut scene, mesh.clone(), vec![]), Err("mesh-default-material-not-ready"));
    scene.world.set_material(&default, Material::unlit(Vec3::splat(0.25))).unwrap();
    assert_eq!((scene.red(), heard()), (Ok(0.25), vec![]));

    assert_eq!(draw(&mut scene, mesh.clone(), vec![None, Some(chosen.clone()), None]), Ok(0.25));
    scene.draw().unwrap();
    assert_eq!(heard(), ["mesh-renderer-material-override-overflow", "mesh-renderer-material-override-invalid"]);
    scene.world.set_material(&chosen, Material::unlit(Vec3::ONE)).unwrap();
    assert_eq!(draw(&mut scene, mesh, vec![None, Some(chosen)]), Ok(1.0));
    assert_eq!(scene.renderer.scene().draws.warnings, []);
}

#[test]
fn blending_into_f32_is_refused_where_the_device_lacks_it() {
    let (mut scene, mut settings) = (Scene::new(), FrameSettings::new(SIDE, SIDE));
    settings.format = ColorFormat::F32;
    scene.renderer = Renderer::new(&Adapter::best().unwrap().limited_to_webgl2(), settings).unwrap();
    scene.paint_wall(Material::unlit(Vec3::ONE).with("opacity", 0.25).with_alpha(AlphaMode::Blend));
    assert_eq!(scene.red(), Err("blending-unsupported"));
    scene.renderer.configure(FrameSettings::new(SIDE, SIDE)).unwrap();
    assert_eq!(scene.red(), Ok(0.25));
}

#[test]
fn two_skies_pick_no_winner() {
    let (mut scene, white) = (Scene::new(), Texture::new(1, 1, vec![255; 4]).unwrap());
    scene.world.despawn(scene.wall).unwrap();
    let [_, second] = [(); 2].map(|()| scene.world.spawn((Skybox::new([&white; 6], ColorSpace::Linear).unwrap(),)));
    assert_eq!(scene.red(), Err("environment-source-conflict"));
    scene.world.insert(second, Visibility::Hidden).unwrap();
    assert_eq!(scene.red(), Ok(1.0));
}

#[test]
fn named_inputs_and_paint_draw_as_the_built_in_material_does_on_both_pipelines() {
    let by_name = "fn material_inputs(point: MaterialPoint) -> SurfaceInputs {
        var inputs = default_inputs();
        inputs.roughness = 0.5;
        return inputs;
    }";
    let by_position = "fn lambert() -> vec3f { return vec3f(1.0); }
        fn paint(point: MaterialPoint) -> Paint { return Paint(lambert(), 1.0, 0.0, 0.5, STANDARD); }";
    let mut scene = Scene::new();
    scene.world.spawn((DirectionalLight::new(Vec3::ONE, 1.0, Vec3::NEG_Z),));
    for pipeline in [PipelineId::Urp, PipelineId::Hdrp] {
        scene.configure(|settings| settings.pipeline = pipeline);
        scene.paint_wall(Material::standard(Vec3::ONE, 0.0, 0.5));
        let built_in = scene.red().unwrap();
        assert!(built_in > 1.1 / std::f32::consts::PI, "the highlight adds to Lambert's 1/π");
        for source in [by_name, by_position] {
            scene.paint_wall(Material::new(&MaterialSchema::new().cook(source).unwrap()));
            approx::assert_relative_eq!(scene.red().unwrap(), built_in, max_relative = 2e-3);
        }
    }
}
