//! The authority, from what real three.js r184 draws.

use std::collections::HashSet;
use std::path::Path;

use forge_case::case::{self, Case, ColorDomain};
use forge_case::document;
use forge_case::error::Result;
use forge_evidence::adapter::SourceRecord;
use forge_evidence::folder::replace_ours;
use forge_evidence::problem::Problem;
use forge_evidence::report::Manifest;
use forge_judge::calibration::{
    AUTHORITY_FILE, Authority, Backing, Calibration, CalibrationStore, LitSamples, PixelSample, Standing, ToneSamples,
};
use forge_judge::capture::Capture;
use forge_judge::judge::{self, Judge};
use forge_oracle::Convention;

use super::{Frames, Recording};
use crate::producer::{Producer, job};

/// Cases with this tag have their vertices on the pixel grid, so every driver draws them to f32's own precision.
const SAMPLED_TAG: &str = "authority";

pub struct AuthorityRecording {
    authority: Authority,
    frames: Frames,
}

impl AuthorityRecording {
    /// Every scene that is to be paired, once.
    pub fn cases(more: &[String]) -> Result<Vec<Case>> {
        let more = if more.is_empty() { Vec::new() } else { case::select(more, Default::default())? };
        let paired = case::bundled()?.iter().filter(|entry| entry.case.paired).cloned();
        let selected = paired.chain(more).map(|entry| entry.case).chain(case::forgeax_scenes());
        let (mut scenes, mut ids) = (HashSet::new(), HashSet::new());
        let distinct =
            selected.filter(|case| job::is_drawn(case) && scenes.insert(case.scene_hash())).map(|mut case| {
                if !ids.insert(case.case_id.clone()) {
                    case.case_id = format!("{:.150}-{:.8}", case.case_id, case.scene_hash());
                }
                case
            });
        Ok(distinct.collect())
    }

    pub fn new(manifest: &Manifest, three: &mut dyn Producer) -> Result<Self> {
        let adapter = three.adapter().clone();
        let SourceRecord { revision, path, hash } = adapter.source.clone().unwrap_or_default();
        let version = adapter.producer_version.clone();
        let mut authority = Authority::of(version, revision, path.unwrap_or_default(), hash.unwrap_or_default());
        let mut frames =
            Frames::draw(manifest, three, "frames".into(), |case, capture| sample(&mut authority, case, capture))?;
        authority.captures = frames.pairs.clone();
        let objection = authority.objection();
        frames.objections.extend(objection.map(|objection| Problem::new("authority-not-ready", "three.js", objection)));
        Ok(Self { authority, frames })
    }
}

fn sample(authority: &mut Authority, case: &Case, capture: &Capture) {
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
        authority.lit_samples.push(LitSamples { scene: case.scene.clone(), pixels });
    } else {
        let oracle = judge::oracle(case, Convention::THREE_WEBGPU);
        let colors =
            places.map(|(x, y)| [[0, 1, 2].map(|channel| oracle.radiance(x, y)[channel]), drawn(x, y)]).collect();
        authority.tone_samples.push(ToneSamples { camera: case.scene.camera.clone(), colors });
    }
}

impl Recording for AuthorityRecording {
    fn frames(&self) -> &Frames {
        &self.frames
    }

    fn drift_of(&self, store: &CalibrationStore) -> Vec<Problem> {
        let stored = Calibration::new(store.read(AUTHORITY_FILE).as_deref(), &store.name_of(AUTHORITY_FILE));
        let unbacked =
            |case: &Case| match stored
                .back(&Judge::new(case), Standing { producer: "", is_bound: true }, |pair| store.read(&pair.path))
            {
                Backing::Missing(reason) if reason.code.starts_with("authority") => {
                    Some(Problem::new(&reason.code, AUTHORITY_FILE, reason.detail))
                }
                Backing::Missing(reason) => Some(Problem::new(&reason.code, &case.case_id, reason.detail)),
                _ => None,
            };
        let mut drift: Vec<Problem> = self.frames.cases().filter_map(unbacked).collect();
        drift.dedup();
        if stored.authority().is_some_and(|stored| stored.source != self.authority.source) {
            drift.push(Problem::new("source-changed", AUTHORITY_FILE, "it names another source than the one that ran"));
        }
        drift
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let file = folder.join(AUTHORITY_FILE);
        let earlier = document::read::<Authority>(&file).map_or(Vec::new(), |earlier| earlier.captures);
        self.frames.write(folder, &earlier, || replace_ours(&file, &self.authority, self.authority.kind))
    }
}
