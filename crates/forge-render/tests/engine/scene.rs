use std::sync::mpsc;

use approx::assert_relative_eq;
use forge_render::glam::Vec3;
use forge_render::*;

pub const SIDE: u32 = 9;
pub const WALL_DISTANCE: f32 = 10.0;

/// A black wall, with the camera looking straight at it.
pub struct Scene {
    pub world: World,
    pub camera: Entity,
    pub wall: Entity,
    pub renderer: Renderer,
}

impl Scene {
    pub fn new() -> Self {
        let mut world = World::new();
        let mesh = world.add_mesh(Mesh::rectangle(4.0, 4.0));
        let material = world.add_material(Material::unlit(Vec3::ZERO));
        let wall = world.spawn((MeshRenderer::new(mesh, material), Transform::at(Vec3::NEG_Z * WALL_DISTANCE)));
        let camera = world.spawn((Camera::perspective(50.0),));
        let renderer = Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(SIDE, SIDE)).unwrap();
        Self { world, camera, wall, renderer }
    }

    /// Through an orthographic camera whose pixels are a metre wide, so that the wall covers the middle 4×4 metres.
    pub fn in_metres() -> Self {
        let mut scene = Self::new();
        scene.edit_camera(|camera| *camera = Camera::orthographic(SIDE as f32 / 2.0));
        scene
    }

    /// The middle pixel is `expected` on both pipelines and every lane, to within f16's rounding.
    #[track_caller]
    pub fn assert_shows(&mut self, expected: [f32; 3]) {
        for pipeline in [PipelineId::Urp, PipelineId::Hdrp] {
            for lane in [Lane::Cpu, Lane::Gpu, Lane::GpuOcclusion] {
                self.configure(|settings| (settings.pipeline, settings.lane) = (pipeline, lane));
                self.draw().unwrap();
                let shown = Vec3::from_slice(&self.middle());
                let tolerance = 3e-3 * Vec3::from(expected).max_element();
                assert!(
                    shown.abs_diff_eq(expected.into(), tolerance),
                    "{shown} on {pipeline:?}, {lane:?}: not {expected:?}"
                );
            }
        }
    }

    /// Red, green and blue suns along the axes, under which white Lambert shows the positive part of its normal.
    pub fn light_by_normal(&mut self) {
        for axis in Vec3::AXES {
            self.world.spawn((DirectionalLight::new(axis, std::f32::consts::PI, -axis),));
        }
    }

    pub fn shape_wall(&mut self, mesh: Mesh) {
        let mesh = self.world.add_mesh(mesh);
        self.world.update(self.wall, |renderer: &mut MeshRenderer| renderer.mesh = mesh).unwrap();
    }

    pub fn draw(&mut self) -> Result<u64, RenderError> {
        self.renderer.draw(&[&self.world], Owners::default())
    }

    pub fn middle(&mut self) -> [f32; 4] {
        self.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels[(SIDE * SIDE / 2) as usize]
    }

    #[track_caller]
    pub fn assert_shows_density(&mut self, density: f32) {
        assert_relative_eq!(self.middle()[0], 0.5 * (1.0 - (-density * WALL_DISTANCE).exp()), max_relative = 1e-3);
    }

    /// The codes that listeners hear from now on.
    pub fn listen(&mut self) -> impl Fn() -> Vec<&'static str> + use<> {
        let (sender, heard) = mpsc::channel();
        self.renderer.on_error(move |error| sender.send(error.code()).unwrap());
        move || heard.try_iter().collect()
    }

    /// The middle pixel's red in a new frame, or the code of the error.
    pub fn red(&mut self) -> Result<f32, &'static str> {
        self.draw().map(|_| self.middle()[0]).map_err(|error| error.code())
    }

    pub fn edit_camera(&mut self, edit: impl FnOnce(&mut Camera)) {
        self.world.update(self.camera, edit).unwrap();
    }

    pub fn configure(&mut self, edit: impl FnOnce(&mut FrameSettings)) {
        let mut settings = self.renderer.settings().clone();
        edit(&mut settings);
        self.renderer.configure(settings).unwrap();
    }

    /// A new frame's radiance.
    pub fn pixels(&mut self) -> Vec<[f32; 4]> {
        self.draw().unwrap();
        self.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels
    }

    pub fn passes(&self) -> Vec<String> {
        self.renderer.scene().graph.passes.into_iter().map(|pass| pass.name).collect()
    }

    /// Replaces text in a module, and returns the module as it was.
    pub fn patch(&mut self, module: &str, old: &str, new: &str) -> String {
        let sound = self.renderer.shader_source(module).unwrap().to_owned();
        assert!(sound.contains(old));
        self.renderer.replace_shader(module, sound.replace(old, new)).unwrap();
        sound
    }

    pub fn paint_wall(&mut self, material: Material) {
        let handle = self.world.get::<MeshRenderer>(self.wall).unwrap().overrides[0].clone().unwrap();
        self.world.set_material(&handle, material).unwrap();
    }
}
