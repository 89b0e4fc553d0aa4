//! The terms of a renderer, in the order in which they are identified. Each one's cases need only those before it.

use forge_case::convention::each_choice;
use forge_oracle::{Convention, Diffuse, FogStage, SmithVisibility};

pub struct Term {
    pub name: &'static str,
    /// Bundled cases. Those that need a feature which the producer lacks are left out.
    pub cases: &'static [&'static str],
    /// As a convention file names them. A term with none is right in only one way.
    pub choices: &'static [&'static str],
}

const fn term(name: &'static str, cases: &'static [&'static str], choices: &'static [&'static str]) -> Term {
    Term { name, cases, choices }
}

pub const TERMS: &[Term] = &[
    term("layout", &["unlit-layout"], &[]),
    term("Lambert lobe", &["directional-lambert-tilted", "light-behind-surface"], &["lambertMaterial", "leastNDotL"]),
    term("falloff", &["point-alone", "point-near-field", "point-inside-near-clamp"], &["falloff", "nearClamp"]),
    term("range", &["point-range-window", "point-lambert-range"], &["rangeWindow"]),
    term("cone", &["spot-lambert-penumbra", "spot-narrow-penumbra", "spot-hard-cone"], &["cone", "leastPenumbra"]),
    term(
        "specular lobe",
        &["standard-black-dielectric", "point-standard-rough-metal"],
        &["visibility", "fresnel", "f90", "multiscatter", "albedo", "alphaOffset", "lightRadius"],
    ),
    term(
        "diffuse lobe",
        &["point-standard-dielectric", "point-standard-half-metal", "grazing"],
        &["diffuse", "diffuseWeight", "fresnel", "visibility"],
    ),
    term("least roughness", &["roughness-floor"], &["roughnessFloor", "alphaFloor", "alphaOffset", "lightRadius"]),
    term(
        "curved surfaces",
        &["smooth-sphere", "standard-curved-rolled"],
        &["curvatureRoughness", "curvatureSpace", "facingAway", "leastNDotV"],
    ),
    term("orthographic view", &["standard-orthographic-flat"], &[]),
    term("encoding", &["tone-linear-unit-srgb", "tone-linear-over-ldr"], &["encoding", "toneClamp"]),
    term("ACES", &["tone-aces-filmic-unit-srgb", "tone-aces-filmic-unit-ldr"], &["aces"]),
    term("AgX", &["tone-agx-unit-srgb", "tone-agx-unit-ldr"], &["agx"]),
    term(
        "stock fog",
        &["linear-fog-ground", "smoothstep-fog-ground", "exp-fog-ground", "exp2-fog-ground", "exp2-fog-encoded"],
        &["fogDistance", "fogPower", "fogStage"],
    ),
    term("tangents", &["normal-map-derived", "normal-map-tangents"], &["tangents", "bitangent", "mirroredBitangent"]),
    term("ambient light", &["ambient-materials"], &["ambientWeight", "ambientSpecular"]),
    term(
        "environment",
        &["furnace-coloured-metal", "furnace-half-metal", "furnace-dielectric-rim"],
        &["environmentEnergy"],
    ),
    term("prefilter", &["environment-harmonics"], &["prefilter"]),
    term("occlusion", &["furnace-occluded"], &["occlusion"]),
    term("area light", &["rect-horizon"], &["areaHorizon"]),
    term("specular colour", &["specular-color"], &["diffuseDimming"]),
    term("clear coat", &["clearcoat"], &["coatLobe"]),
    term("sheen", &["sheen"], &["sheenVisibility", "sheenAlbedo"]),
    term("anisotropy", &["anisotropy-rotation", "anisotropy-texture"], &["anisotropyAxes", "anisotropyVisibility"]),
    term("iridescence", &["iridescence", "iridescence-furnace"], &["film"]),
];

/// Numbers that engines choose, besides those of the presets.
const NEAR_CLAMPS: [f64; 4] = [0.001, 0.01, 0.05, 0.1];
const ROUGHNESS_FLOORS: [f64; 12] = [0.001, 0.01, 0.02, 0.025, 0.03, 0.04, 0.05, 0.06, 0.07, 0.075, 0.08, 0.1];

/// Every preset, and conventions that between them make each other legitimate choice.
fn sources() -> Vec<Convention> {
    let with = |change: &dyn Fn(&mut Convention)| {
        let mut convention = Convention::THREE_WEBGPU;
        change(&mut convention);
        convention
    };
    let mut sources = Vec::from_iter(Convention::ALL.iter().map(|&(_, preset)| preset));
    sources.push(with(&|own| {
        (own.visibility, own.diffuse, own.fog_stage) = (SmithVisibility::Hammon, Diffuse::Burley, FogStage::Display)
    }));
    // The least that a convention may have, which stands for none.
    sources.push(with(&|own| own.least_penumbra = 1e-6));
    sources.extend(NEAR_CLAMPS.map(|metres| with(&|own| own.near_clamp = metres)));
    sources.extend(ROUGHNESS_FLOORS.map(|floor| with(&|own| own.roughness_floor = floor)));
    sources
}

impl Term {
    /// `base` with every legitimate combination of this term's choices, those with fewest changes first.
    pub fn variants(&self, base: Convention) -> Vec<Convention> {
        let (mut variants, sources) = (vec![(0, base)], sources());
        for name in self.choices {
            let choose = |source: &Convention, from: &Convention| {
                each_choice(source, from)
                    .into_iter()
                    .find(|choice| choice.name == *name)
                    .expect("a term's choices exist")
                    .taken
            };
            let mut others = Vec::new();
            for other in sources.iter().map(|source| choose(source, &base)) {
                others.extend((other != base && !others.contains(&other)).then_some(other));
            }
            let changed = variants
                .iter()
                .flat_map(|(changes, own)| others.iter().map(move |other| (changes + 1, choose(other, own))));
            variants.extend(Vec::from_iter(changed));
        }
        variants.sort_by_key(|&(changes, _)| changes);
        variants.into_iter().map(|(_, variant)| variant).filter(|variant| variant.validate().is_ok()).collect()
    }
}

#[test]
fn every_choice_of_a_convention_belongs_to_a_term_and_every_term_has_bundled_cases() {
    let listed =
        std::collections::BTreeSet::from_iter(TERMS.iter().flat_map(|term| term.choices).map(|name| name.to_string()));
    assert_eq!(
        listed,
        each_choice(&Convention::BEVY, &Convention::BEVY).into_iter().map(|choice| choice.name).collect()
    );
    assert!(TERMS.iter().flat_map(|term| term.cases).all(|id| forge_case::case::Case::bundled(id).laws.is_empty()));
}
