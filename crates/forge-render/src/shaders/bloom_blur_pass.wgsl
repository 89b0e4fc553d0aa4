// Nine taps of a Gaussian along one axis.
#import full_screen
#import texels

// The axis is in xy.
@group(1) @binding(0) var<uniform> parameters: vec4f;
@group(1) @binding(1) var glow: texture_2d<f32>;

fn pair(at: vec2i, apart: i32) -> vec4f {
    let step = vec2i(parameters.xy) * apart;
    return texel_at(glow, at - step) + texel_at(glow, at + step);
}

@fragment
fn blur(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2i(pixel.xy);
    return 0.227027 * texel_at(glow, at) + 0.1945946 * pair(at, 1) + 0.1216216 * pair(at, 2) + 0.054054 * pair(at, 3)
        + 0.016216 * pair(at, 4);
}
