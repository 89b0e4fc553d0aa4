// Adds the blurred glow to the scene.
#import full_screen
#import texels
#import view

// The intensity is in x.
@group(1) @binding(0) var<uniform> parameters: vec4f;
@group(1) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(2) var glow: texture_2d<f32>;

@fragment
fn add_glow(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2i(pixel.xy);
    let color = texel_at(scene, at);
    let around = filtered(glow, at / 2, vec2f(at % 2) / 2.0 - 0.25).rgb;
    return vec4f(storable(color.rgb + parameters.x * around), color.a);
}
