//! Faults of shadow maps.

use forge_case::case::{Case, Feature};
use forge_oracle::Fault;
use forge_oracle::scene::{AlphaMode, Light};
use serde_json::json;

use super::record::draws;
use super::{Context, Model, Plant, Record, Sign};

/// Metres. More than this loses whole shadows, which has other causes.
const BIASES: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// Shares of the map's side. Each stands for those within a third of it.
const SHIFTS: [f64; 5] = [1.0 / 64.0, 1.0 / 32.0, 1.0 / 16.0, 1.0 / 8.0, 1.0 / 4.0];

pub(super) fn has_shadows(case: &Case) -> bool {
    shadows_from(case, |_| true)
}

pub(super) fn records() -> Vec<Record> {
    let flipped = "return original(shadow, select(ndc * vec2f(1.0, -1.0), ndc, shadow.kind == CUBE_MAPS));";
    let shifted = "return original(shadow, ndc) + vec2f(f32(shadow.kind == PARALLEL_MAPS) / 16.0, 0.0);";
    let lifted = "return original(shadow, surface, toward_light) + 0.6 * toward_light;";
    let swapped = "
        let is_swapped = shadow.kind == CUBE_MAPS && index / 2u == 1u;
        return ShadowMap(original(shadow, index).to_clip, original(shadow, index ^ u32(is_swapped)).tile);";
    vec![
        Record::new("shadow-missing", "check that shadows are switched on for the renderer, the light and each object, and that the map covers them")
            .confined_to(has_shadows, Fault::ShadowMissing, Plant::hook("lighting/shadows", "lit_share", "return 1.0;")),
        Record::new("shadow-mask-ignored", "the shadow pass needs the material's alpha test too")
            .confined_to(has_masked_caster, Fault::ShadowMaskIgnored, Plant::hook("lighting/masked_caster_pass", "lets_light_through", "return false;")),
        Record::new("shadow-dims-ambient", "a shadow dims its own light alone; multiply that light's term, and not the sum")
            .confined_to(has_indirect_light, Fault::ShadowDimsIndirect, dimmed("from_surroundings(point)")),
        Record::new("shadow-dims-emission", "add emission after shadows are applied")
            .confined_to(has_emission, Fault::ShadowDimsEmission, dimmed("emitted(point.surface.inputs)")),
        Record::new("shadow-map-flipped", "the map is read mirrored; y points up in clip space, and v points down in most APIs")
            .models(flips)
            .planted(Plant::hook("lighting/shadows", "map_uv", flipped).only(|case| has_flat_map(case) && !has_cascades(case))),
        Record::new("shadow-map-shifted", "the map is read in the wrong place; check that it is drawn and read with one matrix")
            .local()
            .models(shifts)
            .planted(Plant::hook("lighting/shadows", "map_uv", shifted).only(|case| has_sun(case) && !has_cascades(case))),
        Record::new("shadow-cube-face", "a face of the point light's cube is drawn in the wrong layer, or turned the wrong way")
            .local()
            .models(faces)
            .planted(Plant::hook("lighting/shadows", "map_at", swapped).only(has_cube)),
        Record::new("shadow-detached", "the shadow starts away from its caster, so the bias is larger than the case allows")
            .local()
            .models(|_| BIASES.map(detached))
            .planted(Plant::hook("lighting/shadows", "biased_position", lifted).only(has_shadows)),
        Record::new("shadow-acne", "lit surfaces shadow themselves; apply the case's bias and normal bias")
            .local()
            .models(|_| [Model::of(Fault::ShadowAcne).shown_by(Sign::Speckled)])
            .planted(Plant::hook("lighting/shadows", "biased_position", "return surface.position;").only(has_shadows)),
    ]
}

/// The sun's shadow dims that term too.
fn dimmed(term: &str) -> Plant {
    let body = format!(
        "let sun = Incoming(directional_light(0u).toward_light, vec3f(1.0));
        return original(point) - {term} * (1.0 - shadowed(point.surface, view.local_light_count, sun).illuminance);"
    );
    Plant::hook("surface", "indirect_radiance", body)
}

/// The oracle does not know where a renderer's cascades are, so it cannot model a fault in reading them.
fn has_cascades(case: &Case) -> bool {
    shadows_from(case, |light| light.shadow().is_some_and(|shadow| shadow.cascades > 1))
}

fn shadows_from(case: &Case, is_it: fn(&Light) -> bool) -> bool {
    case.scene.lights.iter().any(|light| light.shadow().is_some() && is_it(light))
}

fn has_sun(case: &Case) -> bool {
    shadows_from(case, |light| matches!(light, Light::Directional { .. }))
}

fn has_cube(case: &Case) -> bool {
    shadows_from(case, |light| matches!(light, Light::Point { .. }))
}

fn has_flat_map(case: &Case) -> bool {
    shadows_from(case, |light| !matches!(light, Light::Point { .. }))
}

fn has_masked_caster(case: &Case) -> bool {
    has_shadows(case) && draws(case, |object, material| object.cast_shadow && material.alpha().mode == AlphaMode::Mask)
}

fn has_indirect_light(case: &Case) -> bool {
    has_shadows(case) && case.needs().iter().any(|need| matches!(need, Feature::AmbientLight | Feature::Environment))
}

fn has_emission(case: &Case) -> bool {
    has_shadows(case) && case.needs().contains(&Feature::Emission)
}

/// A map that is read in the wrong place gives whole light or whole shadow, where a wrong formula gives neither.
fn all_or_nothing(case: &Case) -> Sign {
    let shadowed = case.scene.lights.iter().enumerate().filter(|(_, light)| light.shadow().is_some());
    Sign::Like(shadowed.map(|(index, _)| Fault::LightMissing(index)).chain([Fault::ShadowMissing]).collect())
}

fn flips(context: &Context) -> Vec<Model> {
    let forms = [("v", [false, true]), ("u", [true, false]), ("both", [true, true])];
    let model = |(name, flips)| Model::of(Fault::ShadowMapFlipped(flips)).form(json!({ "along": name })).alone();
    forms.into_iter().filter(|_| has_flat_map(context.case)).map(model).collect()
}

fn shifts(context: &Context) -> Vec<Model> {
    let ways = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
    let shifts = SHIFTS.into_iter().flat_map(|share| ways.map(|way: [f64; 2]| way.map(|sign| sign * share)));
    let model = |shift @ [across, up]: [f64; 2]| {
        let model = Model::of(Fault::ShadowMapShifted(shift)).form(json!({ "across": across, "up": up }));
        model.shown_by(all_or_nothing(context.case))
    };
    shifts.filter(|_| has_sun(context.case)).map(model).collect()
}

fn faces(context: &Context) -> Vec<Model> {
    let model = |(axis, name)| {
        Model::of(Fault::ShadowCubeFace(axis)).form(json!({ "axis": name })).shown_by(all_or_nothing(context.case))
    };
    ["x", "y", "z"].into_iter().enumerate().filter(|_| has_cube(context.case)).map(model).collect()
}

fn detached(metres: f64) -> Model {
    Model::of(Fault::ShadowBias(metres))
        .form(json!({ "within": metres }))
        .shown_by(Sign::Like(vec![Fault::ShadowMissing]))
}
