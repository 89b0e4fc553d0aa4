//! What is planted: each fault of the catalogue, faults that it lacks, and changes that must not be taken for one.

use forge_judge::capture::{Capture, Format};
use forge_judge::faults::{self, Patch, Plant};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

pub fn all() -> Vec<(Role, Plant)> {
    let faults = faults::plants().into_iter().map(|plant| (Role::Fault, plant));
    let strangers = strangers().map(|plant| (Role::Stranger, plant));
    let controls = controls().map(|plant| (Role::Control, plant));
    faults.chain(strangers).chain(controls).collect()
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
        Plant::in_frame(|capture| scale(capture, |_, [x, y]| 1.0 - 0.3 * (x * x + y * y))).named("vignette"),
        Plant::in_frame(|capture| {
            scale(capture, |at, _| {
                0.99 + 0.02
                    * ((at as u32).wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(40_503) >> 16) as f32
                    / 65536.0
            })
        })
        .named("noise"),
        Plant::in_frame(|capture| capture.middle_mut()[..3].iter_mut().for_each(|channel| *channel += 3.0))
            .named("stray-pixel"),
    ]
}

fn controls() -> [Plant; 4] {
    let by_reciprocal =
        "return range_window(distance_squared, inverse_range) * (1.0 / falloff_divisor(distance_squared, decay));";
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
        Plant::default().named("unchanged"),
        Plant::hooks(reordered).named("reordered-arithmetic"),
        Plant { format: Some(Format::F16), ..Plant::default() }.named("f16-storage"),
        Plant::hook("encode_pass", "srgb_power_segment", exact_exponent).named("exact-srgb-exponent"),
    ]
}
