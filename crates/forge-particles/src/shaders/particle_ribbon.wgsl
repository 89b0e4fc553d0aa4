// A strip that faces a fixed way.
#import particle

@vertex
fn place(vertex: StripVertex) -> Fragment {
    return strip_fragment(vertex, view.rotation * emitter.facing, vertex.size);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return particle_layer(fragment);
}
