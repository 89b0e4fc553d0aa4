//! The engine through its public API, on a real adapter. With no adapter these tests fail.

mod atmosphere;
#[cfg(feature = "authoring")]
mod authoring;
mod features;
mod frames;
mod materials;
mod persistent;
mod recovery;
mod scene;
mod temporal;
mod visibility;
