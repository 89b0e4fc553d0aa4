//! What a producer must be able to draw for a case. It is derived from the case's content, and never declared in it.

use std::collections::BTreeSet;

use forge_oracle::scene::{AlphaMode, FogKind, Light, Material, MaterialLayer, MipFilter, Object, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Case, ColorDomain, Lane};
use crate::error::{Error, Result, nearest};
use crate::text::word;

pub type Features = BTreeSet<Feature>;

/// Forward renderers hold lights in uniforms, and few have room for more.
const FEW_LIGHTS: usize = 16;

/// Declares the features, with those that the first release had apart from the rest.
macro_rules! features {
    (first_release { $($(#[$first_doc:meta])* $first:ident,)* } later { $($(#[$later_doc:meta])* $later:ident,)* }) => {
        /// Something that a case may need, and a producer may have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Feature {
            $($(#[$first_doc])* $first,)*
            $($(#[$later_doc])* $later,)*
        }

        impl Feature {
            /// What a producer that declares nothing has. This never grows, so that its green run stays green.
            pub const FIRST_RELEASE: &[Self] = &[$(Self::$first),*];
            pub const ALL: &[Self] = &[$(Self::$first,)* $(Self::$later,)*];
        }
    };
}

features! {
    first_release {
        /// The metallic-roughness material.
        StandardMaterial,
        /// The gradient, which stands for a custom shader.
        CustomMaterial,
        Textures,
        Masking,
        Blending,
        AdditiveBlending,
        Particles,
        /// A background that is not opaque.
        TranslucentBackground,
        /// A skybox or an atmosphere.
        Sky,
        Overlay,
        /// More than 16 lights.
        ManyLights,
        HeightFog,
        /// An image taken after the tone curve, and before encoding.
        LinearLdr,
        DisplayEncoded,
        ToneLinear,
        ToneReinhard,
        ToneCineon,
        ToneAcesFilmic,
        ToneAgx,
        ToneNeutral,
        ToneReinhardExtended,
        /// Phases, anti-aliasing or bloom, which only the engine draws.
        Sequences,
    }
    later {
        LinearFog,
        SmoothstepFog,
        ExpFog,
        Exp2Fog,
        /// A light that falls off by another power than 2.
        LightDecay,
        ToneAcesHill,
        ToneAcesNarkowicz,
        ToneExponential,
        ToneHable,
        ToneHejl,
        ToneReinhardLuminance,
        ToneSomewhatBoring,
        /// A texture that is a PNG, JPEG or WebP file.
        ImageFiles,
        /// A minifying filter of its own, with or without generated levels.
        Mipmaps,
        /// A texture that has its own levels.
        GivenMipmaps,
        AnisotropicFiltering,
        NormalMaps,
        Emission,
        Occlusion,
        VertexColors,
        DoubleSided,
        /// A pose's scale, or a matrix.
        Scale,
        Skins,
        MorphTargets,
        Shadows,
        /// Ambient and hemisphere lights.
        AmbientLight,
        /// An environment, if only a constant one.
        Environment,
        /// One that differs with direction.
        EnvironmentMaps,
        /// One that is drawn as the background.
        EnvironmentBackground,
        AreaLights,
        /// This and the next five are the layers of a material.
        Ior,
        Specular,
        Clearcoat,
        Sheen,
        Anisotropy,
        Iridescence,
        /// No case needs this. It marks one that glTF cannot express, in a run that draws from glTF.
        BeyondGltf,
        /// Nor this. It marks one that the engine draws with compute shaders, in a run on WebGL2.
        Compute,
    }
}

impl Feature {
    /// The kinds of fog that engines have of their own.
    pub const STOCK_FOG: &[Self] = &[Self::LinearFog, Self::SmoothstepFog, Self::ExpFog, Self::Exp2Fog];

    /// What glTF has, and so what an engine's own loader draws.
    pub const GLTF: &[Self] = &[
        Self::StandardMaterial,
        Self::Textures,
        Self::Masking,
        Self::Blending,
        Self::ImageFiles,
        Self::Mipmaps,
        Self::NormalMaps,
        Self::Emission,
        Self::Occlusion,
        Self::VertexColors,
        Self::DoubleSided,
        Self::Scale,
        Self::Skins,
        Self::MorphTargets,
    ];

    /// glTF's material extensions.
    pub const LAYERS: &[Self] =
        &[Self::Ior, Self::Specular, Self::Clearcoat, Self::Sheen, Self::Anisotropy, Self::Iridescence];

    /// Words for several features at once.
    const SETS: [(&str, &[Self]); 4] =
        [("all", Self::ALL), ("gltf", Self::GLTF), ("layers", Self::LAYERS), ("stock-fog", Self::STOCK_FOG)];

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|feature| word(feature) == name)
    }
}

/// `features` after each of `words` in turn. A name adds, a name after `-` removes, and `none` starts again.
pub fn edited(mut features: Features, words: &[String]) -> Result<Features> {
    for typed in words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()) {
        let name = typed.trim_start_matches(['+', '-']).to_lowercase().replace('_', "-");
        let set = Feature::SETS.iter().find(|(set, _)| *set == name).map(|(_, set)| set.to_vec());
        match set.or_else(|| Some(vec![Feature::named(&name)?])) {
            _ if typed.eq_ignore_ascii_case("none") => features.clear(),
            Some(named) if typed.starts_with('-') => features.retain(|feature| !named.contains(feature)),
            Some(named) => features.extend(named),
            None => return Err(unknown(&name)),
        }
    }
    Ok(features)
}

fn unknown(name: &str) -> Error {
    let mut names = Vec::from_iter(Feature::ALL.iter().map(word));
    names.extend(["stock-fog", "gltf", "layers", "all", "none"].map(String::from));
    let hint = match nearest(name, names.iter().map(String::as_str)).first() {
        Some(near) => format!("did you mean {near}?"),
        None => "`forge-parity list` shows what each case needs".into(),
    };
    Error::input("feature-unknown", format!("there is no feature {name:?}"), names.join(", "), hint)
}

impl Case {
    pub fn needs(&self) -> Features {
        let mut needs = of_scene(&self.scene);
        if self.color_domain != ColorDomain::LinearHdr {
            // The curve `none` has no feature.
            needs.extend(Feature::named(&format!("tone-{}", word(&self.scene.camera.tonemap))));
            let is_encoded = self.color_domain == ColorDomain::DisplayEncoded;
            needs.insert(if is_encoded { Feature::DisplayEncoded } else { Feature::LinearLdr });
        }
        if let Some(timeline) = self.timeline() {
            needs.insert(Feature::Sequences);
            needs.extend(timeline.shots.iter().flat_map(|shot| of_scene(&shot.scene)));
        }
        needs
    }

    /// Whether it asks the engine for a GPU lane or a simulation. Any other producer may draw it as it likes.
    pub fn needs_compute(&self) -> bool {
        let is_simulated = |object: &Object| object.particles.as_ref().is_some_and(|own| own.motion.is_some());
        let simulates = |case: &Case| case.scene.objects.iter().any(is_simulated);
        self.lane.is_some_and(|lane| lane != Lane::Cpu)
            || simulates(self)
            || self.timeline().is_some_and(|timeline| timeline.shots.iter().any(simulates))
    }

    /// What it needs that is not among `features`.
    pub fn lacks(&self, features: &Features) -> Features {
        &self.needs() - features
    }
}

fn of_scene(scene: &Scene) -> Features {
    let decays =
        |light: &Light| matches!(light, Light::Point { decay, .. } | Light::Spot { decay, .. } if *decay != 2.0);
    let any_object = |is_it: fn(&Object) -> bool| scene.objects.iter().any(is_it);
    let has_sky = scene.skybox.is_some() || scene.lights.iter().any(|light| light.atmosphere().is_some());
    let any_light = |is_it: fn(&Light) -> bool| scene.lights.iter().any(is_it);
    let environment = scene.environment.as_ref();
    let mut needs = those_that_hold([
        (Feature::Particles, any_object(|object| object.particles.is_some())),
        (Feature::TranslucentBackground, scene.background[3] < 1.0),
        (Feature::Sky, has_sky),
        (Feature::Overlay, scene.overlay.is_some()),
        (Feature::ManyLights, scene.lights.len() > FEW_LIGHTS),
        (Feature::LightDecay, scene.lights.iter().any(decays)),
        (Feature::ImageFiles, scene.textures.iter().any(|texture| texture.data.is_some())),
        (Feature::GivenMipmaps, scene.textures.iter().any(|texture| !texture.levels.is_empty())),
        (Feature::VertexColors, any_object(|object| object.mesh.as_ref().is_some_and(|mesh| mesh.colors.is_some()))),
        (Feature::Scale, any_object(|object| object.pose.scale != [1.0; 3] || object.matrix.is_some())),
        (Feature::Skins, any_object(|object| !object.skin.is_empty())),
        (Feature::MorphTargets, any_object(|object| !object.morph_weights.is_empty())),
        (Feature::Shadows, any_light(|light| light.shadow().is_some())),
        (Feature::AmbientLight, any_light(|light| matches!(light, Light::Ambient { .. } | Light::Hemisphere { .. }))),
        (Feature::AreaLights, any_light(|light| matches!(light, Light::Rect { .. }))),
        (Feature::Environment, environment.is_some()),
        (Feature::EnvironmentMaps, environment.is_some_and(|own| own.color.is_none())),
        (Feature::EnvironmentBackground, environment.is_some_and(|own| own.background)),
    ]);
    needs.extend(scene.fog.map(|fog| match fog.kind {
        FogKind::Linear => Feature::LinearFog,
        FogKind::Smoothstep => Feature::SmoothstepFog,
        FogKind::Exp => Feature::ExpFog,
        FogKind::Exp2 => Feature::Exp2Fog,
        _ => Feature::HeightFog,
    }));
    let materials = scene.objects.iter().flat_map(|object| object.materials());
    needs.extend(materials.flat_map(|material| of_material(&scene.resolve(material))));
    needs
}

fn of_material(material: &Material) -> Features {
    let slots = || material.all_slots();
    let has = |layer| material.layers().is_some_and(|layers| layers.has(layer));
    let [_, _, _, normal, occlusion] = material.slots();
    let mode = material.alpha().mode;
    those_that_hold([
        (Feature::StandardMaterial, matches!(material, Material::Standard { .. })),
        (Feature::CustomMaterial, matches!(material, Material::Gradient { .. })),
        (Feature::Textures, slots().next().is_some()),
        (Feature::Mipmaps, slots().any(|slot| slot.min_filter.is_some() || slot.mip_filter != MipFilter::None)),
        (Feature::AnisotropicFiltering, slots().any(|slot| slot.anisotropy > 1)),
        (Feature::NormalMaps, normal.is_some()),
        (Feature::Occlusion, occlusion.is_some()),
        (Feature::Emission, matches!(material, Material::Standard { emissive, .. } if *emissive != [0.0; 3])),
        (Feature::DoubleSided, material.is_double_sided()),
        (Feature::Ior, has(MaterialLayer::Ior)),
        (Feature::Specular, has(MaterialLayer::Specular)),
        (Feature::Clearcoat, has(MaterialLayer::Clearcoat)),
        (Feature::Sheen, has(MaterialLayer::Sheen)),
        (Feature::Anisotropy, has(MaterialLayer::Anisotropy)),
        (Feature::Iridescence, has(MaterialLayer::Iridescence)),
        (Feature::Masking, mode == AlphaMode::Mask),
        (Feature::Blending, mode == AlphaMode::Blend),
        (Feature::AdditiveBlending, mode == AlphaMode::Additive),
    ])
}

fn those_that_hold(conditions: impl IntoIterator<Item = (Feature, bool)>) -> Features {
    conditions.into_iter().filter(|(_, holds)| *holds).map(|(feature, _)| feature).collect()
}

#[cfg(test)]
mod tests {
    use super::Feature::*;
    use super::*;
    use crate::case::bundled;

    fn after(words: &str) -> Result<Features> {
        edited([Textures, Sky].into(), &Vec::from_iter(words.split(',').map(String::from)))
    }

    #[test]
    fn words_add_and_remove_in_turn() {
        assert_eq!(after("masking, -sky").unwrap(), [Textures, Masking].into());
        assert_eq!(after("none,Stock_Fog,-exp-fog,").unwrap(), [LinearFog, SmoothstepFog, Exp2Fog].into());
        assert_eq!(after("all,-sky").unwrap().len(), Feature::ALL.len() - 1);
        assert_eq!(after("texture").unwrap_err().reason.hint, "did you mean textures?");
    }

    #[test]
    fn a_case_needs_what_is_in_it() {
        assert_eq!(Case::bundled("point-lambert-range").needs(), [].into());
        assert_eq!(Case::bundled("tone-agx-unit-srgb").needs(), [DisplayEncoded, ToneAgx].into());
        assert_eq!(Case::bundled("fog-lit-surfaces").needs(), [StandardMaterial, HeightFog].into());
        assert!(Case::bundled("material-custom-inherited").needs().contains(&CustomMaterial));
        assert!(Case::bundled("fxaa-edges").needs().contains(&Sequences));
    }

    #[test]
    fn every_feature_has_a_bundled_case() {
        let needed = Features::from_iter(bundled().unwrap().iter().flat_map(|entry| entry.case.needs()));
        assert_eq!(
            needed,
            Feature::ALL.iter().copied().filter(|feature| ![BeyondGltf, Compute].contains(feature)).collect()
        );
    }

    #[test]
    fn the_groups_and_tags_of_the_first_release_need_only_its_features() {
        let later_groups = [
            "ambient",
            "area-light",
            "decay",
            "engine-curves",
            "environment",
            "layered",
            "shadows",
            "stock-fog",
            "surfaces",
            "textures",
            "transforms",
        ];
        let first_tags = ["lambert-only", "fog-once", "authority"];
        for entry in bundled().unwrap() {
            let is_old = !later_groups.contains(&entry.group.unwrap())
                || entry.case.tags.iter().any(|tag| first_tags.contains(&tag.as_str()));
            let lacks = entry.case.lacks(&Feature::FIRST_RELEASE.iter().copied().collect());
            assert!(!is_old || lacks.is_empty(), "{} needs {lacks:?}", entry.case.case_id);
        }
    }
}
