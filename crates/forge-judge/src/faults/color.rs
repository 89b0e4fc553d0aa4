//! Faults of units and channels.

use std::f64::consts::{FRAC_1_PI, PI};

use forge_case::case::Case;
use forge_oracle::Fault;
use forge_oracle::scene::Medium;
use serde_json::json;

use super::{Context, Model, Plant, Recolor, Record, Step, fields};

const FAMOUS_GAINS: [(f64, &str); 6] = [
    (PI, "the factor is π: a Lambert term lacks its 1/π, or intensities are scaled as in three.js before r155"),
    (FRAC_1_PI, "the factor is 1/π: something is divided by π twice"),
    (4.0 * PI, "the factor is 4π: candela are converted to lumens"),
    (0.25 * FRAC_1_PI, "the factor is 1/(4π): candela are taken for lumens"),
    (2.0, "the factor is 2: a light or a pass is added twice"),
    (0.5, "the factor is 1/2: a sum is averaged, or a blend is half applied"),
];

/// A smaller gain or offset would fit only by the further store that it is allowed.
const LEAST_CHANGE: f64 = 1e-4;

/// What a change of colour touches: its name, and its step. With no step, it is the lights.
type Scope = (&'static str, Option<fn(Recolor) -> Step>);

pub(super) fn records() -> Vec<Record> {
    let offset = "return vec4f(storable(original(point, from_local).rgb + 0.004), 1.0);";
    vec![
        Record::new("gain", "look for a unit conversion or a stray multiplier")
            .models(|context| scopes(context).into_iter().map(gain))
            .planted(Plant::hook("surface", "reflected", "return original(point, light) * 1.02;")),
        Record::new("channel-swap", "check the target's channel order; OpenCV and swap chains use BGR")
            .models(|context| scopes(context).into_iter().flat_map(swaps))
            .planted(Plant::hook("surface", "scene_color", "return original(point, from_local).bgra;")),
        Record::new("offset", "look for an ambient term, or a target that is not cleared")
            .models(|context| scopes(context).into_iter().filter_map(offset_in))
            .planted(Plant::hook("surface", "scene_color", offset)),
        Record::new(
            "channel-gain",
            "look for a white balance, or a colour that is converted or decoded when it should not be",
        )
        .models(|context| scopes(context).into_iter().map(channel_gain))
        .planted(Plant::hook(
            "surface",
            "reflected",
            "return original(point, light) * vec3f(1.05, 1.0, 0.93);",
        )),
    ]
}

/// Faults of the range and the space in which colours are worked out.
pub(super) fn ranges() -> Vec<Record> {
    let clamped = "return vec4f(min(original(point, from_local).rgb, vec3f(1.0)), 1.0);";
    let decoded = "
        let color = original(point, from_local).rgb;
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(1.0 / 0.41666)), color / 12.92, color <= vec3f(0.04045)), 1.0);";
    let is_plain = |case: &Case| case.tags.iter().any(|tag| tag == "lambert-only") && case.needs().is_empty();
    let in_srgb = || Step::All(vec![Step::edit(fields::encode_colors), Step::Surfaces(Recolor::Decoded)]);
    vec![
        Record::new("output-clamped", "radiance is clamped before it is stored; use a float target, and no saturate")
            .models(|_| clamps())
            .planted(Plant::hook("surface", "scene_color", clamped).only(is_plain)),
        Record::new("lighting-in-srgb", "colours are lit while they are still sRGB encoded; decode them first")
            .models(move |context| context.is_lit_by(|_| true).then(|| Model::new(in_srgb())))
            .planted(
                Plant {
                    scene: Box::new(|case| fields::encode_colors(&mut case.scene)),
                    ..Plant::hook("surface", "scene_color", decoded)
                }
                .only(is_plain),
            ),
    ]
}

fn clamps() -> Vec<Model> {
    let clamp = |(scope, step): (&str, fn(Recolor) -> Step)| {
        let model = Model::fitted(&["at"], [[1.0], [8.0], [100.0]], move |most| step(Recolor::Ceiling(most[0])));
        model.form(json!({ "scope": scope })).only(|most| most[0] >= 1.0)
    };
    vec![clamp(("surfaces", Step::Surfaces)), clamp(("image", Step::Image))]
}

fn scopes(context: &Context) -> Vec<Scope> {
    let mut scopes = Vec::<Scope>::new();
    if context.is_lit_by(|_| true) {
        scopes.push(("lights", None));
    }
    scopes.push(("surfaces", Some(Step::Surfaces)));
    if context.case.scene.media().contains(&Medium::Skybox) {
        scopes.push(("sky", Some(Step::Sky)));
    }
    scopes.push(("image", Some(Step::Image)));
    scopes
}

fn scaled(step: Option<fn(Recolor) -> Step>, gain: [f64; 3]) -> Step {
    step.map_or(Step::Render(Fault::LightGain(gain)), |step| step(Recolor::Gain(gain)))
}

fn gain((scope, step): Scope) -> Model {
    let model = Model::fitted(&["k"], [[1.0], [0.1], [10.0]], move |k| scaled(step, [k[0]; 3]));
    Model {
        famous: &FAMOUS_GAINS,
        ..model.form(json!({ "scope": scope })).only(|k| k[0] > 1e-6 && (k[0] - 1.0).abs() > LEAST_CHANGE)
    }
}

fn channel_gain((scope, step): Scope) -> Model {
    let model = Model::fitted(&["r", "g", "b"], [[1.0; 3]], move |k| scaled(step, [k[0], k[1], k[2]]))
        .form(json!({ "scope": scope }))
        .only(|k| {
            k.iter().all(|k| *k >= 0.0)
                && k.iter().any(|k| *k > 1e-6)
                && k.iter().any(|k| (k - 1.0).abs() > LEAST_CHANGE)
        })
        .alone();
    Model { implied_by: Some("gain"), ..model }
}

fn swaps((scope, step): Scope) -> Vec<Model> {
    let Some(step) = step else { return Vec::new() };
    let swap = |order: [usize; 3]| {
        let name = String::from_iter(order.map(|channel| ['R', 'G', 'B'][channel]));
        Model::new(step(Recolor::Order(order))).form(json!({ "order": name, "scope": scope }))
    };
    [[2, 1, 0], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1]].map(swap).into()
}

fn offset_in((scope, step): Scope) -> Option<Model> {
    let step = step?;
    let model = Model::fitted(&["amount"], [[0.0]], move |amount| step(Recolor::Offset(amount[0])));
    Some(model.form(json!({ "scope": scope })).only(|amount| amount[0].abs() > LEAST_CHANGE))
}
