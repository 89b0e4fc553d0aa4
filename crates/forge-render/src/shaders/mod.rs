//! WGSL modules, joined by `#import name` lines. A module named `*_pass` has entry points.

use std::collections::HashMap;

use crate::RenderError;

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!($name, ".wgsl")))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "brdf",
    "cluster_grid",
    "cluster_list",
    "cluster_list_texels",
    "deferred_pass",
    "encode_pass",
    "fog",
    "forward_pass",
    "full_screen",
    "gbuffer",
    "gbuffer_pass",
    "known_load_pass",
    "light",
    "membership_pass",
    "mesh",
    "surface",
    "tone",
    "tone_pass",
    "view",
];

/// One renderer's modules: the built-in ones, less those it has replaced.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ShaderLibrary {
    replaced: HashMap<String, String>,
}

impl ShaderLibrary {
    pub fn names() -> impl Iterator<Item = &'static str> {
        MODULES.iter().map(|(name, _)| *name)
    }

    pub fn source(&self, name: &str) -> Result<&str, RenderError> {
        let built_in = || MODULES.iter().find(|module| module.0 == name).map(|module| module.1);
        let source = self.replaced.get(name).map(String::as_str).or_else(built_in);
        source.ok_or_else(|| RenderError::ShaderUnknown { name: name.to_owned() })
    }

    pub fn replace(&mut self, name: &str, source: String) -> Result<(), RenderError> {
        self.source(name)?;
        self.replaced.insert(name.to_owned(), source);
        Ok(())
    }

    /// A module and all that it imports, once each. WGSL lets declarations come in any order.
    pub fn compose(&self, root: &str, has_storage: bool) -> Result<String, RenderError> {
        let (mut names, mut composed) = (vec![root], String::new());
        let for_device = |import| if import == "cluster_list" && !has_storage { "cluster_list_texels" } else { import };
        let mut next = 0;
        while let Some(name) = names.get(next) {
            for line in self.source(name)?.lines() {
                match line.strip_prefix("#import ").map(str::trim).map(for_device) {
                    Some(import) if names.contains(&import) => {}
                    Some(import) => names.push(import),
                    None => composed.extend([line, "\n"]),
                }
            }
            next += 1;
        }
        Ok(composed)
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga;

    use super::*;
    use crate::clusters::GridUniform;
    use crate::prepare::{LightUniform, ViewUniform};

    fn parse(name: &str) -> naga::Module {
        let source = ShaderLibrary::default().compose(name, true).unwrap();
        naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)))
    }

    fn wgsl_layout(module: &str, name: &str) -> (Vec<(String, usize)>, usize) {
        let module = parse(module);
        let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
        (members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(), *span as usize)
    }

    macro_rules! rust_layout {
        ($type:ty: $($field:ident),*) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($type, $field))),*], size_of::<$type>())
        };
    }

    #[test]
    fn every_module_is_valid_with_only_its_own_imports() {
        for name in ShaderLibrary::names() {
            let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
            validator.validate(&parse(name)).unwrap_or_else(|error| panic!("{name}: {error:?}"));
        }
    }

    #[test]
    fn rust_and_wgsl_agree_on_every_field_offset() {
        assert_eq!(
            wgsl_layout("view", "View"),
            rust_layout!(ViewUniform: projection, rotation, eye, is_perspective, fog_color, fog_density,
                fog_height_falloff, fog_max_opacity, local_light_count, directional_light_count, tone_curve,
                exposure, white_point, color_ceiling, middle, pitch)
        );
        assert_eq!(
            wgsl_layout("light", "Light"),
            rust_layout!(LightUniform: position, inverse_range, strength, cos_outer, direction, inverse_penumbra)
        );
        assert_eq!(
            wgsl_layout("cluster_grid", "ClusterGrid"),
            rust_layout!(GridUniform: size, capacity, near, slices_per_log, light_count, boxes)
        );
        assert_eq!(wgsl_layout("light", "Lights").1, size_of::<LightUniform>() * LightUniform::SLOTS);
    }
}
