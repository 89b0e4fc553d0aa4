//! The conventions of real engines, each read from the source of the version that it names.

use super::*;

impl Convention {
    /// three.js r184's `WebGLRenderer`.
    pub const THREE_WEBGL: Self = Self {
        multiscatter: Multiscatter::ThreeWebgl,
        aces: AcesFit::ThreeWebgl,
        film: Film::FresnelAsF0,
        ..Self::THREE_WEBGPU
    };

    /// three.js r184's BRDF, with the window and cone that `KHR_lights_punctual` recommends. See [`Self::GLTF_SPEC`].
    pub const GLTF: Self =
        Self { range_window: RangeWindow::Unsquared, cone: ConeCurve::Squared, ..Self::THREE_WEBGPU };

    /// Both renderers of three.js r188.
    pub const THREE_R188: Self = Self {
        diffuse_weight: DiffuseWeight::Fresnel,
        multiscatter: Multiscatter::Gain,
        roughness_floor: 0.045,
        ambient_weight: AmbientWeight::Albedo,
        environment_energy: EnvironmentEnergy::Radiance,
        prefilter: Prefilter::Ggx,
        occlusion: Occlusion::MultiBounce,
        ambient_specular: true,
        film: Film::Fresnel,
        ..Self::THREE_WEBGL
    };

    /// three.js r160's `WebGLRenderer`.
    pub const THREE_R160: Self = Self { multiscatter: Multiscatter::None, ..Self::THREE_WEBGL };

    /// Babylon.js 9's `PBRMaterial` with glTF's light falloff, and otherwise its defaults.
    pub const BABYLON: Self = Self {
        range_window: RangeWindow::Squared,
        // The square root of 1e-7.
        near_clamp: 3.1622776601683794e-4,
        diffuse_weight: DiffuseWeight::F0,
        multiscatter: Multiscatter::Gain,
        albedo: AlbedoSource::Integrated,
        alpha_offset: 0.0005,
        light_radius: 1e-5,
        least_n_dot_l: 1e-7,
        least_n_dot_v: 1e-7,
        facing_away: FacingAway::Absolute,
        encoding: Encoding::Power22,
        fog_distance: FogDistance::Radial,
        fog_power: 2.2,
        tangents: Tangents::Derivatives,
        mirrored_bitangent: true,
        ambient_weight: AmbientWeight::F0,
        environment_energy: EnvironmentEnergy::Gain,
        occlusion: Occlusion::Squared,
        diffuse_dimming: DiffuseDimming::PerChannel,
        coat_lobe: CoatLobe::Kelemen,
        sheen_visibility: SheenVisibility::Ashikhmin,
        sheen_albedo: SheenAlbedo::IntegratedAtView,
        film: Film::F0,
        ..Self::GLTF_SPEC
    };

    /// Bevy 0.20's `StandardMaterial`, without the feature `dfg_lut`.
    pub const BEVY: Self = Self {
        range_window: RangeWindow::Squared,
        near_clamp: 0.01,
        least_penumbra: 1e-4,
        diffuse: Diffuse::BurleyAlpha,
        lambert_material: Diffuse::BurleyAlpha,
        diffuse_weight: DiffuseWeight::None,
        f90: F90::FromF0,
        multiscatter: Multiscatter::Gain,
        albedo: AlbedoSource::KarisFit,
        // The square of 0.089.
        alpha_floor: 0.007921,
        least_n_dot_v: 1e-4,
        facing_away: FacingAway::Clamped,
        tone_clamp: ToneClamp::Display,
        fog_distance: FogDistance::Radial,
        bitangent: Bitangent::Pixel,
        mirrored_bitangent: true,
        ..Self::GLTF_SPEC
    };

    /// pygfx 0.17's `MeshStandardMaterial`.
    pub const PYGFX: Self = Self {
        curvature_space: CurvatureSpace::World,
        sheen_albedo: SheenAlbedo::Constant,
        anisotropy_visibility: AnisotropyVisibility::Capped,
        film: Film::MixedFresnel,
        ..Self::THREE_R160
    };

