// The directions in view space along which a normal map's red and green tilt the normal.

struct TangentFrame {
    tangent: vec3f,
    bitangent: vec3f,
}

fn unit_or_zero(direction: vec3f) -> vec3f {
    return direction / sqrt(max(dot(direction, direction), 1e-36));
}

// Schüler 2013, "Normal Mapping Without Precomputed Tangents", as three.js r184 has it: the gradients of u and v over
// the surface, scaled so that the longer has unit length. Both turn round where `normal` faces away from the eye.
fn frame_of_derivatives(position: vec3f, uv: vec2f, normal: vec3f) -> TangentFrame {
    // Schüler's y runs up the screen, and WGSL's down.
    let across = cross(-dpdy(position), normal);
    let up = cross(normal, dpdx(position));
    let uv_across = dpdx(uv);
    let uv_up = -dpdy(uv);
    let along_u = across * uv_across.x + up * uv_up.x;
    let along_v = across * uv_across.y + up * uv_up.y;
    let longest = max(dot(along_u, along_u), dot(along_v, along_v));
    let scale = select(0.0, inverseSqrt(longest), longest > 0.0);
    // Green is up in the image, and v runs down it.
    return TangentFrame(along_u * scale, -along_v * scale);
}

fn mapped_normal(frame: TangentFrame, normal: vec3f, tangent_normal: vec3f) -> vec3f {
    let tilted = mat3x3f(frame.tangent, frame.bitangent, normal) * tangent_normal;
    return select(normal, normalize(tilted), dot(tilted, tilted) > 0.0);
}
