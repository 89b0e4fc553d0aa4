//! Copies colour targets and buffers to the CPU.

use std::sync::Weak;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::gpu::{Gpu, Submission};
use crate::{ColorDomain, ColorFormat, RenderError, Tap};

/// A large image is read in bands, since a whole one can exceed the buffer limit.
const BAND_BYTES: u32 = 16 << 20;
const READABLE: wgpu::BufferUsages = wgpu::BufferUsages::MAP_READ.union(wgpu::BufferUsages::COPY_DST);

/// The pixels of one domain, or one [`Tap`], of one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readback<Of = ColorDomain> {
    /// What the values mean.
    pub domain: Of,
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

pub(crate) async fn read_words(gpu: &Gpu, source: &wgpu::Buffer) -> Result<Vec<u32>, RenderError> {
    let copy = gpu.checked(|| {
        let buffer = gpu.buffer("readback", source.size(), READABLE);
        let mut encoder = gpu.encoder("readback");
        encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, source.size());
        Ok(Band { submission: gpu.submit(encoder.finish())?, buffer })
    });
    let Band { buffer, submission } = copy.await?;
    let decode = |bytes: &[u8]| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect();
    gpu.read_mapped(&buffer, submission, decode).await
}

/// A copy that the GPU is making. Pass it to [`Renderer::finish_read_back`](crate::Renderer::finish_read_back).
#[must_use]
pub struct PendingReadback {
    /// With no pixels yet.
    image: Readback,
    /// Tells this renderer's devices from another's.
    device: Weak<()>,
    bands: Vec<Band>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Image {
    Domain(ColorDomain),
    Tap(Tap),
}

/// One image of an accepted frame.
pub(crate) struct Output {
    pub image: Image,
    pub texture: wgpu::Texture,
}

/// Rows on their way into a buffer.
struct Band {
    buffer: wgpu::Buffer,
    submission: Submission,
}

impl Output {
    /// Holds one band at a time.
    pub async fn read<Of>(&self, gpu: &Gpu, frame: u64, domain: Of) -> Result<Readback<Of>, RenderError> {
        self.describe(gpu, frame, domain).filled(gpu, self.bands(gpu)).await
    }

    pub async fn begin(&self, gpu: &Gpu, frame: u64, domain: ColorDomain) -> Result<PendingReadback, RenderError> {
        let bands = gpu.checked(|| self.bands(gpu).collect()).await?;
        Ok(PendingReadback { image: self.describe(gpu, frame, domain), device: gpu.identity(), bands })
    }

    fn format(&self) -> ColorFormat {
        if self.texture.format() == wgpu::TextureFormat::Rgba32Float { ColorFormat::F32 } else { ColorFormat::F16 }
    }

    fn describe<Of>(&self, gpu: &Gpu, frame: u64, domain: Of) -> Readback<Of> {
        let (format, size) = (self.format(), self.texture.size());
        Readback {
            domain,
            format,
            frame,
            generation: gpu.generation,
            width: size.width,
            height: size.height,
            pixels: Vec::new(),
        }
    }

    fn bands(&self, gpu: &Gpu) -> impl Iterator<Item = Result<Band, RenderError>> {
        let (width, height) = (self.texture.width(), self.texture.height());
        let stride = stride(width, self.format());
        let band_rows = (BAND_BYTES / stride).max(1);
        (0..height).step_by(band_rows as usize).map(move |y| {
            let rows = band_rows.min(height - y);
            let buffer = gpu.buffer("readback", u64::from(stride * rows), READABLE);
            let mut encoder = gpu.encoder("readback");
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..self.texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
            );
            Ok(Band { submission: gpu.submit(encoder.finish())?, buffer })
        })
    }
}

impl PendingReadback {
    pub(crate) async fn finish(self, gpu: &Gpu) -> Result<Readback, RenderError> {
        if !self.device.ptr_eq(&gpu.identity()) {
            return gpu.checked(|| Err(RenderError::ReadbackStale { generation: self.image.generation })).await;
        }
        self.image.filled(gpu, self.bands.into_iter().map(Ok)).await
    }
}

impl<Of> Readback<Of> {
    async fn filled(
        mut self,
        gpu: &Gpu,
        mut bands: impl Iterator<Item = Result<Band, RenderError>>,
    ) -> Result<Self, RenderError> {
        let (width, stride) = (self.width as usize, stride(self.width, self.format) as usize);
        self.pixels = vec![[0.0; 4]; width * self.height as usize];
        let mut rows = self.pixels.as_flattened_mut().chunks_exact_mut(4 * width);
        while rows.len() > 0 {
            let next = gpu.checked(|| bands.next().unwrap_or(Err(RenderError::ReadbackMapFailed)));
            let Band { buffer, submission } = next.await?;
            gpu.read_mapped(&buffer, submission, |bytes| {
                // wgpu aligns a mapping to 8 bytes.
                for (stored, row) in bytes.chunks_exact(stride).zip(&mut rows) {
                    match self.format {
                        ColorFormat::F16 => {
                            bytemuck::cast_slice::<_, f16>(stored)[..row.len()].convert_to_f32_slice(row)
                        }
                        ColorFormat::F32 => row.copy_from_slice(&bytemuck::cast_slice(stored)[..row.len()]),
                    }
                }
            })
            .await?;
        }
        Ok(self)
    }
}

fn stride(width: u32, format: ColorFormat) -> u32 {
    (width * if format == ColorFormat::F16 { 8 } else { 16 }).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