    /// PlayCanvas 2's inverse-square lights and its fog. Its specular lobes are not modelled, so it suits Lambert materials.
    pub const PLAYCANVAS: Self = Self {
        falloff: Falloff::PlusOne,
        range_window: RangeWindow::Squared,
        cone: ConeCurve::Smoothstep,
        diffuse_weight: DiffuseWeight::None,
        agx: AgxMatrices::Playcanvas,
        tone_clamp: ToneClamp::Display,
        fog_distance: FogDistance::Window,
        tangents: Tangents::Derivatives,
        ..Self::GLTF_SPEC
    };

    /// Appendix B of glTF 2.0, with the light curves that `KHR_lights_punctual` recommends.
    pub const GLTF_SPEC: Self = Self {
        near_clamp: 1e-6,
        fresnel: Fresnel::Schlick,
        diffuse_weight: DiffuseWeight::Fresnel,
        multiscatter: Multiscatter::None,
        roughness_floor: 0.0,
        curvature_roughness: false,
        facing_away: FacingAway::OneSided,
        aces: AcesFit::ThreeWebgl,
        tangents: Tangents::Mikktspace,
        ambient_weight: AmbientWeight::Albedo,
        environment_energy: EnvironmentEnergy::Radiance,
        prefilter: Prefilter::Ggx,
        occlusion: Occlusion::Plain,
        area_horizon: AreaHorizon::Clipped,
        diffuse_dimming: DiffuseDimming::Greatest,
        coat_lobe: CoatLobe::ViewFresnel,
        sheen_visibility: SheenVisibility::Charlie,
        sheen_albedo: SheenAlbedo::Integrated,
        anisotropy_axes: AnisotropyAxes::Crossed,
        ..Self::GLTF
    };

    /// Every built-in convention, with its name.
    pub const ALL: &[(&str, Self)] = &{
        let mut all = [("", Self::THREE_WEBGPU); PRESETS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = (PRESETS[index].name, PRESETS[index].convention);
            index += 1;
        }
        all
    };

    /// The built-in convention called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Preset::named(name).map(|preset| preset.convention)
    }

    /// One line on the built-in convention called `name`.
    pub fn summary(name: &str) -> Option<&'static str> {
        Preset::named(name).map(|preset| preset.summary)
    }
}

struct Preset {
    name: &'static str,
    convention: Convention,
    summary: &'static str,
}

impl Preset {
    fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }
}

const PRESETS: &[Preset] = &[
    Preset {
        name: "three-webgpu",
        convention: Convention::THREE_WEBGPU,
        summary: "three.js r184's WebGPURenderer: the default, and the authority",
    },
    Preset {
        name: "three-webgl",
        convention: Convention::THREE_WEBGL,
        summary: "three.js r184's WebGLRenderer, whose multiple scattering and ACES fit differ slightly",
    },
    Preset {
        name: "gltf",
        convention: Convention::GLTF,
        summary: "three.js r184's BRDF with glTF's light curves; gltf-spec has glTF's own BRDF",
    },
    Preset {
        name: "three-r188",
        convention: Convention::THREE_R188,
        summary: "three.js r188, both renderers: Fresnel dims the diffuse, and multiple scattering is a gain",
    },
    Preset {
        name: "babylon",
        convention: Convention::BABYLON,
        summary: "Babylon.js 9's PBRMaterial with glTF light falloff: power 2.2 output, and radial fog",
    },
    Preset {
        name: "bevy",
        convention: Convention::BEVY,
        summary: "Bevy 0.20's StandardMaterial: Burley's diffuse on every material, a gain from Karis's fit, and radial fog",
    },
    Preset {
        name: "pygfx",
        convention: Convention::PYGFX,
        summary: "pygfx 0.17: three.js's lobes with no multiple scattering, and world-space curvature",
    },
    Preset {
        name: "playcanvas",
        convention: Convention::PLAYCANVAS,
        summary: "PlayCanvas 2's falloff of 1 / (d² + 1) and its fog, for Lambert materials only",
    },
    Preset {
        name: "gltf-spec",
        convention: Convention::GLTF_SPEC,
        summary: "glTF 2.0's Appendix B, with the light curves that KHR_lights_punctual recommends",
    },
    Preset {
        name: "three-r160",
        convention: Convention::THREE_R160,
        summary: "three.js r160's WebGLRenderer: r184's with no multiple scattering",
    },
];
