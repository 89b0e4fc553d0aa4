//! Makes a calibration from what real three.js draws now, and holds a stored one to it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use forge_case::case::{self, Case, ColorDomain};
use forge_case::convention;
use forge_case::document::{self, sha256};
use forge_case::error::{Error, Result, Status};
use forge_case::text::slug;
use forge_evidence::adapter::{ProducerKind, SourceRecord};
use forge_evidence::folder::{replace_ours, write_atomically};
use forge_evidence::problem::Problem;
use forge_evidence::report::Manifest;
use forge_judge::calibration::{
    AUTHORITY_FILE, Authority, Backing, Calibration, CalibrationStore, LitSamples, PairedCapture, PixelSample,
    Standing, ToneSamples,
};
use forge_judge::capture::{Capture, Format, Store, exr};
use forge_judge::judge::{self, Judge};
use forge_oracle::{Convention, Sampling};

use crate::producer::Producer;

/// Cases with this tag have their vertices on the pixel grid, so every driver draws them to f32's own precision.
const SAMPLED_TAG: &str = "authority";

pub struct Recording {
    authority: Authority,
    /// In the order of the authority's captures.
    frames: Vec<(Case, Vec<u8>)>,
    /// Ways in which three.js and the oracle disagree.
    pub objections: Vec<Problem>,
}

impl Recording {
    /// Every scene that is to be paired, once.
    pub fn manifest(more: &[String]) -> Result<Manifest> {
        let more = if more.is_empty() { Vec::new() } else { case::select(more, Default::default())? };
        let selected =
            case::bundled()?.iter().cloned().chain(more).map(|entry| entry.case).chain(case::forgeax_scenes());
        let (mut scenes, mut ids) = (HashSet::new(), HashSet::new());
        let distinct =
            selected.filter(|case| !case.is_sequence() && scenes.insert(case.scene_hash())).map(|mut case| {
                if !ids.insert(case.case_id.clone()) {
                    case.case_id = format!("{:.150}-{:.8}", case.case_id, case.scene_hash());
                }
                case
            });
        Ok(Manifest { formats: vec![Format::F32], ..Manifest::new(ProducerKind::ThreeWebgpu, distinct, None) })
    }

    pub fn new(manifest: &Manifest, three: &mut dyn Producer) -> Result<Self> {
        let adapter = three.adapter().clone();
        let SourceRecord { revision, path, hash } = adapter.source.clone().unwrap_or_default();
        let version = adapter.producer_version.clone();
        let authority = Authority::of(version, revision, path.unwrap_or_default(), hash.unwrap_or_default());
        let mut this = Self { authority, frames: Vec::new(), objections: Vec::new() };
        for case in manifest.cases.iter().map(|declared| &declared.case) {
            let capture = match three.produce(case, &manifest.keys(case, &adapter)[0]) {
                Ok(produced) => produced.capture,
                Err(reason) if reason.code == "case-unsupported" => continue,
                Err(reason) => return Err(reason.ending(Status::Blocked)),
            };
            let stages = Store::throughout(case.color_domain, capture.format);
            let failed = Judge::new(case)
                .judge(Convention::THREE_WEBGPU, &capture, &stages, Sampling::default())
                .figures
                .failed_pixels;
            if failed > 0 {
                let message = format!("three.js draws {failed} pixels that the oracle does not accept");
                this.objections.push(Problem::new("three-rejected", &case.case_id, message));
            }
            this.sample(case, &capture);
            let file = exr::encode(&capture);
            let hash = sha256(&file);
            this.authority.captures.push(PairedCapture {
                case_id: case.case_id.clone(),
                scene_hash: case.scene_hash(),
                producer: convention::AUTHORITY.into(),
                driver: format!("{} ({})", adapter.adapter, adapter.driver),
                stages,
                path: format!("frames/{}-{hash:.8}.exr", slug(&case.case_id)),
                sha256: hash,
            });
            this.frames.push((case.clone(), file));
        }
        let objection =
            this.authority.objection().map(|objection| Problem::new("authority-not-ready", "three.js", objection));
        this.objections.extend(objection);
        Ok(this)
    }

    fn sample(&mut self, case: &Case, capture: &Capture) {
        if !case.tags.iter().any(|tag| tag == SAMPLED_TAG) {
            return;
        }
        // The shortest decimal that is this f32, rather than all the digits of its f64.
        let drawn = |x: u32, y: u32| {
            [0, 1, 2].map(|channel| {
                capture.pixels[(y * capture.width + x) as usize][channel].to_string().parse().unwrap_or(f64::MAX)
            })
        };
        let (width, height) = (capture.width, capture.height);
        let places = (0..16).map(|at| ((at % 4 * 4 + 1 + at / 4 % 2 * 2) * width / 16, (at / 4 * 2 + 1) * height / 8));
        if case.color_domain == ColorDomain::LinearHdr {
            let pixels = places.map(|(x, y)| PixelSample { x, y, expected: drawn(x, y) }).collect();
            self.authority.lit_samples.push(LitSamples { scene: case.scene.clone(), pixels });
        } else {
            let oracle = judge::oracle(case, Convention::THREE_WEBGPU);
            let colors =
                places.map(|(x, y)| [[0, 1, 2].map(|channel| oracle.radiance(x, y)[channel]), drawn(x, y)]).collect();
            self.authority.tone_samples.push(ToneSamples { camera: case.scene.camera.clone(), colors });
        }
    }

    pub fn scenes(&self) -> usize {
        self.frames.len()
    }

    /// Drivers differ in their last bits, so a stored frame has drifted only if the oracle no longer accepts it.
    pub fn drift_of(&self, store: &CalibrationStore) -> Vec<Problem> {
        let stored = Calibration::new(store.read(AUTHORITY_FILE).as_deref(), &store.name_of(AUTHORITY_FILE));
        let unbacked = |(case, _): &(Case, _)| match stored.back(
            &Judge::new(case),
            Standing { producer: "", is_bound: true },
            |pair| store.read(&pair.path),
        ) {
            Backing::Missing(reason) if reason.code.starts_with("authority") => {
                Some(Problem::new(&reason.code, AUTHORITY_FILE, reason.detail))
            }
            Backing::Missing(reason) => Some(Problem::new(&reason.code, &case.case_id, reason.detail)),
            _ => None,
        };
        let mut drift: Vec<Problem> = self.frames.iter().filter_map(unbacked).collect();
        drift.dedup();
        if stored.authority().is_some_and(|stored| stored.source != self.authority.source) {
            drift.push(Problem::new("source-changed", AUTHORITY_FILE, "it names another source than the one that ran"));
        }
        drift
    }

    /// Frames are named for their contents, so renaming the authority is the one step that switches to them.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let file = folder.join(AUTHORITY_FILE);
        let earlier = document::read::<Authority>(&file).map_or(Vec::new(), |earlier| earlier.captures);
        for (pair, (_, contents)) in self.authority.captures.iter().zip(&self.frames) {
            let frame = folder.join(&pair.path);
            write_atomically(&frame, contents).map_err(|cause| Error::unwritable(&frame, cause))?;
        }
        replace_ours(&file, &self.authority, self.authority.kind)?;

        for old in earlier.iter().filter(|old| self.authority.captures.iter().all(|kept| kept.path != old.path)) {
            let is_in_frames = Path::new(&old.path).parent() == Some(Path::new("frames"));
            if is_in_frames
                && CalibrationStore(Some(folder.into())).read(&old.path).is_some_and(|file| sha256(&file) == old.sha256)
            {
                let _ = fs::remove_file(folder.join(&old.path));
            }
        }
        Ok(())
    }
}
