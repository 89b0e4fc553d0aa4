//! The frames that an engine drew for a calibration.

use std::fs;
use std::path::Path;

use forge_case::case::Case;
use forge_case::document::sha256;
use forge_case::error::{Error, Result, Status};
use forge_case::text::slug;
use forge_evidence::folder::write_atomically;
use forge_evidence::problem::Problem;
use forge_evidence::report::Manifest;
use forge_judge::calibration::{CalibrationStore, PairedCapture};
use forge_judge::capture::{Capture, Store, exr};
use forge_judge::judge::Judge;
use forge_oracle::Sampling;

use crate::producer::Producer;

pub struct Frames {
    /// From the calibration folder.
    folder: String,
    pub pairs: Vec<PairedCapture>,
    /// The case and the EXR file of each pair.
    files: Vec<(Case, Vec<u8>)>,
    /// Ways in which the engine and the oracle disagree.
    pub objections: Vec<Problem>,
}

impl Frames {
    /// Every case of `manifest` that the producer supports. `visit` is shown each capture.
    pub fn draw(
        manifest: &Manifest,
        producer: &mut dyn Producer,
        folder: String,
        mut visit: impl FnMut(&Case, &Capture),
    ) -> Result<Self> {
        let adapter = producer.adapter().clone();
        let mut frames = Self { folder, pairs: Vec::new(), files: Vec::new(), objections: Vec::new() };
        for case in manifest.cases.iter().map(|declared| &declared.case) {
            let capture = match producer.produce(case, &manifest.keys(case, &adapter)[0]) {
                Ok(produced) => produced.capture,
                Err(reason) if reason.code == "case-unsupported" => continue,
                Err(reason) => return Err(reason.ending(Status::Blocked)),
            };
            let stages = Store::behind(case.color_domain, capture.format, adapter.precision);
            let judgement = Judge::new(case).judge(manifest.convention(), &capture, &stages, Sampling::default());
            if let failed @ 1.. = judgement.figures.failed_pixels {
                let message = format!("{} draws {failed} pixels that the oracle does not accept", adapter.producer);
                let code = if adapter.producer.starts_with("three") { "three-rejected" } else { "engine-rejected" };
                frames.objections.push(Problem::new(code, &case.case_id, message));
            }
            visit(case, &capture);
            let file = exr::encode(&capture);
            let hash = sha256(&file);
            frames.pairs.push(PairedCapture {
                case_id: case.case_id.clone(),
                scene_hash: case.scene_hash(),
                producer: adapter.producer.clone(),
                driver: format!("{} ({})", adapter.adapter, adapter.driver),
                stages,
                path: format!("{}/{}-{hash:.8}.exr", frames.folder, slug(&case.case_id)),
                sha256: hash,
            });
            frames.files.push((case.clone(), file));
        }
        Ok(frames)
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.files.iter().map(|(case, _)| case)
    }

    /// Frames are named for their contents, so `write_index` is the one step that switches from `earlier` to these.
    pub fn write(
        &self,
        root: &Path,
        earlier: &[PairedCapture],
        write_index: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        for (pair, (_, contents)) in self.pairs.iter().zip(&self.files) {
            let frame = root.join(&pair.path);
            write_atomically(&frame, contents).map_err(|cause| Error::unwritable(&frame, cause))?;
        }
        write_index()?;

        let store = CalibrationStore(Some(root.into()));
        for old in earlier.iter().filter(|old| self.pairs.iter().all(|kept| kept.path != old.path)) {
            let is_among_ours = Path::new(&old.path).parent() == Some(Path::new(&self.folder));
            if is_among_ours && store.read(&old.path).is_some_and(|file| sha256(&file) == old.sha256) {
                let _ = fs::remove_file(root.join(&old.path));
            }
        }
        Ok(())
    }
}
