// A strip that faces the eye, and narrows to nothing.
#import particle

@vertex
fn place(vertex: StripVertex) -> Fragment {
    return strip_fragment(vertex, toward_eye(vertex), vertex.size * (1.0 - vertex.uv.x));
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return particle_layer(fragment);
}
