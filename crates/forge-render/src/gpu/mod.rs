//! Adapters and devices.

mod adapter;
#[cfg(target_family = "wasm")]
mod canvas;
mod counts;
mod device;
mod held;
mod open;
mod unwind;
#[cfg_attr(target_family = "wasm", path = "wait/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "wait/native.rs")]
mod wait;

pub use adapter::{Adapter, AdapterClass, AdapterInfo, Backend};
pub use counts::ResourceCounts;
pub(crate) use device::{Gpu, WaitFailure, Watch};
pub(crate) use held::Held;
pub(crate) use wait::Submission;
