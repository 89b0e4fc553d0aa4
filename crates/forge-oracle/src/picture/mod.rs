//! Images as files and as texels.

mod file;

pub use file::EncodedImage;
