//! The faults that are tested for. Their ids are part of the report format.

use forge_oracle::scene::{Light, Material, Medium, ToneCurve};
use forge_oracle::{Aimed, ConeCurve, Convention, Fault, Fresnel, Multiscatter, RangeWindow};
use serde_json::json;
use forge_case::case::ColorDomain;

use super::Failure;
use super::story::{Layout, Recolor, Step};
use super::suspect::{GAINS, Suspect};
use crate::capture::Format;

/// The faults that could touch this case. Of one fault's forms, the likeliest comes first.
pub fn suspects(failure: &Failure) -> Vec<Suspect> {
    let scene = &failure.case.scene;
    let parts = scene.parts();
    let has = |is_it: fn(&Material) -> bool| parts.iter().any(|part| is_it(&part.material));
    let is_lit = !scene.lights.is_empty() && has(|material| !matches!(material, Material::Unlit { .. }));
    let has_light = |is_it: fn(&Light) -> bool| is_lit && scene.lights.iter().any(is_it);
    let areas = [
        (true, frame(failure)),
        (is_lit, lights(scene.lights.len())),
        (has_light(|light| !matches!(light, Light::Directional { .. })), falloff(failure.case.cluster_grid)),
        (has_light(|light| matches!(light, Light::Spot { .. })), cones()),
        (is_lit && has(|material| matches!(material, Material::Standard { .. })), reflectance()),
        (!scene.textures.is_empty(), textures()),
        (scene.fog.is_some(), fog(failure.chain.domain)),
        (scene.fog.is_some(), fog_by_medium(&scene.media())),
        (failure.chain.domain != ColorDomain::LinearHdr, tone(scene.camera.tonemap)),
        (true, encoding(failure.chain.domain)),
        (true, conventions(failure.convention)),
        (true, units(is_lit, scene.media().contains(&Medium::Skybox))),
    ];
    areas.into_iter().filter(|area| area.0).flat_map(|area| area.1).collect()
}

/// Shading that varies slowly across the frame. It is never named, but on a small subject it can pass for a gain.
pub fn decoy() -> Suspect {
    Suspect::fitted("", &["strength"], [[0.0]], |strength| Step::Vignette(strength[0]), "")
}

fn units(is_lit: bool, has_sky: bool) -> Vec<Suspect> {
    const FAMOUS: [f64; 6] = [GAINS[0].0, GAINS[1].0, GAINS[2].0, GAINS[3].0, GAINS[4].0, GAINS[5].0];
    let surfaces: fn(Recolor) -> Step = Step::Surfaces;
    let recolored = || {
        let sky = has_sky.then_some(("sky", Step::Sky as _));
        [Some(("surfaces", surfaces)), sky, Some(("image", Step::Image as _))].into_iter().flatten()
    };
    // With no step, the gain is the lights'.
    let scopes =
        || is_lit.then_some(("lights", None)).into_iter().chain(recolored().map(|(scope, step)| (scope, Some(step))));
    let gained = |step: Option<fn(Recolor) -> Step>, gain| {
        step.map_or(Step::Render(Fault::LightGain(gain)), |step| step(Recolor::Gain(gain)))
    };
    let mut suspects = Vec::new();
    for (scope, step) in scopes() {
        let gain = Suspect::fitted(
            "gain",
            &["k"],
            [[1.0], [0.1], [10.0]],
            move |k| gained(step, [k[0]; 3]),
            "look for a unit conversion or a stray multiplier",
        );
        suspects.push(Suspect { famous: &FAMOUS, ..gain.form(json!({ "scope": scope })).only(|k| k[0] > 1e-6) });
    }
    for (scope, step) in recolored() {
        for order in [[2, 1, 0], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1]] {
            let form =
                json!({ "order": String::from_iter(order.map(|channel| ['R', 'G', 'B'][channel])), "scope": scope });
            suspects.push(
                Suspect::new(
                    "channel-swap",
                    step(Recolor::Order(order)),
                    "check the target's channel order; OpenCV and swap chains use BGR",
                )
                .form(form),
            );
        }
        let offset = Suspect::fitted(
            "offset",
            &["amount"],
            [[0.0]],
            move |amount| step(Recolor::Offset(amount[0])),
            "look for an ambient term, or a target that is not cleared",
        );
        suspects.push(offset.form(json!({ "scope": scope })));
    }
    for (scope, step) in scopes() {
        let hint = "look for a white balance, or a colour that is converted or decoded when it should not be";
        let gains = Suspect::fitted(
            "channel-gain",
            &["r", "g", "b"],
            [[1.0; 3]],
            move |k| gained(step, [k[0], k[1], k[2]]),
            hint,
        );
        suspects.push(Suspect {
            implied_by: Some("gain"),
            ..gains
                .form(json!({ "scope": scope }))
                .only(|k| k.iter().all(|k| *k >= 0.0) && k.iter().any(|k| *k > 1e-6))
                .alone()
        });
    }
    suspects
}

