// The depth of a masked caster, where its alpha test keeps it.
#import lighting/caster

@vertex
fn place_vertex(vertex: Vertex, row: TransformRow) -> Fragment {
    return caster_fragment(vertex, row);
}

fn lets_light_through(painted: SurfaceInputs) -> bool {
    return is_cut_out(painted);
}

@fragment
fn store_depth(fragment: Fragment, @builtin(front_facing) is_front: bool) {
    if lets_light_through(paint_at(fragment, is_front)) {
        discard;
    }
}
