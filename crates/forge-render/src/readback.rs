//! Copies colour targets and buffers to the CPU.

use half::f16;

use crate::gpu::Gpu;
use crate::{ColorDomain, ColorFormat, RenderError};

/// A large image is read in bands, since a whole one can exceed the buffer limit.
const BAND_BYTES: u32 = 16 << 20;

/// The pixels of one domain of one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readback {
    /// What the values mean.
    pub domain: ColorDomain,
    /// How the GPU stored them. Widening to f32 is exact.
    pub format: ColorFormat,
    /// The number that [`Renderer::draw`](crate::Renderer::draw) returned for the frame.
    pub frame: u64,
    /// Which of the renderer's devices drew it, counted from 1.
    pub generation: u64,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// RGBA, top row first, with no padding.
    pub pixels: Vec<[f32; 4]>,
}

pub(crate) fn read_words(gpu: &Gpu, source: &wgpu::Buffer) -> Result<Vec<u32>, RenderError> {
    let buffer = gpu.buffer("readback", source.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("readback") });
    encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, source.size());
    let decode = |bytes: &[u8]| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect();
    gpu.read_mapped(&buffer, gpu.submit(encoder.finish())?, decode)
}

pub(crate) fn read_pixels(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    format: ColorFormat,
) -> Result<Vec<[f32; 4]>, RenderError> {
    let (width, height) = (texture.width(), texture.height());
    let pixel_bytes = if format == ColorFormat::F16 { 8 } else { 16 };
    let decode = |bytes: &[u8]| match format {
        ColorFormat::F16 => bytemuck::pod_read_unaligned::<[f16; 4]>(bytes).map(f16::to_f32),
        ColorFormat::F32 => bytemuck::pod_read_unaligned(bytes),
    };
    let stride = (width * pixel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band_rows = (BAND_BYTES / stride).clamp(1, height);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = gpu.buffer("readback", u64::from(stride * band_rows), usage);

    let mut pixels = Vec::with_capacity(width as usize * height as usize);
    for y in (0..height).step_by(band_rows as usize) {
        let rows = band_rows.min(height - y);
        let mut encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("readback") });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
        );
        gpu.read_mapped(&buffer, gpu.submit(encoder.finish())?, |bytes| {
            for row in bytes.chunks_exact(stride as usize).take(rows as usize) {
                pixels.extend(row.chunks_exact(pixel_bytes as usize).take(width as usize).map(decode));
            }
        })?;
    }
    Ok(pixels)
}