fn lights(count: usize) -> Vec<Suspect> {
    let missing = |index| {
        Suspect::render(
            "light-missing",
            Fault::LightMissing(index),
            "look for a limit on lights, or a loop that is one short",
        )
        .form(json!({ "light": index }))
    };
    let aimed = [("all", Aimed::All), ("directional", Aimed::Directional), ("spot", Aimed::Spot)].into_iter().flat_map(
        |(name, aimed)| {
            [
                Suspect::render(
                    "direction-unnormalised",
                    Fault::DirectionUnnormalised(aimed),
                    "normalise a light's direction",
                ),
                Suspect::render(
                    "direction-flipped",
                    Fault::DirectionFlipped(aimed),
                    "a direction is the way that light travels, and L is its opposite",
                ),
            ]
            .map(|suspect| suspect.form(json!({ "lights": name })))
        },
    );
    (0..count).map(missing).chain(aimed).collect()
}

fn falloff(grid: [u32; 3]) -> Vec<Suspect> {
    let decay = |exponent: &[f64]| Step::Render(Fault::Decay(exponent[0]));
    let mut suspects = vec![
        Suspect::render(
            "window-unsquared",
            Fault::Window(RangeWindow::Unsquared),
            "matches glTF's recommended curve; three.js squares it",
        ),
        Suspect::render("window-missing", Fault::Window(RangeWindow::None), "the light's range is ignored"),
        Suspect::fitted(
            "decay",
            &["exponent"],
            [[2.0], [1.0], [0.0], [3.0]],
            decay,
            "light should fall off as the inverse square; in three.js, set decay to 2",
        )
        .only(|exponent| (exponent[0] - 2.0).abs() >= 0.05 && (0.0..=4.0).contains(&exponent[0])),
        Suspect::render("near-clamp-missing", Fault::NearClampMissing, "three.js divides by max(d², 0.01)"),
        Suspect::render(
            "cluster-xy-dropped",
            Fault::ClusterXyDropped(grid),
            "the cluster's index lacks its tile; only the slice is used",
        )
        .alone(),
        Suspect::render(
            "cluster-count-8bit",
            Fault::ClusterCount8Bit(grid),
            "a cluster's count of lights needs 9 bits",
        )
        .alone(),
        Suspect::render(
            "cluster-near-slice",
            Fault::ClusterNearSlice,
            "lights that cross the near plane are lost; clamp their depth before projecting",
        )
        .alone(),
    ];
    suspects.extend([(false, false), (true, false), (false, true), (true, true)].map(|(truncates, flushes)| {
        let (fault, hint) =
            (Fault::AttenuationHalf { truncates, flushes }, "attenuation passes through a mediump or half value");
        Suspect { is_vague: true, ..Suspect::render("attenuation-half-precision", fault, hint).alone() }
    }));
    let cutoffs = [1e-3, 1e-2, 1e-4, 1.0 / 256.0, 1e-5, 0.1, 5e-3, 5e-2, 5e-4, 2e-3, 2e-2, 2e-4, 1.0 / 16384.0];
    suspects.extend(cutoffs.map(|below| {
        Suspect::render(
            "attenuation-cutoff",
            Fault::AttenuationCutoff(below),
            "small attenuation is set to zero, but a bright light still shows there",
        )
        .form(json!({ "below": below }))
        .alone()
    }));
    suspects
}

