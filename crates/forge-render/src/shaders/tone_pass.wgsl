// linearHdr to linearLdr.
#import full_screen
#import tone

@group(1) @binding(0) var scene: texture_2d<f32>;

fn toned_texel(color: vec4f) -> vec4f {
    return vec4f(storable(tone_map(color.rgb)), color.a);
}

@fragment
fn map_tone(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return toned_texel(textureLoad(scene, vec2i(pixel.xy), 0));
}
