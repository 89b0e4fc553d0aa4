//! Adapters and devices.

mod adapter;
mod counts;
mod device;
mod held;
mod open;
mod unwind;

pub use adapter::{Adapter, AdapterClass, AdapterInfo, Backend};
pub use counts::ResourceCounts;
pub(crate) use device::{Gpu, Watch};
pub(crate) use held::Held;
