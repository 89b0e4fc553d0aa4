//! Faults of ambient light, environments and occlusion.

use std::f64::consts::{FRAC_1_PI, PI};

use forge_case::case::{Case, Feature, Pipeline};
use forge_oracle::Fault;
use forge_oracle::scene::Material;
use serde_json::json;

use super::record::draws;
use super::{Context, Model, Plant, Record, Step};

const FAMOUS_GAINS: [(f64, &str); 2] = [
    (PI, "the factor is π: irradiance is taken for radiance, so a Lambert term lacks its 1/π"),
    (FRAC_1_PI, "the factor is 1/π: radiance is taken for irradiance"),
];

pub(super) fn has_any(case: &Case) -> bool {
    has_ambient(case) || has_environment(case) || has_occlusion(case)
}

pub(super) fn records() -> Vec<Record> {
    let mirrored = |context: &Context| {
        let model = |(axis, name)| Model::of(Fault::EnvironmentMirrored(axis)).form(json!({ "axis": name }));
        Vec::from_iter([(0, "x"), (2, "z")].into_iter().filter(|_| has_map(context.case)).map(model))
    };
    let occluded = "return original(point, light) * point.surface.inputs.occlusion;";
    let decoded = "
        let encoded = original(image, place);
        return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));";
    vec![
        Record::new("occlusion-on-direct-light", "an occlusion map dims ambient light and the environment alone")
            .confined_to(
                has_occlusion,
                Fault::OcclusionOnDirect,
                Plant { pipeline: Pipeline::Urp, ..Plant::hook("surface", "reflected", occluded) },
            ),
        Record::new("occlusion-missing", "the occlusion map is not applied; it is in the red channel").confined_to(
            has_occluded_light,
            Fault::OcclusionMissing,
            Plant::hook("lighting/indirect", "openness", "return 1.0;"),
        ),
        Record::new("environment-flipped", "the environment is upside down; its first row is +Y").confined_to(
            has_map,
            Fault::EnvironmentMirrored(1),
            redirected("vec3f(own.x, -own.y, own.z)"),
        ),
        Record::new(
            "environment-mirrored",
            "the environment is mirrored; cube maps are left-handed, and the world is not",
        )
        .models(mirrored)
        .planted(redirected("vec3f(own.x, own.y, -own.z)").only(has_map)),
        Record::new(
            "environment-turned",
            "+X is the middle of the image, and rotationDeg turns it counter-clockwise from above",
        )
        .models(turns)
        .planted(redirected("vec3f(-own.z, own.y, own.x)").only(has_map)),
        Record::new("environment-as-srgb", "an HDR or EXR file is linear already, and needs no decoding").confined_to(
            has_file,
            Fault::EnvironmentAsSrgb,
            Plant::hook("prefilter/image", "image_radiance", decoded),
        ),
        Record::new(
            "environment-multiscatter-missing",
            "rough metal loses the light that bounces more than once; restore it from the BRDF table",
        )
        .confined_to(
            has_reflections,
            Fault::EnvironmentMultiscatterMissing,
            Plant::hook("lighting/indirect", "further_bounces", "return vec3f(0.0);"),
        ),
        Record::new(
            "brdf-table-constant",
            "the BRDF table gives one value everywhere; check that it is loaded, and read at roughness and N·V",
        )
        .models(|context| has_reflections(context.case).then(constant_table))
        .planted(
            Plant::hook("lighting/indirect", "environment_albedo", "return vec2f(0.8, 0.05);").only(has_reflections),
        ),
        Record::new("ambient-gain", "ambient intensity is irradiance, in lux")
            .models(|context| has_ambient(context.case).then(|| gain(Fault::AmbientGain)))
            .planted(
                Plant::hook("lighting/indirect", "ambient_irradiance", "return original(normal) * PI;")
                    .only(has_ambient),
            ),
        Record::new("environment-gain", "the environment's intensity is lost, or applied twice")
            .models(|context| has_environment(context.case).then(|| gain(Fault::EnvironmentGain)))
            .planted(
                Plant::in_scene(|case| case.scene.environment.iter_mut().for_each(|own| own.intensity *= 1.25))
                    .only(has_environment),
            ),
    ]
}

fn redirected(direction: &str) -> Plant {
    let body = format!("let own = original(placement, direction); return {direction};");
    Plant::hook("lighting/placement", "source_direction", body)
}

fn has_file(case: &Case) -> bool {
    case.scene.environment.as_ref().is_some_and(|environment| environment.data.is_some())
}

fn has_ambient(case: &Case) -> bool {
    case.needs().contains(&Feature::AmbientLight)
}

fn has_environment(case: &Case) -> bool {
    case.scene.environment.is_some()
}

fn has_map(case: &Case) -> bool {
    case.scene.environment.as_ref().is_some_and(|environment| environment.color.is_none())
}

fn has_reflections(case: &Case) -> bool {
    has_environment(case) && draws(case, |_, material| matches!(material, Material::Standard { .. }))
}

fn has_occlusion(case: &Case) -> bool {
    case.needs().contains(&Feature::Occlusion)
}

fn has_occluded_light(case: &Case) -> bool {
    has_occlusion(case) && (has_ambient(case) || has_environment(case))
}

fn gain(fault: fn(f64) -> Fault) -> Model {
    let model = Model::fitted(&["k"], [[1.0], [0.1], [10.0]], move |k| Step::Render(fault(k[0])));
    Model { famous: &FAMOUS_GAINS, ..model.only(|k| k[0] >= 0.0) }
}

/// Quarter turns, and the case's own rotation left out or reversed.
fn turns(context: &Context) -> Vec<Model> {
    let own = context.case.scene.environment.as_ref().map_or(0.0, |environment| environment.rotation_deg);
    let turns = [90.0, -90.0, 180.0, -own, -2.0 * own].into_iter().filter(|&turn| turn != 0.0 && has_map(context.case));
    turns.map(|degrees| Model::of(Fault::EnvironmentTurned(degrees)).form(json!({ "degrees": degrees }))).collect()
}

fn constant_table() -> Model {
    let step = |fitted: &[f64]| Step::Render(Fault::EnvironmentTableConstant([fitted[0], fitted[1]]));
    let model = Model::fitted(&["scale", "bias"], [[0.99, 0.01], [0.5, 0.1], [0.5, 0.5]], step);
    model.only(|fitted| fitted.iter().all(|share| (0.0..=1.0).contains(share))).alone()
}
