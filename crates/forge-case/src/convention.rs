//! Conventions by name, and files that override single choices.

use std::path::Path;
use std::sync::LazyLock;

use forge_oracle::{
    AcesFit, AgxMatrices, AlbedoSource, AmbientWeight, AnisotropyAxes, AnisotropyVisibility, AreaHorizon, Bitangent,
    CoatLobe, ConeCurve, Convention, CurvatureSpace, Diffuse, DiffuseDimming, DiffuseWeight, Encoding,
    EnvironmentEnergy, F90, FacingAway, Falloff, Film, FogDistance, FogStage, Fresnel, Multiscatter, Occlusion,
    Prefilter, RangeWindow, SheenAlbedo, SheenVisibility, SmithVisibility, Tangents, ToneClamp,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::document::{self, Document, Flaw, Schema};
use crate::error::{Error, Result, nearest};

pub const AUTHORITY: &str = "three-webgpu";

#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub choices: Convention,
    pub subpixel_bits: Option<u32>,
    pub subtexel_bits: Option<u32>,
}

/// Declares the file's fields, and what is done with each choice in turn.
macro_rules! choices {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// A forge-parity convention: a built-in one, with some of its choices changed.
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct ConventionFile {
            /// Where an editor finds this schema.
            #[serde(rename = "$schema")]
            editor_schema: Option<String>,
            /// The version of the format: 1.
            schema_version: Option<u32>,
            /// What reports call it; by default, the file's name.
            name: Option<String>,
            /// The built-in convention that gives every other choice; by default, three-webgpu.
            base: Option<String>,
            /// Written by `identify`: the producer that it was measured on.
            pub identified_from: Option<String>,
            /// The rasteriser's bits of sub-pixel precision, for a producer that declares none.
            #[schemars(range(min = 4, max = 16))]
            subpixel_bits: Option<u32>,
            /// The texture units' bits of sub-texel precision, for a producer that declares none.
            #[schemars(range(min = 4, max = 16))]
            subtexel_bits: Option<u32>,
            $($(#[$doc])* $field: Option<$type>,)*
        }

        impl ConventionFile {
            fn choices(&self) -> Option<Convention> {
                let mut choices = Named::built_in(self.base.as_deref().unwrap_or(AUTHORITY))?.choices;
                $(choices.$field = self.$field.unwrap_or(choices.$field);)*
                Some(choices)
            }
        }

        /// Every choice of `source`, each with what `base` becomes if it takes that one alone.
        pub fn each_choice(source: &Convention, base: &Convention) -> Vec<Choice> {
            vec![$({
                let mut taken = *base;
                taken.$field = source.$field;
                Choice { name: camel_case(stringify!($field)), value: json!(source.$field), taken }
            }),*]
        }
    };
}

choices! {
    falloff: Falloff,
    /// Metres within which a light grows no brighter.
    near_clamp: f64,
    range_window: RangeWindow,
    cone: ConeCurve,
    /// The least difference of cosines across which a squared cone fades.
    least_penumbra: f64,
    diffuse: Diffuse,
    /// The lobe of a Lambert material, for an engine that has no Lambert lobe.
    lambert_material: Diffuse,
    diffuse_weight: DiffuseWeight,
    visibility: SmithVisibility,
    fresnel: Fresnel,
    f90: F90,
    multiscatter: Multiscatter,
    albedo: AlbedoSource,
    /// The least perceptual roughness.
    roughness_floor: f64,
    /// The least of GGX's α.
    alpha_floor: f64,
    /// What is added to GGX's α.
    alpha_offset: f64,
    /// Metres. Over a light's distance, it is added to roughness.
    light_radius: f64,
    /// Whether a surface that turns quickly on screen is made rougher.
    curvature_roughness: bool,
    curvature_space: CurvatureSpace,
    least_n_dot_l: f64,
    least_n_dot_v: f64,
    facing_away: FacingAway,
    fog_distance: FogDistance,
    fog_stage: FogStage,
    /// The power to which the share that stock fog lets through is raised.
    fog_power: f64,
    tangents: Tangents,
    bitangent: Bitangent,
    /// Whether a mirroring matrix negates a tangent's w.
    mirrored_bitangent: bool,
    ambient_weight: AmbientWeight,
    /// Whether the specular lobe reflects ambient light too.
    ambient_specular: bool,
    environment_energy: EnvironmentEnergy,
    prefilter: Prefilter,
    occlusion: Occlusion,
    area_horizon: AreaHorizon,
    diffuse_dimming: DiffuseDimming,
    coat_lobe: CoatLobe,
    sheen_visibility: SheenVisibility,
    sheen_albedo: SheenAlbedo,
    anisotropy_axes: AnisotropyAxes,
    anisotropy_visibility: AnisotropyVisibility,
    film: Film,
    aces: AcesFit,
    agx: AgxMatrices,
    tone_clamp: ToneClamp,
    encoding: Encoding,
}

pub struct Choice {
    /// As in a convention file.
    pub name: String,
    pub value: Value,
    pub taken: Convention,
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

impl Document for ConventionFile {
    const KIND: &str = "convention";
    const MAX_MIB: u64 = 1;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<ConventionFile>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        if let Some(name) = self.name.as_ref().filter(|name| name.trim().is_empty() || is_reserved(name)) {
            return Err(Flaw::value("name", format!("{name:?}"), "a name of its own", "put a built-in name in base"));
        }
        let base = self.base.as_deref().unwrap_or(AUTHORITY);
        let choices =
            self.choices().ok_or_else(|| Flaw::value("base", format!("{base:?}"), built_in_names(), "correct it"))?;
        check_choices(&choices)
    }
}

pub fn check_choices(choices: &Convention) -> Result<(), Flaw> {
    choices.validate().map_err(|error| Flaw::value(&error.field, error.actual, error.allowed, error.hint))
}

fn built_in_names() -> String {
    Convention::ALL.iter().map(|known| known.0).collect::<Vec<_>>().join(", ")
}

/// Whether no file may take the name. Users' own conventions had the later presets' names before those existed.
pub fn is_reserved(name: &str) -> bool {
    ["three-webgpu", "three-webgl", "gltf"].iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// Only a pass under one of three's own conventions is parity.
pub fn is_of_three(name: &str) -> bool {
    matches!(name, "three-webgpu" | "three-webgl")
}

impl Named {
    fn built_in(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Convention::named(&name).map(|choices| Self { name, choices, subpixel_bits: None, subtexel_bits: None })
    }

    /// `word` is a built-in name, or a file.
    pub fn resolve(word: &str) -> Result<Self> {
        let path = Path::new(word);
        match Self::built_in(word) {
            Some(named) => Ok(named),
            None if path.exists() => {
                let file: ConventionFile = document::read(path)?;
                let choices = file.choices().expect("a file's base is checked as it is read");
                let file_name = path.file_name().unwrap_or_default().to_string_lossy();
                let unnamed = || {
                    if Self::built_in(&file_name).is_some() { format!("./{file_name}") } else { file_name.to_string() }
                };
                let ConventionFile { name, subpixel_bits, subtexel_bits, .. } = file;
                Ok(Self { name: name.unwrap_or_else(unnamed), choices, subpixel_bits, subtexel_bits })
            }
            None => {
                let hint = match nearest(word, Convention::ALL.iter().map(|known| known.0)).first() {
                    Some(name) => format!("did you mean {name}?"),
                    None => format!("use {}, or the path of a convention file", built_in_names()),
                };
                Err(Error::input(
                    "convention-unknown",
                    format!("there is no convention or file {word:?}"),
                    built_in_names(),
                    hint,
                ))
            }
        }
    }
}

#[test]
fn a_file_can_set_every_choice_of_a_convention() {
    let listed = each_choice(&Convention::BEVY, &Convention::BEVY).into_iter().map(|choice| choice.name);
    let schema = Schema::of::<Convention>();
    let all = schema.root()["properties"].as_object().unwrap().keys().cloned();
    assert_eq!(std::collections::BTreeSet::from_iter(listed), all.collect());
}
