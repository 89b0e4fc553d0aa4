//! Meshes, materials and textures as plain data, which an error may name. What checks them is in `cook`.

mod attributes;
mod handle;
mod layers;
mod material;
mod mesh;
mod radiance;
mod schema;
mod texture;

pub use attributes::MorphTarget;
pub(crate) use attributes::{Attributes, Bounds, Influences, Morph};
pub(crate) use handle::Assets;
pub use handle::Handle;
pub(crate) use layers::LAYER_SLOTS;
pub use layers::{Anisotropy, Clearcoat, Iridescence, Layers, Sheen, Specular};
pub use material::{AlphaMode, Material};
pub(crate) use material::{Base, LAMBERT, STANDARD};
pub use mesh::Mesh;
pub(crate) use mesh::Vertex;
pub(crate) use radiance::RadianceImage;
pub(crate) use schema::{Cooked, MAX_PARAMETER_BYTES, MAX_TEXTURE_SLOTS};
pub use schema::{CookedMaterial, MaterialSchema, Parameter};
pub use texture::{ColorSpace, Filter, Texture, TextureSlot, Wrap};
pub(crate) use texture::{MAX_ANISOTROPY, Sampling, Storage, Texels, level_sizes};
