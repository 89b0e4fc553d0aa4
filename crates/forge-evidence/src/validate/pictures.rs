//! Checks that a result's pictures are of its capture.

use std::io::Cursor;
use std::path::Path;

use forge_judge::judge::Previews;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, RgbImage};

use crate::artifact::Artifact;
use crate::problem::Problem;
use crate::report::Artifacts;

/// Expected, observed and difference.
pub(super) fn listed(artifacts: &Artifacts, at: &str) -> Result<[Artifact; 3], Problem> {
    match [&artifacts.expected, &artifacts.observed, &artifacts.difference].map(Option::clone) {
        [Some(expected), Some(observed), Some(difference)] => Ok([expected, observed, difference]),
        _ => Err(Problem::new("artifact-missing", at, "a picture is not listed")),
    }
}

/// With no `previews`, as for an earlier judge, only the files' hashes are checked.
pub(super) fn check(root: &Path, pictures: &[Artifact; 3], previews: Option<&Previews>) -> Result<(), Problem> {
    let derived = previews.map(|previews| [&previews.expected, &previews.observed, &previews.difference]);
    for (index, artifact) in pictures.iter().enumerate() {
        let file = artifact.read(root)?;
        if derived.is_some_and(|derived| !shows(&file, derived[index])) {
            return Err(Problem::new("preview-mismatch", &artifact.path, "it is not the picture of this result"));
        }
    }
    Ok(())
}

/// Pixels are compared rather than bytes, since PNG encoders change.
fn shows(png: &[u8], image: &RgbImage) -> bool {
    let decoder = PngDecoder::new(Cursor::new(png)).ok().filter(|decoder| decoder.dimensions() == image.dimensions());
    decoder
        .and_then(|decoder| DynamicImage::from_decoder(decoder).ok())
        .is_some_and(|decoded| decoded.as_rgb8() == Some(image))
}
