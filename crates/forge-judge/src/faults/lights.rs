//! Faults of lights: which are drawn, where they point, and how they fade.

use forge_case::case::{Case, Feature};
use forge_case::text::word;
use forge_oracle::scene::Light;
use forge_oracle::{Aimed, ConeCurve, Fault, RangeWindow};
use serde_json::json;

use super::{Context, Model, Patch, Plant, Record, Step};

pub(super) fn all_kinds() -> Vec<Record> {
    let aimed = |fault: fn(Aimed) -> Fault| {
        [("all", Aimed::All), ("directional", Aimed::Directional), ("spot", Aimed::Spot)]
            .map(|(name, aimed)| Model::of(fault(aimed)).form(json!({ "lights": name })))
    };
    let missing = |index| Model::of(Fault::LightMissing(index)).form(json!({ "light": index }));
    let drop_last = |case: &mut Case| _ = case.scene.lights.pop_if(|light| light.atmosphere().is_none());
    let flipped = "var light = original(slot); light.direction = -light.direction; return light;";
    vec![
        Record::new("light-missing", "look for a limit on lights, or a loop that is one short")
            .local()
            .models(move |context| (0..context.case.scene.lights.len()).map(missing))
            .planted(Plant { patches: Box::new(skip_sun), ..Plant::in_scene(drop_last) }),
        Record::new("direction-unnormalised", "normalise a light's direction")
            .models(move |_| aimed(Fault::DirectionUnnormalised))
            .planted(Plant::hooks_for(restore_lengths)),
        Record::new("direction-flipped", "a direction is the way that light travels, and L is its opposite")
            .models(move |context| {
                let of_rects = Model::of(Fault::DirectionFlipped(Aimed::Rect)).form(json!({ "lights": "rect" }));
                aimed(Fault::DirectionFlipped).into_iter().chain(has_rect(context.case).then_some(of_rects))
            })
            .planted(Plant::hook("light", "light_at", flipped))
            .planted(Plant::in_scene(reverse_rects).only(has_rect).named("rect-reversed")),
    ]
}

pub(super) fn falloff() -> Vec<Record> {
    let unsquared = "return sqrt(original(distance_squared, inverse_range));";
    let in_half = "return quantizeToF16(original(distance_squared, inverse_range, decay));";
    let cut_off =
        "let share = original(distance_squared, inverse_range, decay); return select(share, 0.0, share < 0.001);";
    let mut records = vec![
        Record::new("window-unsquared", "matches glTF's recommended curve; this convention squares it")
            .drawn_as(Fault::Window(RangeWindow::Unsquared))
            .planted(Plant::hook("light", "range_window", unsquared)),
        Record::new("window-missing", "the light's range is ignored")
            .drawn_as(Fault::Window(RangeWindow::None))
            .planted(Plant::in_scene(forget_ranges)),
        Record::new("decay-ignored", "the light's decay does not reach the shader")
            .drawn_as(Fault::DecayIgnored)
            .planted(
                Plant::hook("light", "falloff_divisor", "return original(distance_squared, 2.0);").only(has_decay),
            ),
        Record::new("decay", "light falls off by the wrong power of distance; the default is the inverse square")
            .models(|context| [decay(context)])
            .planted(Plant::hook("light", "falloff_divisor", "return original(distance_squared, 1.0);")),
        Record::hinting("near-clamp-missing", |convention| {
            format!("under this convention a light grows no brighter within {} m", convention.near_clamp)
        })
        .drawn_as(Fault::NearClampMissing)
        .planted(Plant::hook("light", "falloff_divisor", "return pow(distance_squared, decay / 2.0);")),
    ];
    records.extend(clusters());
    records.extend([
        Record::new("attenuation-half-precision", "attenuation passes through a mediump or half value")
            .local()
            .models(|_| [(false, false), (true, false), (false, true), (true, true)].map(half_precision))
            .planted(Plant::hook("light", "attenuation", in_half)),
        Record::new("attenuation-cutoff", "small attenuation is set to zero, but a bright light still shows there")
            .models(|_| {
                CUTOFFS.map(|below| Model::of(Fault::AttenuationCutoff(below)).form(json!({ "below": below })).alone())
            })
            .planted(Plant::hook("light", "attenuation", cut_off)),
    ]);
    records
}

const CUTOFFS: [f64; 13] =
    [1e-3, 1e-2, 1e-4, 1.0 / 256.0, 1e-5, 0.1, 5e-3, 5e-2, 5e-4, 2e-3, 2e-2, 2e-4, 1.0 / 16384.0];

/// An exponent near to what a light asks for would fit many small errors. One near 2 is `decay-ignored`.
fn decay(context: &Context) -> Model {
    let asked = Vec::from_iter(context.case.scene.lights.iter().filter_map(|light| match *light {
        Light::Point { decay, .. } | Light::Spot { decay, .. } => Some(decay),
        _ => None,
    }));
    let is_far = |exponent: f64, from: f64| (exponent - from).abs() >= 0.05;
    Model::fitted(&["exponent"], [[2.0], [1.0], [0.0], [3.0]], |exponent| Step::Render(Fault::Decay(exponent[0]))).only(
        move |fitted| {
            let exponent = fitted[0];
            (0.0..=4.0).contains(&exponent) && is_far(exponent, 2.0) && asked.iter().any(|&own| is_far(exponent, own))
        },
    )
}

fn has_decay(case: &Case) -> bool {
    case.needs().contains(&Feature::LightDecay)
}

fn half_precision((truncates, flushes): (bool, bool)) -> Model {
    Model { is_vague: true, ..Model::of(Fault::AttenuationHalf { truncates, flushes }).alone() }
}

