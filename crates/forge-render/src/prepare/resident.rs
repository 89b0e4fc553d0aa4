//! Copies on the device of things that the CPU holds, each kept for as long as its original lives.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use wgpu::{
    AddressMode, BufferUsages, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages, TextureViewDimension,
};

use super::mipmaps;
use crate::asset::{RadianceImage, Sampling, Storage, Texels, level_sizes};
use crate::gpu::{Gpu, Held};
use crate::{ColorSpace, Filter, Texture, TextureSlot, Wrap};

/// Keyed by an original's address, which the weak reference keeps from being used again, and by the form of the copy.
pub(super) struct Copies<T, Form, Copy>(RefCell<Entries<T, Form, Copy>>);

type Entries<T, Form, Copy> = HashMap<(usize, Form), (Weak<T>, Copy)>;

impl<T, Form, Copy> Default for Copies<T, Form, Copy> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T, Form: Eq + Hash, Copy: Clone> Copies<T, Form, Copy> {
    pub fn get(&self, original: &Arc<T>, form: Form, upload: impl FnOnce() -> Copy) -> Copy {
        let key = (Arc::as_ptr(original).addr(), form);
        self.0.borrow_mut().entry(key).or_insert_with(|| (Arc::downgrade(original), upload())).1.clone()
    }

    pub fn sweep(&mut self) {
        self.retired().for_each(drop);
    }

    fn retired(&mut self) -> impl Iterator<Item = Copy> {
        self.0.get_mut().extract_if(|_, (original, _)| original.strong_count() == 0).map(|(_, (_, copy))| copy)
    }
}

#[derive(Default)]
pub(crate) struct Resident {
    textures: Copies<Texels, Storage, Held>,
    /// Textures whose originals have just gone. A new one of the same shape takes over, as a video's next frame does.
    spares: RefCell<Vec<Held>>,
    images: Copies<RadianceImage, (), Held>,
    words: Copies<Vec<u32>, BufferUsages, Held>,
    samplers: RefCell<HashMap<Sampling, Held>>,
    comparison: OnceCell<Held>,
}

impl Resident {
    pub fn texture(&self, gpu: &Gpu, Texture(texels): &Texture, storage: Storage) -> Held {
        self.textures.get(texels, storage, || {
            let space = storage.color_space;
            let format =
                if space == ColorSpace::Srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            let dimension = (texels.layers == 6).then_some(TextureViewDimension::Cube);
            let mut descriptor = Gpu::describe_texture(
                "texture",
                texels.size,
                format,
                TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            );
            (descriptor.size.depth_or_array_layers, descriptor.texture_binding_view_dimension) =
                (texels.layers, dimension);
            if storage.has_mipmaps {
                descriptor.mip_level_count = level_sizes(texels.size).count() as u32;
            }
            let view = self.take_spare(&descriptor).unwrap_or_else(|| {
                let view = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
                gpu.device.create_texture(&descriptor).create_view(&view)
            });
            gpu.write_texels(view.texture(), &texels.bytes);
            if storage.has_mipmaps {
                let generated = texels.mipmaps.is_empty().then(|| mipmaps::generate(texels, space));
                let levels = generated.as_ref().unwrap_or(&texels.mipmaps);
                levels.iter().zip(1..).for_each(|(bytes, level)| gpu.write_level(view.texture(), level, bytes));
            }
            Held::Texture(view)
        })
    }

    fn take_spare(&self, wanted: &wgpu::TextureDescriptor) -> Option<wgpu::TextureView> {
        let fits = |texture: &wgpu::Texture| {
            (texture.size(), texture.format(), texture.mip_level_count())
                == (wanted.size, wanted.format, wanted.mip_level_count)
        };
        let mut spares = self.spares.borrow_mut();
        let at = spares.iter().position(|spare| spare.view().is_some_and(|view| fits(view.texture())))?;
        spares.swap_remove(at).view().cloned()
    }

    pub fn drop_spares(&self) {
        self.spares.take();
    }

    /// Its texels hold the bits of f32, as `prefilter/equirect.wgsl` reads them.
    pub fn radiance(&self, gpu: &Gpu, image: &Arc<RadianceImage>) -> Held {
        self.images.get(image, (), || {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            let descriptor = Gpu::describe_texture("radiance", image.size, TextureFormat::Rgba32Uint, usage);
            let texture = gpu.device.create_texture(&descriptor);
            gpu.write_texels(&texture, bytemuck::cast_slice(&image.texels));
            Held::Texture(texture.create_view(&Default::default()))
        })
    }

    pub fn words(&self, gpu: &Gpu, words: &Arc<Vec<u32>>, usage: BufferUsages) -> Held {
        self.words.get(words, usage, || {
            // A uniform's struct is rounded up to 16 bytes.
            let size = 4 * words.len().max(1).next_multiple_of(if usage == BufferUsages::UNIFORM { 4 } else { 1 });
            let buffer = gpu.buffer("data", size as u64, usage | BufferUsages::COPY_DST);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
            Held::Buffer(buffer)
        })
    }

    pub fn sampler(&self, gpu: &Gpu, sampling: Sampling) -> Held {
        let create = || {
            let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
                Wrap::Repeat => AddressMode::Repeat,
                Wrap::Clamp => AddressMode::ClampToEdge,
                Wrap::Mirror => AddressMode::MirrorRepeat,
            });
            let mode = |filter| if filter == Filter::Linear { FilterMode::Linear } else { FilterMode::Nearest };
            let descriptor = wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: mode(sampling.mag_filter),
                min_filter: mode(sampling.min_filter),
                mipmap_filter: match sampling.mip_filter {
                    Some(Filter::Linear) => MipmapFilterMode::Linear,
                    Some(Filter::Nearest) | None => MipmapFilterMode::Nearest,
                },
                anisotropy_clamp: sampling.anisotropy,
                ..Default::default()
            };
            Held::Sampler(gpu.device.create_sampler(&descriptor))
        };
        self.samplers.borrow_mut().entry(sampling).or_insert_with(create).clone()
    }

    /// Its texture and its sampler.
    pub(super) fn slot(&self, gpu: &Gpu, slot: &TextureSlot) -> [Held; 2] {
        [self.texture(gpu, &slot.texture, slot.storage()), self.sampler(gpu, slot.sampling())]
    }

    /// Gives the bilinear share of texels whose reversed depth is no nearer than the one given.
    pub fn comparison(&self, gpu: &Gpu) -> Held {
        let descriptor = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        };
        self.comparison.get_or_init(|| Held::Comparison(gpu.device.create_sampler(&descriptor))).clone()
    }

    pub(super) fn sweep(&mut self) {
        self.images.sweep();
        self.spares.get_mut().extend(self.textures.retired());
        self.words.sweep();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Adapter;

    #[test]
    fn a_texture_takes_over_the_memory_of_one_of_its_shape_that_has_gone() {
        let opened = pollster::block_on(Adapter::best().unwrap().open()).unwrap();
        let gpu = Gpu::new(&opened, Arc::new(std::sync::mpsc::channel().0), 1, std::time::Duration::MAX);
        let mut resident = Resident::default();
        let mut show = |width: u32| {
            resident.sweep();
            let frame = Texture::new(width, 1, vec![0; 4 * width as usize]).unwrap();
            resident.texture(&gpu, &frame, TextureSlot::new(&frame, ColorSpace::Srgb).storage())
        };
        let [first, second, wider] = [2, 2, 3].map(&mut show);
        assert!(first == second && second != wider);
    }
}
