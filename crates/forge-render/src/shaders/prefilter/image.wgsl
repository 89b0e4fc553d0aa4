// An application's equirectangular image.
#import prefilter/equirect

// Bilinear, and clamped at the poles as a sampler would be.
fn image_radiance(image: texture_2d<u32>, place: vec2f) -> vec3f {
    let level = whole_level(image);
    let half_row = 0.5 / level.size.y;
    return equirect_filtered(image, level, vec2f(place.x, clamp(place.y, half_row, 1.0 - half_row)));
}
