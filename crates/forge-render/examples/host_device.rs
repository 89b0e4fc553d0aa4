//! Draws the pillars on an application's own device, into its own texture, and again once it has replaced that device.
//!
//! `cargo run -p forge-render --example host_device`

#[allow(dead_code, reason = "only its scene is used")]
mod pillars;

use forge_render::{Adapter, FrameSettings, Owners, Renderer, wgpu};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 640, height: 360, depth_or_array_layers: 1 };

/// What the application has, with or without a renderer.
struct Host {
    shared: Adapter,
    device: wgpu::Device,
    picture: wgpu::Texture,
}

async fn open() -> Result<Host, Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Adapter::device_descriptor(&instance, &adapter)).await?;
    let picture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    Ok(Host { shared: Adapter::of_host(&instance, &adapter, &device, &queue)?, device, picture })
}

fn main() -> pillars::Outcome {
    let (host, world) = (pollster::block_on(open())?, pillars::world());
    let mut renderer = Renderer::new(&host.shared, FrameSettings::new(SIZE.width, SIZE.height))?;
    renderer.draw(&[&world], Owners::default())?;
    renderer.copy_frame_to(&host.picture)?;

    // However the host loses its device, it opens another and hands that over.
    host.device.destroy();
    let host = pollster::block_on(open())?;
    let generation = renderer.recover_on(&host.shared)?;
    renderer.copy_frame_to(&host.picture)?;
    println!("the frame is in the host's texture again, on device {generation}");
    Ok(())
}
