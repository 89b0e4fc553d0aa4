// At half size, the colours that are bright enough to glow.
#import full_screen
#import texels

// The threshold is in x.
@group(1) @binding(0) var<uniform> parameters: vec4f;
@group(1) @binding(1) var scene: texture_2d<f32>;

@fragment
fn keep_bright(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = filtered(scene, 2 * vec2i(pixel.xy), vec2f(0.5)).rgb;
    return vec4f(select(vec3f(0.0), color, luminance_of(color) > parameters.x), 1.0);
}
