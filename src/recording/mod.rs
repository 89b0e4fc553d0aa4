//! Makes a calibration from what a real engine draws now, and holds a stored one to it.

mod authority;
mod frames;
mod preset;

use std::path::Path;

use forge_case::error::Result;
use forge_evidence::problem::Problem;
use forge_judge::calibration::CalibrationStore;

pub use authority::AuthorityRecording;
pub use frames::Frames;
pub use preset::PresetRecording;

pub trait Recording {
    fn frames(&self) -> &Frames;

    /// Drivers differ in their last bits, so a stored frame has drifted only if the oracle no longer accepts it.
    fn drift_of(&self, store: &CalibrationStore) -> Vec<Problem>;

    fn write(&self, folder: &Path) -> Result<()>;
}
