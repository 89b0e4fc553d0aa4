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
