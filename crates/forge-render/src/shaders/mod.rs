//! WGSL modules, joined by `#import name` lines. A module named `*_pass` has entry points.

mod scope;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use wgpu::naga;

use crate::{RenderError, rows};

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!($name, ".wgsl")))),*] };
}

/// A new module goes in a folder, since a feature may have taken any plain name for one of its own.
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
    "geometry/attributes",
    "geometry/plain",
    "geometry/variant",
    "geometry/vertex",
    "known_load_pass",
    "layers/anisotropy",
    "layers/clearcoat",
    "layers/inputs",
    "layers/iridescence",
    "layers/no_inputs",
    "layers/none",
    "layers/parameters",
    "layers/sheen",
    "layers/specular",
    "layers/stack",
    "layers/variant",
    "light",
    "lighting/background_pass",
    "lighting/caster",
    "lighting/caster_pass",
    "lighting/constant_environment",
    "lighting/environment",
    "lighting/far_point",
    "lighting/indirect",
    "lighting/masked_caster_pass",
    "lighting/no_indirect",
    "lighting/no_rects",
    "lighting/no_shadows",
    "lighting/placement",
    "lighting/rects",
    "lighting/shadows",
    "lighting/surroundings",
    "lighting_variant",
    "material",
    "membership_pass",
    "mesh",
    "mesh_stage",
    "motion",
    "motion_pass",
    "occluder_pass",
    "prefilter/atmosphere_pass",
    "prefilter/equirect",
    "prefilter/harmonics_pass",
    "prefilter/image",
    "prefilter/image_pass",
    "prefilter/narrow_lobe_pass",
    "prefilter/pyramid",
    "prefilter/reduce_pass",
    "prefilter/wide_lobe_pass",
    "pyramid",
    "pyramid_pass",
    "reactive_pass",
    "shading/inputs",
    "shading/lobes",
    "shading/normal_map",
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

/// Joins a material that defines `paint` to the engine, which calls `material_inputs`.
const PAINT_ADAPTER: &str =
    "fn material_inputs(point: MaterialPoint) -> SurfaceInputs { return inputs_of_paint(paint(point)); }\n";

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
    /// The application's WGSL comes first, so that an error's line numbers are its author's.
    pub fn compose(&self, root: &str, substitutes: &[(&str, &str)]) -> Result<Composed, RenderError> {
        let mut names = vec![root];
        let mut application = String::new();
        let mut engine = String::new();
        let mut done = 0;
        while let Some(&name) = names.get(done) {
            let substitute = substitutes.iter().find(|substitute| substitute.0 == name).map(|substitute| substitute.1);
            let part = without_imports(substitute.map_or_else(|| self.source(name), Ok)?, &mut names);
            if name == MATERIAL && (substitute.is_some() || self.own.contains_key(name)) {
                if needs_paint_adapter(&part) {
                    engine += PAINT_ADAPTER;
                }
                application.insert_str(0, &part);
            } else if Self::names().any(|built_in| built_in == name) {
                engine += &part;
            } else {
                application += &part;
            }
            done += 1;
        }
        let taken: HashSet<&str> = scope::declared(&application).collect();
        if !taken.is_empty() {
            engine = scope::avoiding(&engine, &taken);
        }
        Ok(Composed { source: application + &engine, modules: names.into_iter().map(String::from).collect() })
    }
}

/// Leaves each `#import` line blank, and adds its module to `imports` unless it is there.
fn without_imports<'a>(source: &'a str, imports: &mut Vec<&'a str>) -> String {
    let mut kept = String::new();
    for line in source.trim_start_matches('\u{feff}').lines() {
        match line.trim_start().strip_prefix("#import ").map(str::trim) {
            Some(import) if imports.contains(&import) => {}
            Some(import) => imports.push(import),
            None => kept += line,
        }
        kept.push('\n');
    }
    kept
}

/// Beside a `paint`, a function called `material_inputs` is the material's own business.
fn needs_paint_adapter(material: &str) -> bool {
    let declared: HashSet<&str> = scope::declared(material).collect();
    declared.contains("paint") || !declared.contains("material_inputs")
}

/// The error quotes the line at fault.
pub(crate) fn analyse(source: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok((module, info))
}
