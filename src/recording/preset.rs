//! The frames that tie a preset to its engine.

use std::path::Path;

use forge_case::case::{self, Features};
use forge_case::error::Result;
use forge_evidence::folder::replace_ours;
use forge_evidence::problem::Problem;
use forge_evidence::report::Manifest;
use forge_judge::calibration::{CalibrationStore, PresetCaptures};
use forge_oracle::Convention;

use super::{Frames, Recording};
use crate::producer::Producer;

/// Between them, these show each choice of a convention. Every frame is built into the binary, so they are few.
const SAMPLE: [&str; 16] = [
    "point-lambert-range",
    "point-inside-near-clamp",
    "spot-lambert-penumbra",
    "directional-lambert-tilted",
    "point-standard-{dielectric,half-metal,rough-metal}",
    "standard-{curved-rolled,fresnel-sweep}",
    "roughness-floor",
    "decay-linear",
    "*-fog-ground",
    "tone-aces-filmic-unit-srgb",
    "tone-*-over-encoded",
    "texture-bilinear",
    "normal-map-{derived,tangents}",
    "ambient-materials",
    "furnace-{lambert,occluded}",
    "{specular-color,clearcoat-furnace,sheen,anisotropy-rotation,iridescence-mixed,iridescence-furnace}",
];

pub struct PresetRecording {
    index: PresetCaptures,
    convention: Convention,
    frames: Frames,
}

impl PresetRecording {
    /// Those of the sample that need no more than `features`.
    pub fn cases(features: &Features) -> Result<Vec<case::Case>> {
        let sample = case::select(&SAMPLE.map(String::from), Default::default())?.into_iter();
        Ok(sample.map(|entry| entry.case).filter(|case| case.lacks(features).is_empty()).collect())
    }

    pub fn new(manifest: &Manifest, producer: &mut dyn Producer) -> Result<Self> {
        let frames = Frames::draw(manifest, producer, PresetCaptures::folder(&manifest.convention), |_, _| ())?;
        let adapter = producer.adapter().clone();
        let index = PresetCaptures::new(
            manifest.convention.clone(),
            adapter.producer,
            adapter.producer_version,
            frames.pairs.clone(),
        );
        Ok(Self { index, convention: manifest.convention(), frames })
    }
}

impl Recording for PresetRecording {
    fn frames(&self) -> &Frames {
        &self.frames
    }

    fn drift_of(&self, store: &CalibrationStore) -> Vec<Problem> {
        let file = PresetCaptures::file(&self.index.convention);
        let stored = match PresetCaptures::read(store, &self.index.convention) {
            Ok(stored) => stored,
            Err(error) => return vec![Problem::new(&error.reason.code, file, error.reason.detail)],
        };
        let unbacked = self.frames.cases().filter(|case| !stored.backs(case, self.convention, store));
        let message = "its stored frame is missing, is of another scene, or does not fit the oracle";
        unbacked.map(|case| Problem::new("paired-capture-rejected", &case.case_id, message)).collect()
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let name = &self.index.convention;
        let earlier = PresetCaptures::read(&CalibrationStore(Some(folder.into())), name);
        let earlier = earlier.map_or(Vec::new(), |earlier| earlier.captures);
        self.frames.write(folder, &earlier, || {
            replace_ours(&folder.join(PresetCaptures::file(name)), &self.index, self.index.kind)
        })
    }
}
