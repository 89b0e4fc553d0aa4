// Stands in for a blended call's fragment stage in the motion payload, of which it writes only the last channel.

@fragment
fn mark() -> @location(0) vec4f {
    return vec4f(1.0);
}
