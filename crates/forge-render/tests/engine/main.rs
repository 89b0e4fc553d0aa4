//! The engine through its public API, on a real adapter. With no adapter these tests fail.

#[cfg(feature = "authoring")]
mod authoring;
mod features;
mod frames;
mod materials;
mod recovery;
mod scene;
mod visibility;
