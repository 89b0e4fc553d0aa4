// Stores the nearest surface at each pixel.
#import gbuffer
#import mesh

@fragment
fn store_surface(fragment: Fragment) -> GBuffer {
    return pack_surface(surface_at(fragment), fragment.pixel.xy);
}
