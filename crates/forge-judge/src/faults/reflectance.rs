//! Faults of the standard material's lobes, and the choices of another convention.

use std::f64::consts::PI;

use forge_case::case::Feature;
use forge_case::convention::{Choice, each_choice};
use forge_case::text::word;
use forge_oracle::{Convention, Diffuse, Fault, FogStage, Fresnel, Multiscatter, Reflection, SmithVisibility};
use serde_json::json;

use super::{Context, Model, Patch, Plant, Record, Step};

pub(super) fn records() -> Vec<Record> {
    let separable = "
        let to_light = n_dot_l + sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_l * n_dot_l);
        let to_eye = n_dot_v + sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_v * n_dot_v);
        return 1.0 / (to_light * to_eye);";
    let dimmed = "
        var diffuse = original(point, light, n_dot_l);
        if HAS_FULL_LIGHTING && point.surface.inputs.shading == STANDARD && n_dot_l > 0.0 {
            let halfway = normalize(light.toward_light + point.toward_eye);
            diffuse *= 1.0 - fresnel(point.lobe.f0, saturate(dot(point.toward_eye, halfway)));
        }
        return diffuse;";
    vec![
        Record::new(
            "multiscatter-missing",
            "this convention restores the energy that one bounce loses, for direct light too",
        )
        .drawn_as(Fault::Multiscatter(Multiscatter::None))
        .planted(Plant::hook("brdf", "multiple_scattering", "return vec3f(0.0);")),
        Record::new("fresnel-schlick", "this convention uses Karis's exponential, and not the fifth power")
            .drawn_as(Fault::Fresnel(Fresnel::Schlick))
            .planted(Plant::hook("brdf", "fresnel_weight", "return pow(max(1.0 - v_dot_h, 1e-7), 5.0);")),
        Record::hinting("diffuse-fresnel", |convention| {
            format!(
                "the diffuse term is dimmed by the specular lobe's 1 − F; this convention's weight is {}",
                word(&convention.diffuse_weight)
            )
        })
        .drawn_as(Fault::DiffuseFresnel)
        .planted(Plant::hook("shading/lobes", "diffuse_lobe", dimmed)),
        Record::new("smith-separable", "masking and shadowing should be height-correlated")
            .drawn_as(Fault::SmithSeparable)
            .planted(Plant::hook("brdf", "smith", separable)),
        Record::new("roughness-unsquared", "GGX's α is the square of roughness")
            .drawn_as(Fault::RoughnessUnsquared)
            .planted(Plant::hook("brdf", "ggx_alpha", "return roughness;")),
        Record::new("ortho-view-from-eye", "an orthographic view vector is the same at every pixel")
            .drawn_as(Fault::OrthoViewFromEye)
            .planted(Plant::hook("shading/lobes", "direction_to_eye", "return -normalize(position);")),
        Record::hinting("roughness-floor", |convention| {
            format!(
                "this convention's least roughness is {}",
                convention.roughness_floor.max(convention.alpha_floor.sqrt()) as f32
            )
        })
        .models(|_| [roughness_floor()])
        .planted(Plant::hook("mesh", "floored_roughness", "return max(roughness, 0.089);")),
    ]
}

pub(super) fn lobes() -> Vec<Record> {
    let model = |(name, part)| {
        let step = move |k: &[f64]| Step::Render(Fault::LobeGain(part, k[0]));
        Model::fitted(&["k"], [[1.0], [0.1], [4.0]], step)
            .form(json!({ "lobe": name }))
            .only(|k| k[0] >= 0.0 && (k[0] - 1.0).abs() >= 0.005)
    };
    let parts = [
        ("diffuse", Reflection::Diffuse),
        ("specular", Reflection::Specular),
        ("single-scattering", Reflection::SingleScattering),
        ("multiple-scattering", Reflection::MultipleScattering),
    ];
    let doubled = Plant::hook("shading/lobes", "specular_lobe", "return 2.0 * original(point, light, n_dot_l);");
    vec![
        Record::new("lobe-scaled", "look for a lost π, 4 or weight in that lobe of the BRDF")
            .models(move |_| parts.map(|part| Model { famous: &FAMOUS_LOBE_GAINS, ..model(part) }))
            .planted(doubled.only(|case| case.needs() == [Feature::StandardMaterial].into())),
    ]
}

const FAMOUS_LOBE_GAINS: [(f64, &str); 2] = [
    (PI, "the factor is π: that lobe lacks its 1/π"),
    (1.0 / PI, "the factor is 1/π: that lobe is divided by π twice"),
];

fn roughness_floor() -> Model {
    let starts = [0.001, 0.03, 0.045, 0.06, 0.089, 0.2].map(|floor| [floor]);
    Model::fitted(&["floor"], starts, |floor| Step::Render(Fault::RoughnessFloor(floor[0])))
        .only(|floor| (0.0..=0.25).contains(&floor[0]))
}

pub(super) fn conventions() -> Vec<Record> {
    let hammon = "return 0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, sqrt(alpha_squared)), 1e-6);";
    let webgl = vec![
        Patch::new("brdf", "bounce_ratio", "return trapped * mean_fresnel;"),
        Patch::new("tone", "aces_denominator", "return x * (0.983729 * x + 0.4329510) + 0.238081;"),
    ];
    vec![
        Record::new(
            "other-convention",
            "it is right by that convention; pass it as --convention if it is the one you mean",
        )
        .models(other_conventions)
        .planted(Plant::hooks(webgl)),
        Record::new("other-choice", "it is right but for this one choice; if you mean it, set it in a convention file")
            .models(other_choices)
            .planted(Plant::hook("brdf", "smith", hammon)),
    ]
}

fn other_conventions(context: &Context) -> Vec<Model> {
    let others = Convention::ALL.iter().filter(|(_, other)| *other != context.convention);
    others.map(|&(name, other)| Model::of(Fault::Convention(other)).form(json!({ "convention": name }))).collect()
}

/// The convention in force, with one choice of another.
fn other_choices(Context { convention, .. }: &Context) -> Vec<Model> {
    // No preset makes these.
    let mut others = *convention;
    others.visibility = SmithVisibility::Hammon;
    others.diffuse = Diffuse::Burley;
    others.fog_stage = FogStage::Display;

    let sources = Convention::ALL.iter().map(|(_, preset)| preset).chain([&others]);
    let mut tried = vec![*convention];
    let mut models = Vec::new();
    for Choice { name, value, taken } in sources.flat_map(|source| each_choice(source, convention)) {
        if !tried.contains(&taken) {
            tried.push(taken);
            let model = Model::of(Fault::Convention(taken)).form(json!({ "choice": name, "value": value })).alone();
            models.push(Model { is_generic: true, implied_by: fault_for(&name), ..model });
        }
    }
    models
}

/// The fault that says more than `other-choice` does of that choice, wherever both fit.
fn fault_for(choice: &str) -> Option<&'static str> {
    Some(match choice {
        "rangeWindow" => "window-unsquared",
        "nearClamp" => "near-clamp-missing",
        "cone" => "cone-squared",
        "fresnel" => "fresnel-schlick",
        "diffuseWeight" => "diffuse-fresnel",
        "multiscatter" => "multiscatter-missing",
        "fogDistance" => "fog-view-depth",
        "toneClamp" => "tone-clamp-missing",
        "encoding" => "gamma-2.2",
        _ => return None,
    })
}
