// Reads of a target by hand. A sampler cannot filter f32 everywhere, and may keep only 8 bits of a weight.

// Past an edge is the edge's texel.
fn texel_at(image: texture_2d<f32>, at: vec2i) -> vec4f {
    return textureLoad(image, clamp(at, vec2i(0), vec2i(textureDimensions(image)) - 1), 0);
}

// `offset` pixels from the centre of the texel `at`. Kept apart, the two lose nothing to rounding.
fn filtered(image: texture_2d<f32>, at: vec2i, offset: vec2f) -> vec4f {
    let corner = at + vec2i(floor(offset));
    let far = offset - floor(offset);
    let near = 1.0 - far;
    let upper = texel_at(image, corner) * near.x + texel_at(image, corner + vec2i(1, 0)) * far.x;
    let lower = texel_at(image, corner + vec2i(0, 1)) * near.x + texel_at(image, corner + vec2i(1, 1)) * far.x;
    return upper * near.y + lower * far.y;
}

// Rec. 709.
fn luminance_of(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}
