// The depth of the large opaque meshes, where a compute pass can read it.
#import mesh_stage

@fragment
fn store_depth(fragment: Fragment) -> @location(0) u32 {
    return bitcast<u32>(fragment.pixel.z);
}