fn cones() -> Vec<Suspect> {
    let (angle, starts) = (
        |factor: &[f64]| Step::Render(Fault::ConeAngle(factor[0])),
        [1.0, 0.5, 2.0, 0.7, 0.85, 1.2, 1.5].map(|factor| [factor]),
    );
    vec![
        Suspect::render(
            "cone-linear",
            Fault::Cone(ConeCurve::Linear),
            "three.js applies smoothstep across the penumbra",
        ),
        Suspect::render(
            "cone-squared",
            Fault::Cone(ConeCurve::Squared),
            "matches glTF's recommended curve; three.js uses smoothstep",
        ),
        Suspect::render("penumbra-inverted", Fault::PenumbraInverted, "three's penumbra is 1 − inner / outer"),
        Suspect::fitted(
            "cone-angle",
            &["factor"],
            starts,
            angle,
            "cone angles are from the axis, so half the full opening",
        )
        .only(|factor| (factor[0] - 1.0).abs() >= 0.005 && factor[0] > 0.0),
    ]
}

fn reflectance() -> Vec<Suspect> {
    let floor = |floor: &[f64]| Step::Render(Fault::RoughnessFloor(floor[0]));
    vec![
        Suspect::render(
            "multiscatter-missing",
            Fault::Multiscatter(Multiscatter::None),
            "three.js r184 restores lost energy for direct light too",
        ),
        Suspect::render(
            "fresnel-schlick",
            Fault::Fresnel(Fresnel::Schlick),
            "three.js uses Karis's exponential, and not the fifth power",
        ),
        Suspect::render("diffuse-fresnel", Fault::DiffuseFresnel, "three.js does not dim the diffuse term by 1 − F"),
        Suspect::render("smith-separable", Fault::SmithSeparable, "three.js uses height-correlated Smith masking"),
        Suspect::render("roughness-unsquared", Fault::RoughnessUnsquared, "GGX's α is the square of roughness"),
        Suspect::render(
            "ortho-view-from-eye",
            Fault::OrthoViewFromEye,
            "an orthographic view vector is the same at every pixel",
        ),
        Suspect::fitted(
            "roughness-floor",
            &["floor"],
            [0.001, 0.03, 0.045, 0.06, 0.089, 0.2].map(|floor| [floor]),
            floor,
            "three.js never lets roughness below 0.0525",
        )
        .only(|floor| (0.0..=0.25).contains(&floor[0])),
    ]
}

fn conventions(judged: Convention) -> Vec<Suspect> {
    let suspect = |&(name, other): &(&str, Convention)| {
        Suspect::render(
            "other-convention",
            Fault::Convention(other),
            "it is right by that convention; pass it as --convention if it is the one you mean",
        )
        .form(json!({ "convention": name }))
    };
    Convention::ALL.iter().filter(|other| other.1 != judged).map(suspect).collect()
}

