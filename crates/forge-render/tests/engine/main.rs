//! The engine through its public API, on a real adapter. With no adapter these tests fail.

mod atmosphere;
#[cfg(feature = "authoring")]
mod authoring;
mod broad_light;
mod deformation;
mod features;
mod frames;
mod host;
mod lasting;
mod layers;
mod materials;
mod mipmaps;
mod persistent;
mod recovery;
mod scene;
mod shadows;
mod surfaces;
mod temporal;
mod video;
mod visibility;
