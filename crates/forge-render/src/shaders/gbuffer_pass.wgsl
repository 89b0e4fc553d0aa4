// Stores the nearest surface at each pixel.
#import gbuffer
#import mesh_stage

@fragment
fn store_surface(fragment: Fragment) -> GBuffer {
    let painted = paint_at(fragment);
    let surface = surface_at(fragment, painted);
    if is_cut_out(painted) {
        discard;
    }
    return pack_surface(surface, fragment.pixel.xy);
}
