//! What is known of each kind of producer. A bundled one is a folder of `producers/` and a row here.

mod cache;
mod cargo;
mod node;
mod python;
mod version;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use forge_case::case::Feature::{self, *};
use forge_case::case::{Case, Features};
use forge_case::convention::AUTHORITY;
use forge_case::error::{Error, Result};
use forge_case::text::word;
use forge_evidence::adapter::ProducerKind;
use forge_evidence::report::{Manifest, SceneForm};
use include_dir::include_dir;

use super::command::{Program, Words};
use cache::Cache;
pub use version::Version;

pub struct Row {
    pub launch: Launch,
    /// What it draws, unless `--features` says otherwise.
    pub features: Features,
    /// Whether it can draw from a .glb file, which it then does for a model.
    pub has_loader: bool,
    /// Whether it draws a standard material with a lobe that is not GGX, which only laws can judge.
    pub has_own_lobe: bool,
    /// Its own convention.
    pub convention: &'static str,
}

/// How a kind of producer is started.
pub enum Launch {
    /// In this process.
    Engine,
    /// From a built-in folder of `producers/`.
    Package(Package),
    /// By the user's own command.
    Command,
}

pub enum Package {
    Node(node::Package),
    Python(python::Package),
    Cargo(cargo::Package),
}

/// A Node package of `producers/`, built in.
macro_rules! node {
    ($folder:literal, $sources:tt, $engine:literal, $title:literal) => {
        node::Package {
            folder: $folder,
            engine: $engine,
            title: $title,
            sources: include_dir!($sources),
            package_json: include_str!(concat!("../../../producers/", $folder, "/package.json")),
            lockfile: include_str!(concat!("../../../producers/", $folder, "/package-lock.json")),
        }
    };
}

impl From<node::Package> for Launch {
    fn from(package: node::Package) -> Self {
        Self::Package(Package::Node(package))
    }
}

/// There is no default, so that a new kind does not compile until it has a row.
pub fn row(kind: ProducerKind, version: Option<&Version>) -> Row {
    match kind {
        ProducerKind::Engine => Row {
            launch: Launch::Engine,
            features: without(Feature::ALL, Feature::STOCK_FOG),
            has_loader: false,
            has_own_lobe: false,
            convention: AUTHORITY,
        },
        ProducerKind::External => Row {
            launch: Launch::Command,
            features: without(Feature::FIRST_RELEASE, &[Sequences]),
            has_loader: false,
            has_own_lobe: false,
            convention: AUTHORITY,
        },
        ProducerKind::ThreeWebgpu | ProducerKind::ThreeWebgl => three(kind, version),
        ProducerKind::Babylon => Row {
            launch: node!("babylon", "$CARGO_MANIFEST_DIR/producers/babylon/src", "@babylonjs/core", "Babylon.js")
                .into(),
            features: surfaces_and(&[
                StandardMaterial,
                ManyLights,
                LinearFog,
                ExpFog,
                Exp2Fog,
                ToneLinear,
                ToneAcesFilmic,
                ToneAcesHill,
                ToneNeutral,
                ToneExponential,
                ImageFiles,
                Mipmaps,
                AnisotropicFiltering,
                NormalMaps,
                Emission,
                DoubleSided,
                Shadows,
                AmbientLight,
                Environment,
                EnvironmentMaps,
                EnvironmentBackground,
                Ior,
                Specular,
                Clearcoat,
                Sheen,
                Anisotropy,
                Iridescence,
            ]),
            has_loader: true,
            has_own_lobe: false,
            convention: "babylon",
        },
        ProducerKind::Playcanvas => Row {
            launch: node!("playcanvas", "$CARGO_MANIFEST_DIR/producers/playcanvas/src", "playcanvas", "PlayCanvas")
                .into(),
            features: surfaces_and(&[
                ManyLights,
                LinearLdr,
                LinearFog,
                ExpFog,
                Exp2Fog,
                ToneLinear,
                ToneAcesFilmic,
                ToneAcesHill,
                ToneAgx,
                ToneNeutral,
                ToneAcesNarkowicz,
                ToneHable,
                ToneHejl,
                Mipmaps,
                GivenMipmaps,
                AnisotropicFiltering,
            ]),
            has_loader: false,
            has_own_lobe: true,
            convention: "playcanvas",
        },
        ProducerKind::Pygfx => Row {
            launch: Launch::Package(Package::Python(python::Package {
                engine: "pygfx",
                sources: include_dir!("$CARGO_MANIFEST_DIR/producers/pygfx/src"),
                requirements: include_str!("../../../producers/pygfx/requirements.txt"),
            })),
            features: surfaces_and(&[
                StandardMaterial,
                LinearLdr,
                LightDecay,
                Emission,
                Ior,
                Specular,
                Clearcoat,
                Sheen,
                Anisotropy,
                Iridescence,
            ]),
            has_loader: false,
            has_own_lobe: false,
            convention: "pygfx",
        },
        ProducerKind::Bevy => Row {
            launch: Launch::Package(Package::Cargo(cargo::Package {
                engine: "bevy",
                sources: include_dir!("$BEVY_PRODUCER/src"),
                manifest: include_str!(env!("BEVY_MANIFEST")),
                lockfile: include_str!(concat!(env!("BEVY_PRODUCER"), "/Cargo.lock")),
            })),
            features: surfaces_and(&[
                StandardMaterial,
                ManyLights,
                LinearLdr,
                LinearFog,
                ExpFog,
                Exp2Fog,
                ToneLinear,
                ToneReinhard,
                ToneAcesFilmic,
                ToneAcesHill,
                ToneNeutral,
                ToneReinhardLuminance,
                ToneSomewhatBoring,
                NormalMaps,
                Emission,
                DoubleSided,
            ]),
            has_loader: true,
            has_own_lobe: false,
            convention: "bevy",
        },
    }
}