fn clusters() -> [Record; 3] {
    let wrapped = "
        var list = original(cluster);
        list.count = select(list.count, list.count & 0xffu, list.is_binned);
        return list;";
    let skipped = "
        let light = light_at(listed_light(list, at));
        if (-light.position.z - grid.near) * light.inverse_range < 1.0 && light.inverse_range > 0.0 {
            return vec3f(0.0);
        }
        return original(point, list, at);";
    [
        Record::new("cluster-xy-dropped", "the cluster's index lacks its tile; only the slice is used")
            .models(|context| [Model::of(Fault::ClusterXyDropped(context.case.cluster_grid)).alone()])
            .planted(Plant::hook("deferred_pass", "cluster_index", "return original(vec3u(0u, 0u, cell.z));")),
        Record::new("cluster-count-8bit", "a cluster's count of lights needs 9 bits")
            .models(|context| [Model::of(Fault::ClusterCount8Bit(context.case.cluster_grid)).alone()])
            .planted(Plant::hook("deferred_pass", "light_list", wrapped)),
        Record::new(
            "cluster-near-slice",
            "lights that cross the near plane are lost; clamp their depth before projecting",
        )
        .models(|_| [Model::of(Fault::ClusterNearSlice).alone()])
        .planted(Plant::hook("deferred_pass", "reflected_from_listed", skipped)),
    ]
}

pub(super) fn cones() -> Vec<Record> {
    let angle = || {
        let starts = [1.0, 0.5, 2.0, 0.7, 0.85, 1.2, 1.5].map(|factor| [factor]);
        Model::fitted(&["factor"], starts, |factor| Step::Render(Fault::ConeAngle(factor[0])))
            .only(|factor| (factor[0] - 1.0).abs() >= 0.005 && factor[0] > 0.0)
    };
    vec![
        Record::hinting("cone-linear", |convention| {
            format!("this convention's curve across the penumbra is {}", word(&convention.cone))
        })
        .drawn_as(Fault::Cone(ConeCurve::Linear))
        .planted(Plant::hook("light", "penumbra", "return t;")),
        Record::hinting("cone-squared", |convention| match convention.cone {
            ConeCurve::Squared => "the curve is right, but this convention has another leastPenumbra".into(),
            other => format!("matches glTF's recommended curve; this convention's is {}", word(&other)),
        })
        .models(squared_cones)
        .planted(Plant::hook("light", "penumbra", "return t * t;")),
        Record::new("penumbra-inverted", "the inner angle is from the axis; three.js's penumbra is 1 − inner / outer")
            .drawn_as(Fault::PenumbraInverted)
            .planted(Plant::in_scene(|case| reshape_cones(case, |[inner, outer]| [outer - inner, outer]))),
        Record::new("cone-angle", "cone angles are from the axis, so half the full opening")
            .models(move |_| [angle()])
            .planted(Plant::in_scene(|case| reshape_cones(case, |[inner, outer]| [inner / 2.0, outer / 2.0]))),
    ]
}

/// glTF's curve also widens a very narrow penumbra, which not every engine that squares it does.
fn squared_cones(context: &Context) -> [Model; 2] {
    let mut unwidened = context.convention;
    (unwidened.cone, unwidened.least_penumbra) = (ConeCurve::Squared, f64::MIN_POSITIVE);
    [Model::of(Fault::Cone(ConeCurve::Squared)), Model::of(Fault::Convention(unwidened)).alone()]
}

fn has_rect(case: &Case) -> bool {
    case.needs().contains(&Feature::AreaLights)
}

fn reverse_rects(case: &mut Case) {
    for light in &mut case.scene.lights {
        if let Light::Rect { u, v, .. } = light {
            std::mem::swap(u, v);
        }
    }
}

fn forget_ranges(case: &mut Case) {
    for light in &mut case.scene.lights {
        if let Light::Point { range, .. } | Light::Spot { range, .. } = light {
            *range = None;
        }
    }
}

fn reshape_cones(case: &mut Case, reshape: fn([f64; 2]) -> [f64; 2]) {
    for light in &mut case.scene.lights {
        if let Light::Spot { inner_cone_deg, outer_cone_deg, .. } = light {
            [*inner_cone_deg, *outer_cone_deg] = reshape([*inner_cone_deg, *outer_cone_deg]);
        }
    }
}

/// The engine normalises directions before the GPU sees them, so the shader is told each one's length.
fn restore_lengths(case: &Case) -> Vec<Patch> {
    let length = |direction: &[f64; 3]| direction.iter().map(|axis| axis * axis).sum::<f64>().sqrt();
    // Its slots hold point lights, then spots, then directional lights.
    let mut slots =
        Vec::from_iter(case.scene.lights.iter().filter(|light| light.is_punctual()).map(|light| match light {
            Light::Spot { direction, .. } => (1, length(direction)),
            Light::Directional { direction, .. } => (2, length(direction)),
            _ => (0, 1.0),
        }));
    slots.sort_by_key(|slot| slot.0);
    if slots.iter().all(|slot| slot.1 == 1.0) {
        return Vec::new();
    }
    let lengths = Vec::from_iter(slots.iter().map(|slot| format!("{:?}f", slot.1 as f32))).join(", ");
    let scaled = "var light = original(slot); light.direction *= lengths[slot]; return light;";
    vec![Patch::new("light", "light_at", scaled).with_globals(format!("var<private> lengths = array({lengths});"))]
}

/// A sun that was taken from the scene would take its sky too, which is another fault.
fn skip_sun(case: &Case) -> Vec<Patch> {
    let last_is_dark = "
        var light = original(index);
        light.illuminance *= f32(index + 1u < view.directional_light_count);
        return light;";
    let sun = case.scene.lights.last().and_then(Light::atmosphere);
    Vec::from_iter(sun.map(|_| Patch::new("light", "directional_light", last_is_dark)))
}
