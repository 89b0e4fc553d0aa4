//! Adapters and devices.

mod adapter;
mod device;

pub use adapter::{Adapter, AdapterClass, AdapterInfo, Backend};
pub(crate) use device::{Gpu, Watch};
mod held;
pub(crate) use held::Held;
