// The first factor of the split sum (Karis 2013) for a wide lobe. It sums every texel of a small copy, so a sun adds no noise.
#import full_screen
#import prefilter/pyramid

// 64 texels round, which is enough for an alpha of 1/4.
const SUMMED_LEVEL = 2u;

// GGX times the cosine, seen along its axis, and not normalised.
fn lobe_weight(cosine: f32, alpha: f32) -> f32 {
    let spread = mix(alpha * alpha, 1.0, (1.0 - cosine) / 2.0);
    return max(cosine, 0.0) / (spread * spread);
}

@fragment
fn convolve(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let axis = equirect_direction(place_of_pixel(drawn, pixel.xy));
    let level = pyramid_levels[SUMMED_LEVEL];
    var sum = vec4f(0.0);
    for (var row = 0.5; row < level.size.y; row += 1.0) {
        for (var column = 0.5; column < level.size.x; column += 1.0) {
            let texel = bitcast<vec4f>(textureLoad(pyramid, vec2i(vec2f(column, row + level.top)), 0));
            let cosine = dot(axis, equirect_direction(vec2f(column, row) / level.size));
            sum += vec4f(texel.rgb, 1.0) * (texel.w * lobe_weight(cosine, drawn.alpha));
        }
    }
    return radiance_texel(sum.rgb / sum.w);
}
