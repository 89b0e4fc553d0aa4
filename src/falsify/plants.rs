//! Each fault of the catalogue as a change to the engine's shaders or scene, and changes that must not be taken for one.

use forge_oracle::scene::{Light, ToneCurve};
use forge_oracle::srgb;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use forge_judge::capture::{Capture, Format};
use forge_case::case::{Case, ColorDomain, Pipeline};

use super::media;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Must be caught and named, and never given causes that leave it out.
    Fault,
    /// A fault outside the catalogue. It must be caught, and never named.
    Stranger,
    /// Must pass.
    Control,
}

/// A WGSL module, text in it, and what replaces that text.
pub type Patch = (&'static str, &'static str, String);

type PatchesFor = Box<dyn Fn(&Case) -> Vec<Patch> + Sync>;

pub struct Plant {
    pub id: &'static str,
    pub role: Role,
    /// The patches for a case. Most plants give every case the same.
    pub patches: PatchesFor,
    /// Changes the scene on its way in.
    pub scene: Box<dyn Fn(&mut Case) + Sync>,
    /// Changes the readback. Only faults of the frame do.
    pub frame: fn(&mut Capture),
    pub format: Option<Format>,
    /// The deferred pipeline runs all that the forward one does, and the clusters too, so it is the default.
    pub pipeline: Pipeline,
    /// Cases that it cannot touch are not drawn.
    pub touches: Box<dyn Fn(&Case) -> bool + Sync>,
    /// The cause that names it.
    pub cause: &'static str,
}

pub(super) fn plant(id: &'static str) -> Plant {
    Plant {
        id,
        role: Role::Fault,
        patches: Box::new(|_| Vec::new()),
        scene: Box::new(|_| ()),
        frame: |_| (),
        format: None,
        pipeline: Pipeline::Hdrp,
        touches: Box::new(|_| true),
        cause: id,
    }
}

