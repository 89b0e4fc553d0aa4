//! Faults of blending, and of the alpha that a frame is left with.

use forge_case::case::{Case, ColorDomain, Feature, Pipeline};
use forge_oracle::{Blending, Encoding, Fault, srgb};

use super::record::draws;
use super::{Model, Patch, Plant, Record};
use crate::capture::Capture;

pub(super) fn records() -> Vec<Record> {
    let layer = |body: &str| Plant::hook("fog", "scene_layer", body);
    let twice = "
        let layer = original(color, position, is_additive);
        return vec4f(layer.rgb * saturate(color.a), layer.a);";
    let straight = "
        let opaque = original(vec4f(color.rgb, 1.0), position, is_additive);
        return vec4f(opaque.rgb, opaque.a * saturate(color.a));";
    let kept = "return vec4f(original(point, from_local).rgb, point.surface.inputs.alpha);";
    vec![
        Record::new("blending-in-srgb", "layers are blended after sRGB encoding; use a float target, or an sRGB one")
            .models(|context| blends(context.case).then(|| Model::of(Fault::Blending(Blending::Encoded))))
            .planted(blending_encoded().only(is_plain_blend)),
        Record::new("premultiplied-twice", "both the shader and the blend factors multiply colour by alpha")
            .confined_to(blends, Fault::Blending(Blending::PremultipliedTwice), layer(twice)),
        Record::new("not-premultiplied", "the blend factors expect a colour that the shader has multiplied by alpha")
            .confined_to(blends, Fault::Blending(Blending::NotPremultiplied), layer(straight)),
        Record::new("alpha-squared", "alpha is blended with colour's factors; its own are 1 and 1 − alpha")
            .models(|context| blends(context.case).then(|| Model::of(Fault::Blending(Blending::AlphaSquared)))),
        Record::new("opaque-keeps-alpha", "an opaque or masked material writes an alpha of 1, whatever its texture's")
            .confined_to(
                may_have_unused_alpha,
                Fault::OpaqueKeepsAlpha,
                Plant { pipeline: Pipeline::Urp, ..Plant::hook("surface", "scene_color", kept) },
            ),
    ]
}

fn blends(case: &Case) -> bool {
    draws(case, |_, material| material.alpha().is_blended())
}

fn may_have_unused_alpha(case: &Case) -> bool {
    draws(case, |object, material| {
        let is_tinted = object.mesh.as_ref().is_some_and(|mesh| mesh.colors.is_some());
        !material.alpha().is_blended()
            && (material.alpha().opacity < 1.0 || material.textures()[0].is_some() || is_tinted)
    })
}

/// Nothing comes after its blending, and nothing but meshes before it.
fn is_plain_blend(case: &Case) -> bool {
    blends(case) && case.color_domain == ColorDomain::LinearHdr && !case.needs().contains(&Feature::Sky)
}

/// Everything is encoded as it is drawn, and the frame is decoded as it is read.
fn blending_encoded() -> Plant {
    let encoded = "
        let linear = original(color, position, is_additive);
        return select(1.055 * pow(max(linear, vec3f(0.003)), vec3f(0.41666)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));";
    fn decode(capture: &mut Capture) {
        let colors = capture.pixels.iter_mut().flat_map(|pixel| &mut pixel[..3]);
        colors.for_each(|value| *value = Encoding::Srgb.decode(f64::from(*value)) as f32);
    }
    Plant {
        scene: Box::new(|case| case.scene.background[..3].iter_mut().for_each(|value| *value = srgb::encode(*value))),
        frame: decode,
        ..Plant::hooks(vec![Patch::new("fog", "apply_fog", encoded)])
    }
}