fn fog(domain: ColorDomain) -> Vec<Suspect> {
    let mut suspects = vec![
        Suspect::render("fog-missing", Fault::FogMissing, "this material or pass does not apply fog"),
        Suspect::render("fog-twice", Fault::FogTwice, "both the material and a later pass apply fog"),
        Suspect::render(
            "fog-view-depth",
            Fault::FogViewDepth,
            "use the distance along the ray; three's own fog uses view depth",
        ),
        Suspect::render("fog-squared", Fault::FogSquared, "the optical depth is squared, as in three's FogExp2"),
        Suspect::render("fog-height-ignored", Fault::FogHeightIgnored, "heightFalloff does not reach the shader"),
        Suspect::render("fog-max-opacity-ignored", Fault::FogMaxOpacityIgnored, "maxOpacity does not reach the shader"),
        Suspect::render("fog-alters-alpha", Fault::FogAltersAlpha, "mix only RGB"),
        Suspect::render(
            "fog-colour-encoded",
            Fault::FogColorEncoded,
            "the fog's colour is linear, and must not be converted to sRGB",
        ),
    ];
    suspects.extend([("opaque", 1.0), ("clear", 0.0), ("NaN", f64::NAN)].map(|(result, share)| {
        Suspect::render(
            "fog-overflow",
            Fault::FogOverflow(share),
            "exp overflows f32; integrate from the ray's lower end",
        )
        .form(json!({ "result": result }))
        .alone()
    }));
    suspects.extend(
        (domain != ColorDomain::LinearHdr)
            .then(|| Suspect::render("fog-after-tone", Fault::FogAfterTone, "mix fog in ahead of the tone curve")),
    );
    suspects
}

fn fog_by_medium(media: &[Medium]) -> Vec<Suspect> {
    let suspects = |&medium: &Medium| {
        [
            Suspect::render(
                "fog-missing",
                Fault::FogIn(medium, 0),
                "this kind of thing is drawn by a shader that does not apply fog",
            ),
            Suspect::render(
                "fog-twice",
                Fault::FogIn(medium, 2),
                "this kind of thing is fogged by its own shader, and again by a shared one",
            ),
        ]
        .map(|suspect| suspect.form(json!({ "in": medium })).alone())
    };
    media.iter().filter(|_| media.len() > 1).flat_map(suspects).collect()
}

fn textures() -> Vec<Suspect> {
    vec![
        Suspect::render(
            "texture-srgb-as-linear",
            Fault::SrgbTextureAsLinear,
            "give a colour texture an sRGB format, or decode it before it is filtered",
        ),
        Suspect::render("uv-set-wrong", Fault::OtherUvSet, "each texture slot has its own UV set"),
    ]
}

fn tone(asked: ToneCurve) -> Vec<Suspect> {
    use ToneCurve::{AcesFilmic, Agx, Cineon, Linear, Neutral, Reinhard, ReinhardExtended};
    let exposure = |k: &[f64]| Step::Render(Fault::Exposure(k[0].max(0.0)));
    let mut suspects = vec![
        Suspect::render(
            "matrix-transposed",
            Fault::MatrixTransposed,
            "the curve's matrices are written by rows, and GLSL and WGSL read columns",
        ),
        Suspect::render("tone-clamp-missing", Fault::ToneClampMissing, "clamp the curve's result to 0..1"),
        Suspect::fitted(
            "exposure",
            &["k"],
            [[1.0], [0.4], [2.5], [4.0]],
            exposure,
            "exposure is a gain, applied once, ahead of the curve",
        )
        .only(|k| k[0] > 1e-6),
    ];
    suspects.extend((asked == AcesFilmic).then(|| {
        Suspect::render("aces-prescale-missing", Fault::Exposure(0.6), "three.js divides by 0.6 ahead of the ACES fit")
    }));
    let others = [ToneCurve::None, Linear, Reinhard, Cineon, AcesFilmic, Agx, Neutral, ReinhardExtended]
        .into_iter()
        .filter(|&curve| curve != asked);
    suspects.extend(others.map(|curve| {
        Suspect::render(
            "tone-other-curve",
            Fault::ToneCurve(curve),
            "the case's tonemap does not reach the output pass",
        )
        .form(json!({ "curve": curve }))
    }));
    suspects
}

fn encoding(domain: ColorDomain) -> Vec<Suspect> {
    if domain != ColorDomain::DisplayEncoded {
        return vec![Suspect::new(
            "srgb-twice",
            Step::Encoded,
            "the image is sRGB encoded, and this case is judged in linear light",
        )];
    }
    vec![
        Suspect::render("gamma-2.2", Fault::Gamma22, "sRGB is a power of 1/2.4 with a linear toe"),
        Suspect::render("srgb-missing", Fault::Encodings(0), "the image is still linear"),
        Suspect::render("srgb-twice", Fault::Encodings(2), "both the shader and an sRGB target encode"),
    ]
}

