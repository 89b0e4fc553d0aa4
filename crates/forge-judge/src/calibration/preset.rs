//! Frames of the real engine behind a preset, which the oracle must accept under that preset.

use std::sync::LazyLock;

use forge_case::case::Case;
use forge_case::document::{self, Document, SCHEMA_VERSION, Schema, sha256};
use forge_case::error::{Error, Result};
use forge_oracle::{Convention, Sampling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CalibrationStore, PairedCapture};
use crate::capture::exr;
use crate::judge::Judge;

/// What ties one of forge-parity's presets to a real engine.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PresetCaptures {
    pub kind: PresetKind,
    pub schema_version: u32,
    pub convention: String,
    /// The bundled producer that drew them.
    pub producer: String,
    /// Its engine's version.
    pub version: String,
    pub captures: Vec<PairedCapture>,
}

/// Marks the file as ours, so that a later calibration may replace it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum PresetKind {
    #[serde(rename = "forge-parity-preset-captures")]
    PresetCaptures,
}

impl Document for PresetCaptures {
    const KIND: &str = "captures";
    const MAX_MIB: u64 = 16;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<PresetCaptures>);
        &SCHEMA
    }
}

impl PresetCaptures {
    pub fn new(convention: String, producer: String, version: String, captures: Vec<PairedCapture>) -> Self {
        Self {
            kind: PresetKind::PresetCaptures,
            schema_version: SCHEMA_VERSION,
            convention,
            producer,
            version,
            captures,
        }
    }

    /// From the calibration folder.
    pub fn folder(convention: &str) -> String {
        format!("presets/{convention}")
    }

    pub fn file(convention: &str) -> String {
        format!("{}/captures.json", Self::folder(convention))
    }

    pub fn read(store: &CalibrationStore, convention: &str) -> Result<Self> {
        let name = store.name_of(&Self::file(convention));
        let bytes =
            store.read(&Self::file(convention)).ok_or_else(|| Error::unreadable(name.as_ref(), "it is missing"))?;
        document::parse(&bytes, &name)
    }

    /// Whether it has an unchanged frame of this very scene, which the oracle accepts under `convention`.
    pub fn backs(&self, case: &Case, convention: Convention, store: &CalibrationStore) -> bool {
        let scene_hash = case.scene_hash();
        let Some(pair) = self.captures.iter().find(|pair| pair.scene_hash == scene_hash) else { return false };
        let file = store.read(&pair.path).filter(|file| sha256(file) == pair.sha256);
        let capture = file.and_then(|file| exr::decode(&file, [case.scene.width, case.scene.height], None).ok());
        capture.is_some_and(|capture| {
            let judgement = Judge::new(case).judge(convention, &capture, &pair.stages, Sampling::default());
            judgement.diagnosis.is_none() && judgement.gap.is_none()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::Capture;
    use crate::judge::Cause;

    /// These have the authority and the fixtures of r184 behind them, or are no engine.
    const UNRECORDED: [&str; 4] = ["three-webgpu", "three-webgl", "gltf", "gltf-spec"];

    fn recorded() -> impl Iterator<Item = (Convention, PresetCaptures)> {
        let engines = Convention::ALL.iter().filter(|(name, _)| !UNRECORDED.contains(name));
        engines.map(|&(name, preset)| (preset, PresetCaptures::read(&CalibrationStore(None), name).unwrap()))
    }

    #[test]
    fn each_preset_accepts_every_frame_of_its_engine_and_no_other_preset_does() {
        for (own, recorded) in recorded() {
            assert!(recorded.captures.len() >= 5, "{}", recorded.convention);
            for &(name, preset) in Convention::ALL {
                let backs = |pair: &PairedCapture| {
                    recorded.backs(&Case::bundled(&pair.case_id), preset, &CalibrationStore(None))
                };
                assert_eq!(recorded.captures.iter().all(backs), preset == own, "{} as {name}", recorded.convention);
            }
        }
    }

    fn causes_in_babylon(drawn: &str, judged: &Case, convention: Convention) -> Vec<Cause> {
        let store = CalibrationStore(None);
        let recorded = PresetCaptures::read(&store, "babylon").unwrap();
        let pair = recorded.captures.iter().find(|pair| pair.case_id == drawn).unwrap();
        let capture: Capture = exr::decode(&store.read(&pair.path).unwrap(), [64, 64], None).unwrap();
        Judge::new(judged).diagnose(convention, &capture, &pair.stages, Sampling::default()).diagnosis.unwrap().causes
    }

    #[test]
    fn linear_fog_in_place_of_smoothstep_is_named() {
        let causes =
            causes_in_babylon("linear-fog-ground", &Case::bundled("smoothstep-fog-ground"), Convention::BABYLON);
        assert_eq!(Vec::from_iter(causes.iter().map(crate::wording::label)), ["fog-other-kind (kind linear)"]);
    }
}
