//! An equirectangular image of radiance.

pub(crate) struct RadianceImage {
    pub size: [u32; 2],
    /// The rows from the top. The last channel is padding.
    pub texels: Vec<[f32; 4]>,
    /// A hash of those, so that an equal image is not prefiltered again.
    pub signature: u64,
}

impl PartialEq for RadianceImage {
    fn eq(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}

impl std::fmt::Debug for RadianceImage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "RadianceImage({}×{})", self.size[0], self.size[1])
    }
}
