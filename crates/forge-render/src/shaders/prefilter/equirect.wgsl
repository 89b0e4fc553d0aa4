// Equirectangular images: +Y is the top row, +X the middle, and +Z right of that. A `place` runs from 0 to 1.
// Texels are the bits of f32, which every device can render to; f16 would not hold a sun.

const TURN = 6.28318530718;

// One of the images that are stacked in a texture.
struct Level {
    size: vec2f,
    top: f32,
    // GGX's, if it is prefiltered.
    alpha: f32,
}

fn whole_level(image: texture_2d<u32>) -> Level {
    return Level(vec2f(textureDimensions(image)), 0.0, 0.0);
}

fn equirect_direction(place: vec2f) -> vec3f {
    let azimuth = (place.x - 0.5) * TURN;
    let from_top = place.y * TURN / 2.0;
    return vec3f(sin(from_top) * cos(azimuth), cos(from_top), sin(from_top) * sin(azimuth));
}

// The direction may have any length.
fn equirect_place(direction: vec3f) -> vec2f {
    // `atan2` is not defined for every y where x is 0.
    let away = select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
    return vec2f(atan2(away.z, away.x) / TURN + 0.5, atan2(length(away.xz), away.y) * 2.0 / TURN);
}

fn place_of_pixel(level: Level, pixel: vec2f) -> vec2f {
    return (pixel - vec2f(0.0, level.top)) / level.size;
}

// Columns wrap once. The row past a pole is the last one from the other side, or a floor's light would depend on noise.
fn equirect_texel(image: texture_2d<u32>, level: Level, at: vec2i) -> vec4f {
    let size = vec2i(level.size);
    let row = clamp(at.y, 0, size.y - 1);
    let column = at.x + select(0, size.x >> 1u, row != at.y);
    let wrapped = column + select(0, size.x, column < 0) - select(0, size.x, column >= size.x);
    return bitcast<vec4f>(textureLoad(image, vec2i(wrapped, row + i32(level.top)), 0));
}

fn equirect_filtered(image: texture_2d<u32>, level: Level, place: vec2f) -> vec3f {
    let at = place * level.size - 0.5;
    let corner = vec2i(floor(at));
    let far = at - floor(at);
    let near = 1.0 - far;
    let upper = equirect_texel(image, level, corner) * near.x + equirect_texel(image, level, corner + vec2i(1, 0)) * far.x;
    let lower = equirect_texel(image, level, corner + vec2i(0, 1)) * near.x + equirect_texel(image, level, corner + 1) * far.x;
    return (upper * near.y + lower * far.y).rgb;
}

fn radiance_texel(radiance: vec3f) -> vec4u {
    return bitcast<vec4u>(vec4f(radiance, 1.0));
}
