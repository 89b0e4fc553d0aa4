// How an environment is turned and scaled, for its light and its background alike.

struct Placement {
    // From view space to the source's own axes.
    to_source: mat3x3f,
    // The intensity; times the colour, if it is constant.
    gain: vec3f,
}

fn source_direction(placement: Placement, direction: vec3f) -> vec3f {
    return placement.to_source * direction;
}
