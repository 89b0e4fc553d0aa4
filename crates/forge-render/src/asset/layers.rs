//! What glTF's material extensions add to the standard material.

use glam::Vec3;

use super::TextureSlot;

pub(crate) const LAYER_SLOTS: usize = 10;

/// The layers of a standard material. From the top they are the clear coat, the sheen, and then the base, whose
/// specular lobe the rest change.
///
/// Each is as in the `KHR_materials_` extension of its name, with its defaults, and so changes nothing until it is set.
/// A shader is compiled only for those that are.
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let mut layers = Layers::default();
/// layers.clearcoat.factor = 1.0;
/// layers.clearcoat.roughness = 0.1;
/// let car_paint = Material::standard(Vec3::new(0.6, 0.02, 0.02), 0.8, 0.5).with_layers(layers);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Layers {
    /// How much the dielectric reflects.
    pub specular: Specular,
    /// A varnish over everything else, emission too.
    pub clearcoat: Clearcoat,
    /// The glow of fibres, as on velvet.
    pub sheen: Sheen,
    /// Stretched highlights, as on brushed metal.
    pub anisotropy: Anisotropy,
    /// A thin film, as on a soap bubble.
    pub iridescence: Iridescence,
}

/// `KHR_materials_ior` and `KHR_materials_specular`. They leave a metal as it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Specular {
    /// The index of refraction: at least 1, or 0 for infinity. The default is 1.5.
    pub ior: f32,
    /// Scales the reflection at every angle, from 0 to the default of 1.
    pub factor: f32,
    /// Alpha multiplies `factor`.
    pub texture: Option<TextureSlot>,
    /// Scales the reflectance at normal incidence, which stops at 1. The default is white, and it may be brighter.
    pub color: Vec3,
    /// Multiplies `color`.
    pub color_texture: Option<TextureSlot>,
}

/// `KHR_materials_clearcoat`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearcoat {
    /// How much of it there is, from the default of 0 to 1.
    pub factor: f32,
    /// Red multiplies `factor`.
    pub texture: Option<TextureSlot>,
    /// Perceptual roughness, from the default of 0 to 1.
    pub roughness: f32,
    /// Green multiplies `roughness`.
    pub roughness_texture: Option<TextureSlot>,
    /// The coat's own normal map. It never follows the base's.
    pub normal_texture: Option<TextureSlot>,
    /// Multiplies the x and y of that map's normals. The default is 1.
    pub normal_scale: f32,
}

/// `KHR_materials_sheen`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sheen {
    /// Linear RGB, from the default of black to white.
    pub color: Vec3,
    /// Multiplies `color`.
    pub color_texture: Option<TextureSlot>,
    /// Perceptual roughness, from the default of 0 to 1.
    pub roughness: f32,
    /// Alpha multiplies `roughness`.
    pub roughness_texture: Option<TextureSlot>,
}

/// `KHR_materials_anisotropy`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Anisotropy {
    /// From the default of 0 to 1. Along its direction, GGX's α goes this share, squared, of the way to 1.
    pub strength: f32,
    /// Degrees from the tangent towards the bitangent.
    pub rotation_deg: f32,
    /// Red and green are a direction in tangent space, which is then turned. Blue multiplies `strength`.
    pub texture: Option<TextureSlot>,
}

/// `KHR_materials_iridescence`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iridescence {
    /// How much of it there is, from the default of 0 to 1.
    pub factor: f32,
    /// Red multiplies `factor`.
    pub texture: Option<TextureSlot>,
    /// The film's index of refraction, at least 1. The default is 1.3.
    pub ior: f32,
    /// Nanometres where the texture's green is 0, and where it is 1 or there is no texture. The default is 100 and 400.
    pub thickness: [f32; 2],
    /// Green chooses between the two.
    pub thickness_texture: Option<TextureSlot>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { ior: 1.5, factor: 1.0, texture: None, color: Vec3::ONE, color_texture: None }
    }
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            factor: 0.0,
            texture: None,
            roughness: 0.0,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
        }
    }
}

impl Default for Iridescence {
    fn default() -> Self {
        Self { factor: 0.0, texture: None, ior: 1.3, thickness: [100.0, 400.0], thickness_texture: None }
    }
}

impl Layers {
    /// Each slot with its field's path, in the order of `LayerTexels` in `layers/parameters.wgsl`.
    pub(crate) fn slots(&self) -> [(&'static str, Option<&TextureSlot>); LAYER_SLOTS] {
        let Self { specular, clearcoat, sheen, anisotropy, iridescence } = self;
        [
            ("specular.texture", specular.texture.as_ref()),
            ("specular.color_texture", specular.color_texture.as_ref()),
            ("clearcoat.texture", clearcoat.texture.as_ref()),
            ("clearcoat.roughness_texture", clearcoat.roughness_texture.as_ref()),
            ("clearcoat.normal_texture", clearcoat.normal_texture.as_ref()),
            ("sheen.color_texture", sheen.color_texture.as_ref()),
            ("sheen.roughness_texture", sheen.roughness_texture.as_ref()),
            ("anisotropy.texture", anisotropy.texture.as_ref()),
            ("iridescence.texture", iridescence.texture.as_ref()),
            ("iridescence.thickness_texture", iridescence.thickness_texture.as_ref()),
        ]
    }

    /// Those that are filled.
    pub(crate) fn slots_mut(&mut self) -> impl Iterator<Item = &mut TextureSlot> {
        let Self { specular, clearcoat, sheen, anisotropy, iridescence } = self;
        let slots: [_; LAYER_SLOTS] = [
            &mut specular.texture,
            &mut specular.color_texture,
            &mut clearcoat.texture,
            &mut clearcoat.roughness_texture,
            &mut clearcoat.normal_texture,
            &mut sheen.color_texture,
            &mut sheen.roughness_texture,
            &mut anisotropy.texture,
            &mut iridescence.texture,
            &mut iridescence.thickness_texture,
        ];
        slots.into_iter().flatten()
    }
}
