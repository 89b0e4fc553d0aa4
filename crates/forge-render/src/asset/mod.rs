//! Meshes, materials and textures as plain data, which an error may name. What checks them is in `cook`.

mod handle;
mod material;
mod mesh;
mod schema;
mod texture;

pub(crate) use handle::Assets;
pub use handle::Handle;
pub use material::{AlphaMode, Material};
pub(crate) use material::{Base, LAMBERT, STANDARD};
pub use mesh::Mesh;
pub(crate) use mesh::Vertex;
pub(crate) use schema::{Cooked, MAX_PARAMETER_BYTES, MAX_TEXTURE_SLOTS};
pub use schema::{CookedMaterial, MaterialSchema, Parameter};
pub(crate) use texture::Texels;
pub use texture::{ColorSpace, Filter, Texture, TextureSlot, Wrap};
