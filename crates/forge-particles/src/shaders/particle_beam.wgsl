// Straight strips that face the eye.
#import particle

@vertex
fn place(vertex: StripVertex) -> Fragment {
    return strip_fragment(vertex, toward_eye(vertex), vertex.size);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return particle_layer(fragment);
}
