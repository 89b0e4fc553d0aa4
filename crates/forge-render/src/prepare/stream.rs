//! The layout of one vertex buffer.

use wgpu::{VertexAttribute, VertexFormat};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stream {
    pub is_per_instance: bool,
    pub attributes: Vec<VertexAttribute>,
}

impl Stream {
    /// Attributes with no gaps between them.
    pub fn packed(is_per_instance: bool, formats: impl IntoIterator<Item = (u32, VertexFormat)>) -> Self {
        let mut stream = Self { is_per_instance, attributes: Vec::new() };
        for (shader_location, format) in formats {
            stream.attributes.push(VertexAttribute { format, offset: stream.stride(), shader_location });
        }
        stream
    }

    pub fn stride(&self) -> u64 {
        self.attributes.last().map_or(0, |last| last.offset + last.format.size())
    }
}
