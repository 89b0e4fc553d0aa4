//! Reads another renderer's image, whatever its name says that it is.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use forge_case::case::{Case, ColorDomain};
use forge_case::document::read_limited;
use forge_case::error::{Reason, Result};
use forge_case::text::word;

use super::{Capture, Format, exr, npy, pfm, png};

pub const ENDINGS: [&str; 4] = ["exr", "pfm", "npy", "png"];

const EXR_MAGIC: [u8; 4] = [0x76, 0x2f, 0x31, 0x01];
/// An 8192 × 8192 RGBA image of f64 is 2 GiB.
const MAX_BYTES: u64 = 2049 << 20;

/// An EXR file of no more pixels is quick to write again, which also leaves out its metadata.
const MOST_REWRITTEN_PIXELS: usize = 512 * 512;

/// A file, as it was when it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Original {
    pub path: PathBuf,
    stamp: (u64, SystemTime),
}

impl Original {
    fn at(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { path: path.into(), stamp: (metadata.len(), metadata.modified().ok()?) })
    }

    pub fn is_unchanged(&self) -> bool {
        Self::at(&self.path).as_ref() == Some(self)
    }

    /// None unless it is an EXR file within the limit.
    fn open(path: &Path) -> Option<(Self, BufReader<File>)> {
        let original = Self::at(path).filter(|original| original.stamp.0 <= MAX_BYTES)?;
        let mut file = BufReader::new(File::open(path).ok()?);
        file.fill_buf().ok()?.starts_with(&EXR_MAGIC).then_some((original, file))
    }
}

/// `layer` names one of an EXR file's layers.
pub fn read(path: &Path, case: &Case, layer: Option<&str>) -> Result<Capture, Reason> {
    let capture = match (case.pixel_count() > MOST_REWRITTEN_PIXELS).then(|| Original::open(path)).flatten() {
        Some((original, file)) => exr::read(file, [case.scene.width, case.scene.height], layer)
            .map(|(capture, is_plain)| Capture { original: is_plain.then_some(original), ..capture }),
        None => decode(&read_limited(path, MAX_BYTES).map_err(|error| *error.reason)?, case, layer),
    };
    capture.map_err(|reason| Reason { detail: format!("{}: {}", path.display(), reason.detail), ..reason })
}

pub(super) fn decode(bytes: &[u8], case: &Case, layer: Option<&str>) -> Result<Capture, Reason> {
    let size = [case.scene.width, case.scene.height];
    let capture = match bytes {
        _ if bytes.starts_with(&EXR_MAGIC) => exr::decode(bytes, size, layer),
        [b'P', b'F' | b'f', ..] => pfm::decode(bytes, size),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy::decode(bytes, size),
        [0x89, b'P', b'N', b'G', ..] => png::decode(bytes, size),
        [] => Err(damaged("the file is empty")),
        _ => Err(unsupported(match image::guess_format(bytes) {
            Ok(format) => format!("it is a {} file", format!("{format:?}").to_uppercase()),
            Err(_) => "it is not an image of a known kind".into(),
        })),
    }?;
    if matches!(capture.format, Format::Unorm(_)) && case.color_domain != ColorDomain::DisplayEncoded {
        return Err(Reason::new(
            "capture-domain-mismatch",
            format!("it holds integer display codes, and {} is judged in {}", case.case_id, word(&case.color_domain)),
            "linear floats",
            "save EXR, PFM or NPY ahead of sRGB encoding, or give the case \"colorDomain\": \"displayEncoded\"",
        ));
    }
    Ok(capture)
}

pub(super) fn unsupported(detail: impl Display) -> Reason {
    let expected = "RGB or RGBA, as EXR, PFM, NPY or PNG";
    Reason::new("capture-encoding-unsupported", detail, expected, format!("save {expected}"))
}

pub(super) fn damaged(cause: impl Display) -> Reason {
    Reason::new(
        "capture-damaged",
        format!("it cannot be decoded: {cause}"),
        "a whole image",
        "check that it was written to its end",
    )
}

/// Called with a header's size, before anything is allocated for it.
pub(super) fn check_size(found: [u64; 2], [width, height]: [u32; 2]) -> Result<(), Reason> {
    let wanted = [width, height].map(u64::from);
    let hint = match found {
        _ if found == wanted => return Ok(()),
        _ if found == [wanted[1], wanted[0]] => "width and height are swapped",
        _ => "render at the case's size, with a device pixel ratio of 1; resizing changes the values",
    };
    let detail = format!("it is {}×{}, and the case is {width}×{height}", found[0], found[1]);
    Err(Reason::new("capture-size-mismatch", detail, format!("{width}×{height} pixels"), hint))
}
