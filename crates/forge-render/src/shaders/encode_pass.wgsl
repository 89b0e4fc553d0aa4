// linearLdr to displayEncoded.
#import full_screen

@group(1) @binding(0) var toned: texture_2d<f32>;

// three.js writes the exponent 1/2.4 as 0.41666.
fn srgb_power_segment(color: vec3f) -> vec3f {
    return 1.055 * pow(max(color, vec3f(0.003)), vec3f(0.41666)) - 0.055;
}

fn encode_srgb(color: vec3f) -> vec3f {
    return select(srgb_power_segment(color), color * 12.92, color <= vec3f(0.0031308));
}

@fragment
fn encode(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(toned, vec2i(pixel.xy), 0);
    return vec4f(encode_srgb(color.rgb), color.a);
}
