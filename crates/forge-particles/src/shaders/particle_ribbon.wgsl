// A strip that faces a fixed way.
#import particle

@vertex
fn place(vertex: StripVertex) -> Fragment {
    return strip_fragment(vertex, view.rotation * emitter.facing, vertex.size);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return scene_layer(tint(fragment), fragment.position, emitter.is_additive != 0.0);
}