fn frame(failure: &Failure) -> Vec<Suspect> {
    let (capture, width) = (failure.capture, failure.capture.width);
    let is_black = |pixel: &[f32; 4]| pixel[..3] == [0.0; 3];
    let mut suspects = vec![
        Suspect::new(
            "non-finite",
            Step::NotFinite,
            "look for a division by zero, pow of a negative number, or an overflow of f16",
        ),
        Suspect::new(
            "y-flip",
            Step::Moved(Layout::FlipY),
            "the top row comes first; OpenGL reads back from the bottom",
        ),
        Suspect::new("x-flip", Step::Moved(Layout::FlipX), "the view is left-handed"),
    ];
    if capture.pixels.iter().all(is_black) {
        // Such a frame is often transparent too, so any value from 0 up is allowed.
        let anything = Step::Rounded { step: f64::MAX, is_relative: false };
        return vec![Suspect::new(
            "black-frame",
            anything,
            "nothing was drawn or read back; look for a validation error or a lost device",
        )];
    }
    // Rows are aligned to 256 bytes, and the padding reads as zeros.
    let strides =
        [16, 32, 64].map(|pixels| width.next_multiple_of(pixels)).into_iter().filter(|&stride| stride > width);
    let is_padded = |&stride: &u32| {
        capture.pixels.chunks(stride as usize).flat_map(|row| row.iter().skip(width as usize)).all(is_black)
    };
    suspects.extend(strides.filter(is_padded).map(|stride| {
        Suspect::new(
            "row-padding",
            Step::Moved(Layout::Padded(stride)),
            "skip the padding at the end of each row of the readback",
        )
        .form(json!({ "stride": stride }))
    }));

    let (shift, hint) = (
        |by: &[f64]| Step::Render(Fault::PixelOffset([by[0], by[1]])),
        "sample at pixel centres; look for a half-pixel shift or leftover jitter",
    );
    let steps = [0.0, 0.5, -0.5, 1.0, -1.0];
    for [dx, dy] in steps.into_iter().flat_map(|dx| steps.map(|dy| [dx, dy])).skip(1) {
        suspects.push(Suspect::new("pixel-offset", shift(&[dx, dy]), hint).form(json!({ "dx": dx, "dy": dy })).alone());
    }
    let is_noticeable = |by: &[f64]| (0.1..=4.0).contains(&by[0].abs().max(by[1].abs()));
    suspects.push(Suspect::fitted("pixel-offset", &["dx", "dy"], [[0.0; 2]], shift, hint).only(is_noticeable));
    suspects.extend(precision(failure));
    suspects
}

/// A wider tolerance would fit any small error, so the values must really lie on the coarser grid.
fn precision(failure: &Failure) -> Option<Suspect> {
    let colors = || failure.capture.pixels.iter().flat_map(|pixel| &pixel[..3]).filter(|value| value.is_normal());
    let fewest_zeros = colors().map(|value| value.to_bits().trailing_zeros()).min()?.min(18);
    let declared = if failure.chain.stores.iter().all(|store| store.format == Format::F32) { 23 } else { 10 };
    let (step, form) = match 23 - fewest_zeros {
        bits if bits <= 10 && bits < declared => {
            (Step::Rounded { step: 1.0 / f64::from(1 << bits), is_relative: true }, json!({ "mantissaBits": bits }))
        }
        _ if colors().all(|value| (value * 255.0 - (value * 255.0).round()).abs() < value / 4.0 && *value <= 1.0) => {
            (Step::Rounded { step: 1.0 / 255.0, is_relative: false }, json!({ "codeBits": 8 }))
        }
        _ => return None,
    };
    Some(
        Suspect::new(
            "precision",
            step,
            "the image was held more coarsely than its file shows; if that is f16, declare it with --format f16",
        )
        .form(form),
    )
}
