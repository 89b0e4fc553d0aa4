use std::sync::mpsc;

use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

/// An application with a device of its own.
struct Host {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Host {
    fn new(limits: wgpu::Limits) -> Result<Self, RenderError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Ok(Self { adapter: Adapter::of_host(&instance, &adapter, &device, &queue)?, device, queue })
    }

    fn texture(&self, side: u32, format: wgpu::TextureFormat) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// The middle texel's first three bytes, once the renderer has copied its frame.
    fn shown(&self, renderer: &mut Renderer, format: wgpu::TextureFormat) -> [u8; 3] {
        let texture = self.texture(SIDE, format);
        renderer.copy_frame_to(&texture).unwrap();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: SIDE / 2, y: SIDE / 2, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() },
            Default::default(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap()[..3].try_into().unwrap()
    }

    fn scene(&self) -> Scene {
        let mut scene = Scene::new();
        scene.renderer = Renderer::new(&self.adapter, FrameSettings::new(SIDE, SIDE)).unwrap();
        // sRGB encodes these as 255, 124 and 0.
        scene.paint_wall(Material::unlit(Vec3::new(1.0, 0.2015, 0.0)));
        scene.draw().unwrap();
        scene
    }
}

#[test]
fn a_frame_is_encoded_once_into_a_hosts_texture_of_any_format() {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm, Rgba8UnormSrgb};
    for limits in [wgpu::Limits::default(), wgpu::Limits::downlevel_webgl2_defaults()] {
        let host = Host::new(limits).unwrap();
        let mut scene = host.scene();
        let shown = [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm].map(|format| host.shown(&mut scene.renderer, format));
        assert_eq!(shown, [[255, 124, 0], [255, 124, 0], [0, 124, 255]]);
        let refusal = scene.renderer.copy_frame_to(&host.texture(4, Rgba8Unorm)).unwrap_err();
        assert_eq!(refusal.to_string(), "a frame cannot be copied to a texture that is 4×4, when the frame is 9×9");
    }
}

#[test]
fn a_host_keeps_its_callback_and_gives_the_renderer_its_next_device() {
    let (first, (sender, heard)) = (Host::new(Default::default()).unwrap(), mpsc::channel());
    first.device.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
    let mut scene = first.scene();
    first.device.destroy();
    drop(first.device.poll(wgpu::PollType::wait_indefinitely()));
    assert_eq!(heard.try_recv(), Ok(wgpu::DeviceLostReason::Destroyed));
    assert_eq!(scene.draw().unwrap_err().code(), "device-lost");
    assert_eq!(scene.renderer.recover().unwrap_err().code(), "host-device-needed");

    let second = Host::new(Default::default()).unwrap();
    assert_eq!(scene.renderer.recover_on(&second.adapter), Ok(2));
    assert_eq!(second.shown(&mut scene.renderer, wgpu::TextureFormat::Rgba8Unorm), [255, 124, 0]);
}

#[test]
fn a_renderer_that_leaves_a_hosts_device_leaves_it_working() {
    let [first, second] = [(); 2].map(|()| Host::new(Default::default()).unwrap());
    let mut moved = first.scene();
    assert_eq!(moved.renderer.recover_on(&second.adapter), Ok(2));
    drop(moved);
    for host in [first, second] {
        assert_eq!(host.shown(&mut host.scene().renderer, wgpu::TextureFormat::Rgba8Unorm), [255, 124, 0]);
    }
}

#[test]
fn a_device_whose_limits_are_too_low_is_refused_by_the_limits_name() {
    let refusal = Host::new(wgpu::Limits { max_bind_groups: 2, ..Default::default() }).err().unwrap();
    assert!(refusal.to_string().contains("max_bind_groups of 2, and 4 is needed"), "{refusal}");
}
