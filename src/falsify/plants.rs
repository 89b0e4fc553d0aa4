//! Each fault of the catalogue as a change to the engine's shaders or scene, and changes that must not be taken for one.

use forge_oracle::scene::{Light, ToneCurve};
use forge_oracle::srgb;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use forge_judge::capture::{Capture, Format};
use forge_case::case::{Case, ColorDomain, Pipeline};

use super::{Patch, media};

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

/// Gives one hook a new body.
pub(super) fn shader(id: &'static str, module: &'static str, hook: &'static str, body: &'static str) -> Plant {
    patched(id, vec![Patch::new(module, hook, body)])
}

fn patched(id: &'static str, patches: Vec<Patch>) -> Plant {
    Plant { patches: Box::new(move |_| patches.clone()), ..plant(id) }
}

fn scene(id: &'static str, scene: fn(&mut Case)) -> Plant {
    Plant { scene: Box::new(scene), ..plant(id) }
}

fn frame(id: &'static str, frame: fn(&mut Capture)) -> Plant {
    Plant { frame, ..plant(id) }
}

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
        shader("gain", "surface", "reflected", "return original(point, light) * 1.02;"),
        shader("channel-gain", "surface", "reflected", "return original(point, light) * vec3f(1.05, 1.0, 0.93);"),
        shader("channel-swap", "surface", "scene_color", "return original(point, from_local).bgra;"),
        shader(
            "offset",
            "surface",
            "scene_color",
            "return vec4f(storable(original(point, from_local).rgb + 0.004), 1.0);",
        ),
        shader("window-unsquared", "light", "range_window", "return sqrt(original(distance_squared, inverse_range));"),
        scene("window-missing", |case| {
            for light in &mut case.scene.lights {
                if let Light::Point { range, .. } | Light::Spot { range, .. } = light {
                    *range = None;
                }
            }
        }),
        shader("decay", "light", "falloff_divisor", "return original(sqrt(distance_squared));"),
        shader("near-clamp-missing", "light", "falloff_divisor", "return distance_squared;"),
        shader(
            "attenuation-cutoff",
            "light",
            "attenuation",
            "let share = original(distance_squared, inverse_range); return select(share, 0.0, share < 0.001);",
        ),
        shader(
            "attenuation-half-precision",
            "light",
            "attenuation",
            "return quantizeToF16(original(distance_squared, inverse_range));",
        ),
        Plant {
            patches: Box::new(skip_sun),
            ..scene("light-missing", |case| _ = case.scene.lights.pop_if(|light| light.atmosphere().is_none()))
        },
        shader("cone-linear", "light", "penumbra", "return t;"),
        shader("cone-squared", "light", "penumbra", "return t * t;"),
        scene("cone-angle", |case| reshape_cones(case, |[inner, outer]| [inner / 2.0, outer / 2.0])),
        scene("penumbra-inverted", |case| reshape_cones(case, |[inner, outer]| [outer - inner, outer])),
        Plant { patches: Box::new(restore_lengths), ..plant("direction-unnormalised") },
        shader(
            "direction-flipped",
            "light",
            "light_at",
            "var light = original(slot); light.direction = -light.direction; return light;",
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
    let scaled = "var light = original(slot); light.direction *= lengths[slot]; return light;";
    vec![Patch::new("light", "light_at", scaled).with_globals(format!("var<private> lengths = array({lengths});"))]
}

fn reflectance() -> Vec<Plant> {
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
    let webgl = vec![
        Patch::new("brdf", "bounce_ratio", "return trapped * mean_fresnel;"),
        Patch::new("tone", "aces_denominator", "return x * (0.983729 * x + 0.4329510) + 0.238081;"),
    ];
    vec![
        shader("multiscatter-missing", "brdf", "multiple_scattering", "return vec3f(0.0);"),
        shader("fresnel-schlick", "brdf", "fresnel_weight", "return pow(max(1.0 - v_dot_h, 1e-7), 5.0);"),
        shader("diffuse-fresnel", "shading/lobes", "diffuse_lobe", dimmed),
        shader("smith-separable", "brdf", "smith", separable),
        shader("roughness-unsquared", "brdf", "ggx_alpha", "return roughness;"),
        shader("roughness-floor", "mesh", "floored_roughness", "return max(roughness, 0.089);"),
        shader("ortho-view-from-eye", "shading/lobes", "direction_to_eye", "return -normalize(position);"),
        patched("other-convention", webgl),
    ]
}

