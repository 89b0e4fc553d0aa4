//! The pinned facts about three.js r184 that the oracle must reproduce before it may judge.

use std::sync::LazyLock;

use forge_case::document::{Document, SCHEMA_VERSION, Schema};
use forge_oracle::scene::{Camera, Scene};
use forge_oracle::{Convention, Oracle, ToneMapper};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capture::Store;

const VERSION: &str = "0.184.0";
const SOURCE_SHA256: &str = "a129fdeb6a255b4a659f9e915bc40cff8b05ce8e65a04bf858fc47a0f2950ff2";
const INTEGRITY: &str =
    "sha512-wtTRjG92pM5eUg/KuUnHsqSAlPM296brTOcLgMRqEeylYTh/CdtvKUvCyyCQTzFuStieWxvZb8mVTMvdPyUpxg==";
const CONFIG: Config = Config { decay_exponent: 2.0, world_unit_meters: 1.0, intensity_scale: 1.0 };

/// Values of the formula in the file that `SOURCE_SHA256` pins.
const WINDOW: [(f64, f64); 6] =
    [(0.0, 1.0), (0.25, 0.9922027587890625), (0.5, 0.87890625), (0.75, 0.4673004150390625), (1.0, 0.0), (1.25, 0.0)];
const FALLOFF: [(f64, f64); 6] = [(0.0, 100.0), (0.1, 100.0), (0.5, 4.0), (1.0, 1.0), (2.0, 0.25), (10.0, 0.01)];

/// The calibration of forge-parity's oracle against three.js.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Authority {
    pub kind: Kind,
    pub schema_version: u32,
    pub authority_id: String,
    /// `ready` or `blocked`. Readers work it out again, and `ready` alone earns nothing.
    pub status: String,
    /// three's `REVISION`.
    pub revision: String,
    pub source: Source,
    pub config: Config,
    /// The range window at fractions of the range.
    pub window_samples: Vec<CurveSample>,
    /// Inverse-square falloff at distances in metres.
    pub distance_samples: Vec<CurveSample>,
    /// Pixels that `WebGPURenderer` drew.
    pub lit_samples: Vec<LitSamples>,
    /// Colours that `WebGPURenderer` tone mapped.
    pub tone_samples: Vec<ToneSamples>,
    /// Whole frames, each of one version of one case.
    pub captures: Vec<PairedCapture>,
}

/// Marks the file as ours, so that a later calibration may replace it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[serde(rename = "forge-parity-authority")]
    Authority,
}

/// Where three.js defines its falloff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Source {
    pub package: String,
    pub version: String,
    /// The npm tarball's integrity string.
    pub integrity: String,
    pub path: String,
    pub symbol: String,
    /// Of the file at `path`.
    pub sha256: String,
}

/// How three.js was set up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Config {
    pub decay_exponent: f64,
    pub world_unit_meters: f64,
    pub intensity_scale: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CurveSample {
    pub input: f64,
    pub expected: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LitSamples {
    pub scene: Scene,
    pub pixels: Vec<PixelSample>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PixelSample {
    pub x: u32,
    pub y: u32,
    pub expected: [f64; 3],
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToneSamples {
    /// Only its curve and exposure matter.
    pub camera: Camera,
    /// `linearHdr` in, and `linearLdr` out.
    pub colors: Vec<[[f64; 3]; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PairedCapture {
    pub case_id: String,
    /// The hash of the scene and domain that were drawn.
    pub scene_hash: String,
    /// The renderer, which is also the name of its convention.
    pub producer: String,
    pub driver: String,
    pub stages: Vec<Store>,
    /// An EXR file, from the calibration folder.
    pub path: String,
    pub sha256: String,
}

impl Document for Authority {
    const KIND: &str = "authority";
    const MAX_MIB: u64 = 16;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Authority>);
        &SCHEMA
    }
}

impl Authority {
    /// For the three.js that `producer` ran, with nothing drawn yet.
    pub fn of(version: String, revision: String, path: String, sha256: String) -> Self {
        let samples = |points: [(f64, f64); 6]| points.map(|(input, expected)| CurveSample { input, expected }).into();
        Self {
            kind: Kind::Authority,
            schema_version: SCHEMA_VERSION,
            authority_id: "three-r184-finite-range".into(),
            status: "ready".into(),
            revision,
            source: Source {
                package: "three".into(),
                version,
                integrity: INTEGRITY.into(),
                path,
                symbol: "getDistanceAttenuation".into(),
                sha256,
            },
            config: CONFIG,
            window_samples: samples(WINDOW),
            distance_samples: samples(FALLOFF),
            lit_samples: Vec::new(),
            tone_samples: Vec::new(),
            captures: Vec::new(),
        }
    }

    /// Why it is not ready, if it is not.
    pub fn objection(&self) -> Option<&'static str> {
        let follows = |samples: &[CurveSample], curve: fn(&Convention, f64) -> f64| {
            all_of(samples, |sample| {
                is_near(curve(&Convention::THREE_WEBGPU, sample.input), sample.expected, 1e-12, 1e-12)
            })
        };
        let conditions = [
            (self.status == "ready", "its status is not ready"),
            (self.revision == "184" && self.source.version == VERSION, "it is not of three.js r184"),
            (self.source.sha256 == SOURCE_SHA256, "its source hash is not that of three.js r184"),
            (self.config == CONFIG, "its configuration is not the one that the oracle models"),
            (follows(&self.window_samples, Convention::window), "its window samples are missing or not reproduced"),
            (
                follows(&self.distance_samples, Convention::distance_falloff),
                "its distance samples are missing or not reproduced",
            ),
            (all_of(&self.lit_samples, LitSamples::are_reproduced), "its lit samples are missing or not reproduced"),
            (all_of(&self.tone_samples, ToneSamples::are_reproduced), "its tone samples are missing or not reproduced"),
        ];
        conditions.into_iter().find_map(|(holds, objection)| (!holds).then_some(objection))
    }
}

impl LitSamples {
    /// The bound is what an exact model was measured to meet, for surfaces of roughness 0.3 or more.
    fn are_reproduced(&self) -> bool {
        let Ok(oracle) = Oracle::new(&self.scene, Convention::THREE_WEBGPU) else { return false };
        all_of(&self.pixels, |pixel| {
            let exact = oracle.radiance(pixel.x, pixel.y);
            (0..3).all(|channel| is_near(exact[channel], pixel.expected[channel], 1e-6, 3e-4))
        })
    }
}

impl ToneSamples {
    /// AgX, the worst curve, is 2.4e-5 off in f32.
    fn are_reproduced(&self) -> bool {
        let mapper = ToneMapper::new(&self.camera, Convention::THREE_WEBGPU);
        all_of(&self.colors, |&[input, output]| {
            mapper.apply(input).into_iter().zip(output).all(|(exact, drawn)| is_near(exact, drawn, 3e-5, 0.0))
        })
    }
}

/// No samples at all is a failure, not a vacuous pass.
fn all_of<T>(samples: &[T], holds: impl Fn(&T) -> bool) -> bool {
    !samples.is_empty() && samples.iter().all(holds)
}

fn is_near(exact: f64, measured: f64, absolute: f64, relative: f64) -> bool {
    (exact - measured).abs() <= absolute + relative * exact.abs()
}
