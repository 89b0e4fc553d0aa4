// Stores the nearest surface at each pixel.
#import gbuffer
#import mesh_stage

@fragment
fn store_surface(fragment: Fragment, @builtin(front_facing) is_front: bool) -> GBuffer {
    let painted = paint_at(fragment, is_front);
    let surface = surface_at(fragment, painted, is_front);
    if is_cut_out(painted) {
        discard;
    }
    return pack_surface(surface, fragment.pixel.xy);
}