fn fog() -> Vec<Plant> {
    let twice = "return original(original(color, haze, opacity), haze, opacity);";
    let in_alpha = format!("return vec4f(original(point, from_local).rgb, {THROUGH_FOG});");
    let textbook = "
        let at_start = max(view.fog_density * exp(-view.fog_height_falloff * start_height), 0.0);
        return at_start * exp(-view.fog_height_falloff * min(rise, 0.0));";
    vec![
        shader("fog-missing", "fog", "apply_fog", "return color;"),
        shader("fog-twice", "fog", "blend_haze", twice),
        shader("fog-view-depth", "fog", "path_length", "return -ray.z;"),
        shader("fog-squared", "fog", "transmittance", "return original(optical_depth * optical_depth);"),
        scene("fog-height-ignored", |case| case.scene.fog.iter_mut().for_each(|fog| fog.height_falloff = 0.0)),
        shader("fog-max-opacity-ignored", "fog", "capped_opacity", "return opacity;"),
        patched("fog-alters-alpha", vec![Patch::new("surface", "scene_color", in_alpha)]),
        Plant { patches: Box::new(fog_after_tone), ..plant("fog-after-tone") },
        scene("fog-colour-encoded", |case| {
            case.scene.fog.iter_mut().for_each(|fog| fog.color = fog.color.map(srgb::encode))
        }),
        shader("fog-overflow", "fog", "peak_density", textbook),
    ]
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

fn tone() -> Vec<Plant> {
    let gamma = "return select(vec3f(0.0), pow(max(color, vec3f(1e-30)), vec3f(1.0 / 2.2)), color > vec3f(0.0));";
    vec![
        scene("tone-other-curve", |case| {
            let curve = &mut case.scene.camera.tonemap;
            *curve = if *curve == ToneCurve::Reinhard { ToneCurve::Cineon } else { ToneCurve::Reinhard };
        }),
        scene("exposure", |case| case.scene.camera.exposure *= 1.1),
        shader("aces-prescale-missing", "tone", "aces_filmic", "return original(color * 0.6);"),
        shader("matrix-transposed", "tone", "transform_color", "return original(transpose(rows), color);"),
        shader("tone-clamp-missing", "tone", "clamp_to_display", "return color;"),
        shader("gamma-2.2", "encode_pass", "encode_srgb", gamma),
        shader("srgb-missing", "encode_pass", "encode_srgb", "return color;"),
        shader("srgb-twice", "encode_pass", "encode_srgb", "return original(original(color));"),
    ]
}

fn frames() -> Vec<Plant> {
    let shifted = "return original(position + vec3f(0.5, 0.0, 0.0) * pixel_size(position.z));";
    vec![
        frame("y-flip", |capture| {
            capture.pixels = capture.pixels.rchunks(capture.width as usize).flatten().copied().collect()
        }),
        frame("x-flip", |capture| capture.pixels.chunks_mut(capture.width as usize).for_each(<[_]>::reverse)),
        shader("pixel-offset", "mesh", "clip_position", shifted),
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
    let last_is_dark = "
        var light = original(index);
        light.illuminance *= f32(index + 1u < view.directional_light_count);
        return light;";
    let sun = case.scene.lights.last().and_then(Light::atmosphere);
    Vec::from_iter(sun.map(|_| Patch::new("light", "directional_light", last_is_dark)))
}

fn middle(capture: &mut Capture) -> &mut [f32; 4] {
    &mut capture.pixels[(capture.height / 2 * capture.width + capture.width / 2) as usize]
}

fn clusters() -> Vec<Plant> {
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
    vec![
        shader("cluster-xy-dropped", "deferred_pass", "cluster_index", "return original(vec3u(0u, 0u, cell.z));"),
        shader("cluster-count-8bit", "deferred_pass", "light_list", wrapped),
        shader("cluster-near-slice", "deferred_pass", "reflected_from_listed", skipped),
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
    let by_reciprocal =
        "return range_window(distance_squared, inverse_range) * (1.0 / falloff_divisor(distance_squared));";
    let textbook_spread = "
        let n_dot_h = max(dot(normal, halfway), 0.0);
        return n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;";
    let expanded = "return (inputs.color - inputs.color * inputs.metalness) * 0.3183098861837907;";
    let reordered = vec![
        Patch::new("light", "attenuation", by_reciprocal),
        Patch::new("fog", "blend_haze", "return color + (haze - color) * opacity;"),
        Patch::new("brdf", "ggx_spread", textbook_spread),
        Patch::new("shading/lobes", "lambert", expanded),
    ];
    let exact_exponent = "return 1.055 * pow(max(color, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;";
    [
        plant("unchanged"),
        patched("reordered-arithmetic", reordered),
        Plant { format: Some(Format::F16), ..plant("f16-storage") },
        shader("exact-srgb-exponent", "encode_pass", "srgb_power_segment", exact_exponent),
    ]
}
