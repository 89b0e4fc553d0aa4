// Resamples an image to the size of the sharp one, with a read for each texel that a new texel covers.
#import full_screen
#import prefilter/image

@group(1) @binding(0) var<uniform> drawn: Level;
@group(1) @binding(1) var source: texture_2d<u32>;

@fragment
fn resample(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let taps = vec2f((textureDimensions(source) - 1u) / vec2u(drawn.size) + 1u);
    var sum = vec3f(0.0);
    for (var row = 0.5; row < taps.y; row += 1.0) {
        for (var column = 0.5; column < taps.x; column += 1.0) {
            sum += image_radiance(source, (floor(pixel.xy) + vec2f(column, row) / taps) / drawn.size);
        }
    }
    return radiance_texel(sum / (taps.x * taps.y));
}
