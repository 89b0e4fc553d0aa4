//! A lit, shadowed and fogged scene in a canvas. `page.mjs` orbits it, and asks for each frame.

#![cfg(target_family = "wasm")]

use forge_render::glam::{Quat, Vec3};
use forge_render::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

const TARGET: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const HAZE: Vec3 = Vec3::new(0.5, 0.6, 0.7);

/// The scene, and the renderer that draws it.
#[wasm_bindgen]
pub struct Viewer {
    renderer: Renderer,
    world: World,
    camera: Entity,
}

#[wasm_bindgen]
impl Viewer {
    /// On WebGPU where it is allowed and the browser has it, and otherwise on WebGL2.
    pub async fn open(canvas: HtmlCanvasElement, allows_webgpu: bool) -> Result<Viewer, JsError> {
        console_error_panic_hook::set_once();
        let backends: &[Backend] = if allows_webgpu { &[Backend::WebGpu, Backend::Gl] } else { &[Backend::Gl] };
        let adapter = Adapter::for_canvas(&canvas, backends).await?;
        let mut renderer = Renderer::new_async(&adapter, FrameSettings::new(canvas.width(), canvas.height())).await?;
        // By default a third loss within a minute is final, and the page has a button for them.
        let mut policy = RecoveryPolicy::default();
        policy.max_in_window = usize::MAX;
        renderer.set_recovery_policy(policy);
        renderer.attach_canvas().await?;

        let mut world = pillars();
        let mut camera = Camera::perspective(45.0);
        (camera.far, camera.tonemap, camera.clear_color) = (200.0, ToneCurve::AcesFilmic, HAZE.extend(1.0));
        camera.anti_aliasing = AntiAliasing::Fxaa;
        let camera = world.spawn((camera,));
        Ok(Self { renderer, world, camera })
    }

    /// Draws from so many radians round and above the scene, and says how the renderer stands.
    pub async fn draw(&mut self, azimuth: f32, elevation: f32) -> Result<String, JsError> {
        let eye = TARGET + Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-elevation) * Vec3::Z * 14.0;
        self.world.insert(self.camera, Transform::looking_at(eye, TARGET, Vec3::Y))?;
        let mut drawn = self.renderer.draw_async(&[&self.world], Owners::default()).await;
        if matches!(drawn, Err(RenderError::DeviceLost { .. })) {
            self.renderer.recover_async().await?;
            drawn = self.renderer.draw_async(&[&self.world], Owners::default()).await;
        }
        let scene = self.renderer.scene();
        let api = if scene.gpu.adapter.backend == Backend::WebGpu { "WebGPU" } else { "WebGL2" };
        Ok(format!("{api}, device {}, frame {}", scene.recovery.generation, drawn?))
    }

    /// A real loss, which the next frame finds.
    #[wasm_bindgen(js_name = loseDevice)]
    pub fn lose_device(&self) {
        self.renderer.destroy_device();
    }
}

fn pillars() -> World {
    let mut world = World::new();
    let ground = world.add_mesh(Mesh::cuboid(Vec3::new(300.0, 0.2, 300.0)));
    let earth = world.add_material(Material::lambert(Vec3::new(0.25, 0.3, 0.18)));
    world.spawn((MeshRenderer::new(ground, earth), Transform::at(Vec3::NEG_Y * 0.1)));
    let pillar = world.add_mesh(Mesh::cuboid(Vec3::new(0.8, 4.0, 0.8)));
    let stone = world.add_material(Material::standard(Vec3::new(0.7, 0.6, 0.5), 0.0, 0.4));
    for step in 0..9_u8 {
        let turn = Quat::from_rotation_y(f32::from(step) * std::f32::consts::TAU / 9.0);
        let mut place = Transform::at(turn * Vec3::new(0.0, 2.0, 4.5));
        place.rotation = turn;
        world.spawn((MeshRenderer::new(pillar.clone(), stone.clone()), place));
    }

    let mut shadow = Shadow::default();
    shadow.radius = 12.0;
    world.spawn((DirectionalLight::new(Vec3::new(1.0, 0.9, 0.8), 3.0, Vec3::new(0.7, -0.6, -0.3)), shadow));
    world.spawn((AmbientLight::new(HAZE, 0.5),));
    world.spawn((PointLight::new(Vec3::new(1.0, 0.4, 0.1), 20.0), Transform::at(TARGET)));
    let mut fog = Fog::default();
    (fog.color, fog.density, fog.height_falloff) = (HAZE, 0.04, 0.3);
    world.spawn((fog,));
    world
}