pub(super) fn shader<const N: usize>(
    id: &'static str,
    patches: [(&'static str, &'static str, &'static str); N],
) -> Plant {
    Plant {
        patches: Box::new(move |_| patches.map(|(module, old, new)| (module, old, new.into())).into()),
        ..plant(id)
    }
}

fn scene(id: &'static str, scene: fn(&mut Case)) -> Plant {
    Plant { scene: Box::new(scene), ..plant(id) }
}

fn frame(id: &'static str, frame: fn(&mut Capture)) -> Plant {
    Plant { frame, ..plant(id) }
}

const LIT: &str = "return irradiance * reflectance;";
const FOGGED: &str = "apply_fog(radiance, point.surface.position, false)";
const OUTPUT: &str = "vec4f(storable(apply_fog(radiance, point.surface.position, false)), 1.0)";
const ATTENUATED: &str = "attenuation(distance_squared, light.inverse_range)";
const SMOOTHSTEP: &str = "t * t * (3.0 - 2.0 * t)";
const ENCODED: &str = "encode_srgb(color.rgb)";
const THROUGH_FOG: &str = "1.0 - fog_opacity(point.surface.position, ray_to(point.surface.position))";

pub fn all() -> Vec<Plant> {
    let strangers = strangers().map(|plant| Plant { role: Role::Stranger, ..plant });
    let controls = controls().map(|plant| Plant { role: Role::Control, ..plant });
    [lights(), reflectance(), fog(), tone(), frames(), clusters(), media::all(), strangers.into(), controls.into()]
        .into_iter()
        .flatten()
        .collect()
}

fn lights() -> Vec<Plant> {
    vec![
        shader("gain", [("surface", LIT, "return irradiance * reflectance * 1.02;")]),
        shader("channel-gain", [("surface", LIT, "return irradiance * reflectance * vec3f(1.05, 1.0, 0.93);")]),
        shader("channel-swap", [("surface", FOGGED, "apply_fog(radiance, point.surface.position, false).bgr")]),
        shader("offset", [("surface", FOGGED, "apply_fog(radiance, point.surface.position, false) + 0.004")]),
        shader("window-unsquared", [("light", "window * window", "window")]),
        scene("window-missing", |case| {
            for light in &mut case.scene.lights {
                if let Light::Point { range, .. } | Light::Spot { range, .. } = light {
                    *range = None;
                }
            }
        }),
        shader("decay", [("light", "max(distance_squared, 0.01)", "max(sqrt(distance_squared), 0.01)")]),
        shader("near-clamp-missing", [("light", "max(distance_squared, 0.01)", "distance_squared")]),
        shader(
            "attenuation-cutoff",
            [
                ("light", ATTENUATED, "cut_off(attenuation(distance_squared, light.inverse_range))"),
                (
                    "light",
                    "fn cone(",
                    "fn cut_off(share: f32) -> f32 { return select(share, 0.0, share < 0.001); }\nfn cone(",
                ),
            ],
        ),
        shader(
            "attenuation-half-precision",
            [("light", ATTENUATED, "quantizeToF16(attenuation(distance_squared, light.inverse_range))")],
        ),
        Plant {
            patches: Box::new(skip_sun),
            ..scene("light-missing", |case| _ = case.scene.lights.pop_if(|light| light.atmosphere().is_none()))
        },
        shader("cone-linear", [("light", SMOOTHSTEP, "t")]),
        shader("cone-squared", [("light", SMOOTHSTEP, "t * t")]),
        scene("cone-angle", |case| reshape_cones(case, |[inner, outer]| [inner / 2.0, outer / 2.0])),
        scene("penumbra-inverted", |case| reshape_cones(case, |[inner, outer]| [outer - inner, outer])),
        Plant { patches: Box::new(restore_lengths), ..plant("direction-unnormalised") },
        shader(
            "direction-flipped",
            [
                ("light", "Incoming(-light.direction", "Incoming(light.direction"),
                ("light", "dot(-toward_light, light.direction)", "dot(toward_light, light.direction)"),
            ],
        ),
    ]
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
    let mut slots = Vec::from_iter(case.scene.lights.iter().map(|light| match light {
        Light::Spot { direction, .. } => (1, length(direction)),
        Light::Directional { direction, .. } => (2, length(direction)),
        _ => (0, 1.0),
    }));
    slots.sort_by_key(|slot| slot.0);
    if slots.iter().all(|slot| slot.1 == 1.0) {
        return Vec::new();
    }
    let lengths = Vec::from_iter(slots.iter().map(|slot| format!("{:?}f", slot.1 as f32))).join(", ");
    let helper = format!(
        "var<private> lengths = array({lengths});\nfn slot(at: u32) -> Light {{ var light = lights.slots[at]; light.direction *= lengths[at]; return light; }}\nfn cone("
    );
    vec![
        ("light", "lights.slots[view.local_light_count + index]", "slot(view.local_light_count + index)".into()),
        ("light", "lights.slots[index]", "slot(index)".into()),
        ("light", "fn cone(", helper),
    ]
}

fn reflectance() -> Vec<Plant> {
    let separable = "1.0 / ((n_dot_l + sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_l * n_dot_l)) * (n_dot_v + sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_v * n_dot_v)))";
    let dimmed = "reflectance *= 1.0 - fresnel(point.lobe.f0, saturate(dot(point.toward_eye, normalize(light.toward_light + point.toward_eye))));\nreflectance += specular(";
    vec![
        shader("multiscatter-missing", [("brdf", "single + multiple_scattering(lobe, n_dot_l)", "single")]),
        shader(
            "fresnel-schlick",
            [("brdf", "exp2((-5.55473 * v_dot_h - 6.98316) * v_dot_h)", "pow(max(1.0 - v_dot_h, 1e-7), 5.0)")],
        ),
        shader("diffuse-fresnel", [("surface", "reflectance += specular(", dimmed)]),
        shader("smith-separable", [("brdf", "0.5 / max(masked + shadowed, 1e-6)", separable)]),
        shader("roughness-unsquared", [("brdf", "lobe.roughness * lobe.roughness", "lobe.roughness")]),
        shader("roughness-floor", [("mesh", "0.0525", "0.089")]),
        shader(
            "ortho-view-from-eye",
            [("surface", "normalize(ray_to(surface.position))", "normalize(surface.position)")],
        ),
        shader(
            "other-convention",
            [
                ("brdf", "trapped * mean_fresnel * mean_fresnel", "trapped * mean_fresnel"),
                ("tone", "x * (x + 0.4329510) * 0.983729", "x * (0.983729 * x + 0.4329510)"),
            ],
        ),
    ]
}

fn fog() -> Vec<Plant> {
    let textbook = "max(view.fog_density * exp(-view.fog_height_falloff * start_height), 0.0) * exp(-view.fog_height_falloff * min(rise, 0.0))";
    // The opacity reaches the tone pass in alpha, so a case that stops short of that pass is left alone.
    let after_tone = |case: &Case| match case.scene.fog.is_some() && case.color_domain != ColorDomain::LinearHdr {
        true => vec![
            ("surface", OUTPUT, format!("vec4f(storable(radiance), {THROUGH_FOG})")),
            (
                "tone_pass",
                "storable(tone_map(color.rgb)), color.a",
                "mix(view.fog_color, tone_map(color.rgb), color.a), 1.0".into(),
            ),
        ],
        false => Vec::new(),
    };
    vec![
        shader("fog-missing", [("fog", "if view.fog_density == 0.0", "if true")]),
        shader(
            "fog-twice",
            [(
                "fog",
                "return color * (1.0 - opacity) + haze * opacity",
                "return mix(mix(color, haze, opacity), haze, opacity)",
            )],
        ),
        shader("fog-view-depth", [("fog", "= length(ray)", "= -ray.z")]),
        shader("fog-squared", [("fog", "min(optical_depth, 80.0)", "min(optical_depth * optical_depth, 80.0)")]),
        scene("fog-height-ignored", |case| case.scene.fog.iter_mut().for_each(|fog| fog.height_falloff = 0.0)),
        shader("fog-max-opacity-ignored", [("fog", "view.fog_max_opacity * ", "")]),
        Plant {
            patches: Box::new(|_| vec![("surface", OUTPUT, format!("vec4f(storable({FOGGED}), {THROUGH_FOG})"))]),
            ..plant("fog-alters-alpha")
        },
        Plant { patches: Box::new(after_tone), ..plant("fog-after-tone") },
        scene("fog-colour-encoded", |case| {
            case.scene.fog.iter_mut().for_each(|fog| fog.color = fog.color.map(srgb::encode))
        }),
        shader("fog-overflow", [("fog", "min(view.fog_density * half_growth, 1e9) * half_growth", textbook)]),
    ]
}

fn tone() -> Vec<Plant> {
    let transposed = [
        ("tone", "(color / 0.6) * into_aces", "into_aces * (color / 0.6)"),
        ("tone", "fitted * out_of_aces", "out_of_aces * fitted"),
        ("tone", "color * into_rec2020 * inset", "inset * (into_rec2020 * color)"),
        ("tone", "undo_gamma(contrast * outset) * out_of_rec2020", "out_of_rec2020 * undo_gamma(outset * contrast)"),
    ];
    vec![
        scene("tone-other-curve", |case| {
            let curve = &mut case.scene.camera.tonemap;
            *curve = if *curve == ToneCurve::Reinhard { ToneCurve::Cineon } else { ToneCurve::Reinhard };
        }),
        scene("exposure", |case| case.scene.camera.exposure *= 1.1),
        shader("aces-prescale-missing", [("tone", "(color / 0.6)", "color")]),
        shader("matrix-transposed", transposed),
        shader("tone-clamp-missing", [("tone", "return saturate(", "return (")]),
        shader(
            "gamma-2.2",
            [(
                "encode_pass",
                ENCODED,
                "select(vec3f(0.0), pow(max(color.rgb, vec3f(1e-30)), vec3f(1.0 / 2.2)), color.rgb > vec3f(0.0))",
            )],
        ),
        shader("srgb-missing", [("encode_pass", ENCODED, "color.rgb")]),
        shader("srgb-twice", [("encode_pass", ENCODED, "encode_srgb(encode_srgb(color.rgb))")]),
    ]
}

fn frames() -> Vec<Plant> {
    let shifted = "view.projection * vec4f(position + vec3f(0.5, 0.0, 0.0) * pixel_size(position.z), 1.0)";
    vec![
        frame("y-flip", |capture| {
            capture.pixels = capture.pixels.rchunks(capture.width as usize).flatten().copied().collect()
        }),
        frame("x-flip", |capture| capture.pixels.chunks_mut(capture.width as usize).for_each(<[_]>::reverse)),
        shader("pixel-offset", [("mesh", "view.projection * vec4f(position, 1.0)", shifted)]),
        frame("row-padding", |capture| {
            let (width, stride) = (capture.width as usize, capture.width.next_multiple_of(32) as usize);
            let padded =
                capture.pixels.chunks(width).flat_map(|row| row.iter().copied().chain(vec![[0.0; 4]; stride - width]));
            capture.pixels = padded.take(capture.pixels.len()).collect();
        }),
        frame("non-finite", |capture| middle(capture)[1] = f32::NAN),
        frame("black-frame", |capture| capture.pixels.fill([0.0; 4])),
        frame("precision", |capture| {
            let lost_bits = if capture.format == Format::F32 { 13 } else { 17 };
            capture
                .pixels
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value = f32::from_bits(value.to_bits() >> lost_bits << lost_bits));
        }),
    ]
}

/// A sun that was taken from the scene would take its sky too, which is another fault.
fn skip_sun(case: &Case) -> Vec<Patch> {
    let one_short = |_| ("surface", "index < view.directional", "index + 1u < view.directional".into());
    Vec::from_iter(case.scene.lights.last().and_then(Light::atmosphere).map(one_short))
}

fn middle(capture: &mut Capture) -> &mut [f32; 4] {
    &mut capture.pixels[(capture.height / 2 * capture.width + capture.width / 2) as usize]
}

fn clusters() -> Vec<Plant> {
    let skipped = "let slot = lights.slots[light];\nif (-slot.position.z - grid.near) * slot.inverse_range < 1.0 && slot.inverse_range > 0.0 { continue; }\nradiance += reflected";
    vec![
        shader(
            "cluster-xy-dropped",
            [(
                "deferred_pass",
                "(cell.z * grid.size.y + cell.y) * grid.size.x + cell.x",
                "cell.z * grid.size.y * grid.size.x",
            )],
        ),
        shader(
            "cluster-count-8bit",
            [("deferred_pass", "cluster_word(entry + 1u)", "cluster_word(entry + 1u) & 0xffu")],
        ),
        shader("cluster-near-slice", [("deferred_pass", "radiance += reflected", skipped)]),
    ]
}

fn strangers() -> [Plant; 3] {
    fn scale(capture: &mut Capture, gain: impl Fn(usize, [f32; 2]) -> f32) {
        let (width, height) = (capture.width as usize, capture.height as f32);
        for (at, pixel) in capture.pixels.iter_mut().enumerate() {
            let gain = gain(
                at,
                [((at % width) as f32 + 0.5) / width as f32 - 0.5, ((at / width) as f32 + 0.5) / height - 0.5],
            );
            pixel[..3].iter_mut().for_each(|channel| *channel *= gain);
        }
    }
    [
        frame("vignette", |capture| scale(capture, |_, [x, y]| 1.0 - 0.3 * (x * x + y * y))),
        frame("noise", |capture| {
            scale(capture, |at, _| {
                0.99 + 0.02
                    * ((at as u32).wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(40_503) >> 16) as f32
                    / 65536.0
            })
        }),
        frame("stray-pixel", |capture| middle(capture)[..3].iter_mut().for_each(|channel| *channel += 3.0)),
    ]
}

fn controls() -> [Plant; 4] {
    let reordered = [
        (
            "light",
            "window * window / max(distance_squared, 0.01)",
            "window * (window * (1.0 / max(distance_squared, 0.01)))",
        ),
        ("fog", "color * (1.0 - opacity) + haze * opacity", "color + (haze - color) * opacity"),
        (
            "brdf",
            "dot(tangential, tangential) + n_dot_h * n_dot_h * alpha_squared",
            "n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0",
        ),
        (
            "surface",
            "surface.color * (1.0 - surface.metalness) / PI",
            "(surface.color - surface.color * surface.metalness) * 0.3183098861837907",
        ),
    ];
    [
        plant("unchanged"),
        shader("reordered-arithmetic", reordered),
        Plant { format: Some(Format::F16), ..plant("f16-storage") },
        shader("exact-srgb-exponent", [("encode_pass", "vec3f(0.41666)", "vec3f(1.0 / 2.4)")]),
    ]
}
