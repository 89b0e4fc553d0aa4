//! WGSL modules, joined by `#import name` lines. A module named `*_pass` has entry points.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock};

use wgpu::naga;

use crate::{RenderError, rows};

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!($name, ".wgsl")))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "atmosphere",
    "atmosphere_pass",
    "bloom_add_pass",
    "bloom_blur_pass",
    "bloom_bright_pass",
    "brdf",
    "built_in_material",
    "cluster_grid",
    "cluster_list",
    "cluster_list_texels",
    "cull_pass",
    "deferred_pass",
    "encode_pass",
    "fog",
    "forward_pass",
    "full_screen",
    "fxaa_pass",
    "gbuffer",
    "gbuffer_pass",
    "known_load_pass",
    "light",
    "lighting_variant",
    "material",
    "membership_pass",
    "mesh",
    "mesh_stage",
    "motion",
    "motion_pass",
    "occluder_pass",
    "pyramid",
    "pyramid_pass",
    "reactive_pass",
    "sky_pass",
    "surface",
    "taa_pass",
    "texels",
    "tone",
    "tone_pass",
    "variant",
    "view",
];

static ROWS: LazyLock<String> = LazyLock::new(rows::wgsl);

/// The module that a material's own WGSL takes the place of.
pub(crate) const MATERIAL: &str = "built_in_material";

/// One renderer's modules: the built-in ones, and those that it has replaced or its features have added.
#[derive(Clone, Default)]
pub(crate) struct ShaderLibrary {
    own: BTreeMap<String, Arc<str>>,
}

pub(crate) struct Composed {
    pub source: String,
    pub modules: Vec<String>,
}

impl ShaderLibrary {
    pub fn names() -> impl Iterator<Item = &'static str> {
        MODULES.iter().map(|(name, _)| *name).chain(["rows"])
    }

    pub fn source(&self, name: &str) -> Result<&str, RenderError> {
        let built_in = || MODULES.iter().find(|module| module.0 == name).map(|module| module.1);
        let source =
            self.own.get(name).map(Arc::as_ref).or_else(built_in).or_else(|| (name == "rows").then(|| &**ROWS));
        source.ok_or_else(|| RenderError::ShaderUnknown { name: name.to_owned() })
    }

    pub fn set(&mut self, name: &str, source: &str) {
        self.own.insert(name.to_owned(), source.into());
    }

    /// All or none.
    pub fn add(&mut self, modules: &[(&'static str, &'static str)]) -> Result<(), RenderError> {
        if let Some(&(name, _)) = modules.iter().find(|module| self.source(module.0).is_ok()) {
            return Err(RenderError::FeatureRegistrationConflict { name });
        }
        modules.iter().for_each(|(name, source)| self.set(name, source));
        Ok(())
    }

    pub fn remove(&mut self, name: &str) {
        self.own.remove(name);
    }

    /// A module and all that it imports, once each. WGSL lets declarations come in any order.
    ///
    /// A substitute's source comes first, so that an error's line numbers are its author's.
    pub fn compose(&self, root: &str, substitutes: &[(&str, &str)]) -> Result<Composed, RenderError> {
        let (mut names, mut parts) = (vec![root], VecDeque::new());
        while let Some(&name) = names.get(parts.len()) {
            let substitute = substitutes.iter().find(|substitute| substitute.0 == name).map(|substitute| substitute.1);
            let mut part = String::new();
            for line in substitute.map_or_else(|| self.source(name), Ok)?.trim_start_matches('\u{feff}').lines() {
                match line.trim_start().strip_prefix("#import ").map(str::trim) {
                    Some(import) if names.contains(&import) => {}
                    Some(import) => names.push(import),
                    None => part += line,
                }
                part.push('\n');
            }
            if substitute.is_some() && name == MATERIAL { parts.push_front(part) } else { parts.push_back(part) }
        }
        Ok(Composed { source: parts.into_iter().collect(), modules: names.into_iter().map(String::from).collect() })
    }
}

/// The error quotes the line at fault.
pub(crate) fn analyse(source: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok((module, info))
}
