//! Conventions by name, and files that override single choices.

use std::path::Path;
use std::sync::LazyLock;

use forge_oracle::{AcesFit, ConeCurve, Convention, Diffuse, Fresnel, Multiscatter, RangeWindow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::{self, Document, Flaw, Schema};
use crate::error::{Error, Result, nearest};

pub const AUTHORITY: &str = "three-webgpu";

#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub choices: Convention,
}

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
    /// The convention that gives every other choice: three-webgpu (the default), three-webgl or gltf.
    base: Option<String>,
    range_window: Option<RangeWindow>,
    cone: Option<ConeCurve>,
    /// Metres within which a light grows no brighter.
    near_clamp: Option<f64>,
    diffuse: Option<Diffuse>,
    fresnel: Option<Fresnel>,
    multiscatter: Option<Multiscatter>,
    /// The least perceptual roughness.
    roughness_floor: Option<f64>,
    /// Whether a surface that turns quickly on screen is made rougher.
    curvature_roughness: Option<bool>,
    aces: Option<AcesFit>,
}

impl Document for ConventionFile {
    const KIND: &str = "convention";
    const MAX_MIB: u64 = 1;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<ConventionFile>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        if let Some(name) = self.name.as_ref().filter(|name| name.trim().is_empty() || Named::built_in(name).is_some())
        {
            return Err(Flaw::value("name", format!("{name:?}"), "a name of its own", "put a built-in name in base"));
        }
        let base = self.base.as_deref().unwrap_or(AUTHORITY);
        let choices =
            self.choices().ok_or_else(|| Flaw::value("base", format!("{base:?}"), built_in_names(), "correct it"))?;
        check_choices(&choices)
    }
}

impl ConventionFile {
    fn choices(&self) -> Option<Convention> {
        let mut choices = Named::built_in(self.base.as_deref().unwrap_or(AUTHORITY))?.choices;
        macro_rules! overridden {
            ($($field:ident),*) => { $(choices.$field = self.$field.unwrap_or(choices.$field);)* };
        }
        overridden!(
            range_window,
            cone,
            near_clamp,
            diffuse,
            fresnel,
            multiscatter,
            roughness_floor,
            curvature_roughness,
            aces
        );
        Some(choices)
    }
}

pub fn check_choices(choices: &Convention) -> Result<(), Flaw> {
    for (field, value) in [("nearClamp", choices.near_clamp), ("roughnessFloor", choices.roughness_floor)] {
        if !(1e-3..=1.0).contains(&value) {
            return Err(Flaw::value(field, value, "a number from 0.001 to 1", "at 0, f32 shading has no right answer"));
        }
    }
    Ok(())
}

fn built_in_names() -> String {
    Convention::ALL.iter().map(|known| known.0).collect::<Vec<_>>().join(", ")
}

/// Only a pass under one of three's own conventions is parity.
pub fn is_of_three(name: &str) -> bool {
    matches!(name, "three-webgpu" | "three-webgl")
}

impl Named {
    fn built_in(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Convention::named(&name).map(|choices| Self { name, choices })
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
                Ok(Self { name: file.name.unwrap_or_else(unnamed), choices })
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
