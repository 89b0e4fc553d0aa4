//! Faults of fog that touch every surface alike.

use forge_case::case::{Case, ColorDomain};
use forge_oracle::scene::{Fog, FogKind};
use forge_oracle::{Fault, srgb};
use serde_json::json;

use super::{Context, Model, Patch, Plant, Record};

const THROUGH_FOG: &str = "1.0 - fog_opacity(point.surface.position, ray_to(point.surface.position))";

pub(super) fn records() -> Vec<Record> {
    let twice = "return original(original(color, haze, opacity), haze, opacity);";
    let in_alpha = format!("return vec4f(original(point, from_local).rgb, {THROUGH_FOG});");
    let textbook = "
        let at_start = max(view.fog_density * exp(-view.fog_height_falloff * start_height), 0.0);
        return at_start * exp(-view.fog_height_falloff * min(rise, 0.0));";
    let overflow = |(result, share)| Model::of(Fault::FogOverflow(share)).form(json!({ "result": result })).alone();
    vec![
        Record::new("fog-missing", "this material or pass does not apply fog")
            .drawn_as(Fault::FogMissing)
            .planted(Plant::hook("fog", "apply_fog", "return color;")),
        Record::new("fog-twice", "both the material and a later pass apply fog")
            .drawn_as(Fault::FogTwice)
            .planted(Plant::hook("fog", "blend_haze", twice)),
        Record::new("fog-view-depth", "this fog follows the distance along the ray, and not view depth")
            .drawn_as(Fault::FogViewDepth)
            .planted(Plant::hook("fog", "path_length", "return -ray.z;")),
        Record::new("fog-squared", "the optical depth is squared, as in three.js's FogExp2")
            .drawn_as(Fault::FogSquared)
            .planted(Plant::hook("fog", "transmittance", "return original(optical_depth * optical_depth);")),
        // Our engine has one kind of fog, so this cannot be planted in it.
        Record::new(
            "fog-other-kind",
            "the fog's kind does not reach the shader; three.js's Fog is smoothstep, and not linear",
        )
        .models(other_kinds),
        Record::new("fog-height-ignored", "heightFalloff does not reach the shader")
            .drawn_as(Fault::FogHeightIgnored)
            .planted(Plant::in_scene(|case| edit_fog(case, |fog| fog.height_falloff = 0.0))),
        Record::new("fog-max-opacity-ignored", "maxOpacity does not reach the shader")
            .drawn_as(Fault::FogMaxOpacityIgnored)
            .planted(Plant::hook("fog", "capped_opacity", "return opacity;")),
        Record::new("fog-alters-alpha", "mix only RGB").drawn_as(Fault::FogAltersAlpha).planted(Plant::hook(
            "surface",
            "scene_color",
            in_alpha,
        )),
        Record::new("fog-colour-encoded", "the fog's colour is linear, and must not be converted to sRGB")
            .drawn_as(Fault::FogColorEncoded)
            .planted(Plant::in_scene(|case| edit_fog(case, |fog| fog.color = fog.color.map(srgb::encode)))),
        Record::new("fog-overflow", "exp overflows f32; integrate from the ray's lower end")
            .models(move |_| [("opaque", 1.0), ("clear", 0.0), ("NaN", f64::NAN)].map(overflow))
            .planted(Plant::hook("fog", "peak_density", textbook)),
        Record::new("fog-after-tone", "mix fog in ahead of the tone curve")
            .models(|context| context.is_tone_mapped().then(|| Model::of(Fault::FogAfterTone)))
            .planted(Plant::hooks_for(fog_after_tone)),
    ]
}

/// `exp2` in place of `exp` is `fog-squared`.
fn other_kinds(context: &Context) -> Option<Model> {
    let other = match context.case.scene.fog?.kind {
        FogKind::Linear => FogKind::Smoothstep,
        FogKind::Smoothstep => FogKind::Linear,
        FogKind::Exp2 => FogKind::Exp,
        _ => return None,
    };
    Some(Model::of(Fault::FogKind(other)).form(json!({ "kind": other })))
}

fn edit_fog(case: &mut Case, edit: fn(&mut Fog)) {
    case.scene.fog.iter_mut().for_each(edit);
}

/// The opacity reaches the tone pass in alpha, so a case that stops short of that pass is left alone.
fn fog_after_tone(case: &Case) -> Vec<Patch> {
    if case.scene.fog.is_none() || case.color_domain == ColorDomain::LinearHdr {
        return Vec::new();
    }
    let unfogged = format!("return vec4f(storable(leaving(point, from_local)), {THROUGH_FOG});");
    let fogged = "return vec4f(mix(view.fog_color, tone_map(color.rgb), color.a), 1.0);";
    vec![Patch::new("surface", "scene_color", unfogged), Patch::new("tone_pass", "toned_texel", fogged)]
}
