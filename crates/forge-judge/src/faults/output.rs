//! Faults of exposure, the tone curve and display encoding.

use forge_case::case::{Case, ColorDomain};
use forge_oracle::scene::ToneCurve;
use forge_oracle::{Fault, ToneMatrix};
use serde_json::json;

use super::{Context, Model, Patch, Plant, Record, Step};

pub(super) fn tone() -> Vec<Record> {
    let is_aces = |context: &Context| context.case.scene.camera.tonemap == ToneCurve::AcesFilmic;
    vec![
        Record::new("matrix-transposed", "the curve's matrices are written by rows, and GLSL and WGSL read columns")
            .drawn_as(Fault::MatrixTransposed)
            .planted(Plant::hook("tone", "transform_color", "return original(transpose(rows), color);")),
        Record::new("tone-clamp-missing", "clamp the curve's result to 0..1")
            .drawn_as(Fault::ToneClampMissing)
            .planted(Plant::hook("tone", "clamp_to_display", "return color;")),
        Record::new("exposure", "exposure is a gain, applied once, ahead of the curve")
            .models(|_| [exposure()])
            .planted(Plant::in_scene(|case| case.scene.camera.exposure *= 1.1)),
        Record::new("aces-prescale-missing", "aces-filmic divides by 0.6 ahead of the fit, as three.js does")
            .models(move |context| is_aces(context).then(|| Model::of(Fault::Exposure(0.6))))
            .planted(Plant::hook("tone", "aces_filmic", "return original(color * 0.6);")),
        Record::new("tone-other-curve", "the case's tonemap does not reach the output pass")
            .models(other_curves)
            .planted(Plant::in_scene(change_curve)),
    ]
}

/// Finer forms of the faults of a tone curve and of encoding.
pub(super) fn variants() -> Vec<Record> {
    let inset_transposed = "return original(select_rows(rows), color);";
    let select_rows = "fn select_rows(rows: mat3x3f) -> mat3x3f { if abs(rows[0].x - 0.8566) < 1e-3 { return transpose(rows); } return rows; }";
    let inset = Plant::hooks(vec![Patch::new("tone", "transform_color", inset_transposed).with_globals(select_rows)]);
    let unscaled = "return original(color) - 0.055 * pow(max(color, vec3f(0.003)), vec3f(0.41666));";
    let is_agx = |case: &Case| case.scene.camera.tonemap == ToneCurve::Agx;
    vec![
        Record::new("matrix-transposed", "this matrix is written by rows, and GLSL and WGSL read columns")
            .models(transposed_matrices)
            .planted(inset.only(is_agx).named("agx-inset-transposed")),
        Record::new("srgb-curve-wrong", "above its toe, sRGB is 1.055 · x^(1/2.4) − 0.055")
            .models(|context| {
                encoding_curves()
                    .into_iter()
                    .filter(|_| context.domain == ColorDomain::DisplayEncoded)
                    .collect::<Vec<_>>()
            })
            .planted(Plant::hook("encode_pass", "srgb_power_segment", unscaled).only(is_agx)),
    ]
}

fn transposed_matrices(context: &Context) -> Vec<Model> {
    use ToneMatrix::*;
    let matrices: &[_] = match context.case.scene.camera.tonemap {
        ToneCurve::AcesFilmic | ToneCurve::AcesHill => &[(AcesInput, "aces-input"), (AcesOutput, "aces-output")],
        ToneCurve::Agx => &[
            (AgxToRec2020, "agx-to-rec2020"),
            (AgxInset, "agx-inset"),
            (AgxOutset, "agx-outset"),
            (AgxToSrgb, "agx-to-srgb"),
        ],
        _ => &[],
    };
    let model = |&(matrix, name)| Model::of(Fault::OneMatrixTransposed(matrix)).form(json!({ "matrix": name }));
    matrices.iter().map(model).collect()
}

/// sRGB with one of its three numbers wrong.
fn encoding_curves() -> [Model; 3] {
    const SRGB: [f64; 3] = [1.055, 1.0 / 2.4, 0.055];
    let model = |index: usize, name| {
        Model::fitted(name, [[SRGB[index]]], move |fitted| {
            let mut numbers = SRGB;
            numbers[index] = fitted[0];
            Step::Render(Fault::EncodingCurve { scale: numbers[0], exponent: numbers[1], offset: numbers[2] })
        })
        .only(move |fitted| (fitted[0] - SRGB[index]).abs() > 1e-3)
    };
    [model(0, &["scale"]), model(1, &["exponent"]), model(2, &["offset"])]
}

fn exposure() -> Model {
    Model::fitted(&["k"], [[1.0], [0.4], [2.5], [4.0]], |k| Step::Render(Fault::Exposure(k[0].max(0.0))))
        .only(|k| k[0] > 1e-6)
}

fn other_curves(context: &Context) -> Vec<Model> {
    use ToneCurve::*;
    let curves = [
        None,
        Linear,
        Reinhard,
        Cineon,
        AcesFilmic,
        Agx,
        Neutral,
        ReinhardExtended,
        AcesHill,
        AcesNarkowicz,
        Exponential,
        Hable,
        Hejl,
        ReinhardLuminance,
        SomewhatBoring,
    ];
    let others = curves.into_iter().filter(|&curve| curve != context.case.scene.camera.tonemap);
    others.map(|curve| Model::of(Fault::ToneCurve(curve)).form(json!({ "curve": curve }))).collect()
}

fn change_curve(case: &mut Case) {
    let curve = &mut case.scene.camera.tonemap;
    *curve = if *curve == ToneCurve::Reinhard { ToneCurve::Cineon } else { ToneCurve::Reinhard };
}

pub(super) fn encoding() -> Vec<Record> {
    let is_encoded = |context: &Context| context.domain == ColorDomain::DisplayEncoded;
    let if_encoded = move |fault| move |context: &Context| is_encoded(context).then(|| Model::of(fault));
    let gamma = "return select(vec3f(0.0), pow(max(color, vec3f(1e-30)), vec3f(1.0 / 2.2)), color > vec3f(0.0));";
    vec![
        Record::new("gamma-2.2", "this convention encodes as sRGB, which is a power of 1/2.4 with a linear toe")
            .models(if_encoded(Fault::Gamma22))
            .planted(Plant::hook("encode_pass", "encode_srgb", gamma)),
        Record::new("srgb-missing", "the image is still linear")
            .models(if_encoded(Fault::Encodings(0)))
            .planted(Plant::hook("encode_pass", "encode_srgb", "return color;")),
        Record::new("srgb-twice", "both the shader and an sRGB target encode")
            .models(if_encoded(Fault::Encodings(2)))
            .planted(Plant::hook("encode_pass", "encode_srgb", "return original(original(color));")),
        Record::new("srgb-twice", "the image is sRGB encoded, and this case is judged in linear light").models(
            move |context| {
                (!is_encoded(context)).then(|| Model::new(Step::Encoded).form(json!({ "domain": "linear" })))
            },
        ),
    ]
}