impl Row {
    /// Whether `case` is drawn by the producer's own loader, in a run that asks for `form`.
    pub fn loads(&self, case: &Case, form: Option<SceneForm>) -> bool {
        form.map_or(self.has_loader && case.model_file().is_some(), |form| form == SceneForm::Gltf)
    }
}

fn three(kind: ProducerKind, version: Option<&Version>) -> Row {
    let revision = version.and_then(Version::minor).unwrap_or(184);
    let convention = match revision {
        187.. if kind == ProducerKind::ThreeWebgl => "three-r188",
        187.. => "three-r188-webgpu",
        // r181 began to restore the energy that direct light loses.
        ..181 => "three-r160",
        _ if kind == ProducerKind::ThreeWebgl => "three-webgl",
        _ => "three-webgpu",
    };
    let mut features = surfaces_and(&[
        StandardMaterial,
        ManyLights,
        LinearLdr,
        LightDecay,
        HeightFog,
        SmoothstepFog,
        Exp2Fog,
        ToneLinear,
        ToneReinhard,
        ToneCineon,
        ToneAcesFilmic,
        ToneAcesHill,
        ToneAgx,
        ToneNeutral,
    ]);
    features.extend([Mipmaps, GivenMipmaps, AnisotropicFiltering, NormalMaps, Emission, DoubleSided]);
    if kind == ProducerKind::ThreeWebgl {
        // Node.js has no decoder of images.
        features.insert(ImageFiles);
    }
    if revision >= 184 {
        features.extend([Shadows, AmbientLight, Environment, EnvironmentMaps, EnvironmentBackground, AreaLights]);
        features.extend(Feature::LAYERS);
    }
    if revision < 163 {
        features.remove(&ToneNeutral);
    }
    Row {
        launch: node!("three", "$CARGO_MANIFEST_DIR/producers/three/src", "three", "three.js").into(),
        features,
        has_loader: kind == ProducerKind::ThreeWebgl,
        has_own_lobe: false,
        convention,
    }
}

fn without(features: &[Feature], lacking: &[Feature]) -> Features {
    features.iter().copied().filter(|feature| !lacking.contains(feature)).collect()
}

/// What every bundled engine draws, and `more`. A job's meshes are already scaled, skinned and morphed.
fn surfaces_and(more: &[Feature]) -> Features {
    [
        Textures,
        Masking,
        Blending,
        AdditiveBlending,
        Particles,
        TranslucentBackground,
        DisplayEncoded,
        Occlusion,
        VertexColors,
        Scale,
        Skins,
        MorphTargets,
    ]
    .iter()
    .chain(more)
    .copied()
    .collect()
}

/// A package that has been fetched.
struct Installed {
    program: Vec<OsString>,
    /// Another copy of the engine, for the program to run in place of the lockfile's.
    engine: Option<PathBuf>,
}

/// The command that serves the engine from a browser on `backend`, to which its build's folder is added.
#[cfg(feature = "engine")]
pub fn engine_in_browser(backend: &str, announce: Option<&dyn Fn(&str)>) -> Result<Command> {
    let mut command = browser_script("engine/src/produce.mjs", announce.unwrap_or(&|_| ()))?;
    command.arg(backend);
    Ok(command)
}

/// The command that draws a job with a user's web engine, to which its arguments are added.
pub fn web_host(announce: &dyn Fn(&str)) -> Result<Command> {
    browser_script("host/src/draw.mjs", announce)
}

/// Runs a script of `producers/` that needs only a browser.
fn browser_script(path: &str, announce: &dyn Fn(&str)) -> Result<Command> {
    let package = node!("engine", "$CARGO_MANIFEST_DIR/producers/engine/src", "playwright-core", "Playwright");
    let mut command = Command::new("node");
    command.arg(package.scripts(&Cache::open(&AtomicBool::new(false), announce)?)?.join(path));
    Ok(command)
}

/// Draws the cases of a manifest with its bundled producer. `announce` is told of a download or a build.
pub fn run(manifest: &Manifest, limit: Duration, stop: &AtomicBool, announce: &dyn Fn(&str)) -> Result<Program> {
    let name = word(&manifest.producer);
    let version =
        manifest.producer_version.as_deref().map(|text| Version::parse(text, manifest.producer)).transpose()?;
    let Launch::Package(package) = row(manifest.producer, version.as_ref()).launch else {
        let detail = format!("the producer {name} is not a bundled engine");
        return Err(Error::input("usage-invalid", detail, "a bundled engine", "name one, such as three-webgl"));
    };
    let cache = Cache::open(stop, announce)?;
    let Installed { program, engine } = match package {
        Package::Node(package) => package.install(&name, version, &cache)?,
        Package::Python(package) => package.install(version, &cache)?,
        Package::Cargo(package) => package.install(version, &cache)?,
    };
    let words = Words { words: program, engine };
    Ok(Program::run(&words, manifest, limit, stop)?.known_as(&name))
}
