//! What is alive on a device.

/// Objects that wgpu has not yet freed, its own among them.
///
/// wgpu counts them only with the Cargo feature `testing`, and never on WebGPU. Otherwise all but `devices` are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceCounts {
    /// Every device that this renderer has opened and that something still holds. The other counts are of the live one.
    pub devices: usize,
    /// Buffers.
    pub buffers: usize,
    /// Textures.
    pub textures: usize,
    /// Bind groups.
    pub bind_groups: usize,
    /// Render and compute pipelines.
    pub pipelines: usize,
}
