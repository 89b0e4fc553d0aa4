//! What not every device can do.

/// Something that not every device can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// Compute passes and storage buffers.
    Compute,
    /// Blending into the frame's colour format.
    Blending,
    /// Dispatches and draws whose counts a compute pass has written.
    Indirect,
}

/// What the device can do with the frame's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub(crate) compute: bool,
    pub(crate) blending: bool,
    pub(crate) indirect: bool,
}

impl Capabilities {
    /// Whether it has that one.
    pub fn has(self, capability: Capability) -> bool {
        match capability {
            Capability::Compute => self.compute,
            Capability::Blending => self.blending,
            Capability::Indirect => self.indirect,
        }
    }
}
