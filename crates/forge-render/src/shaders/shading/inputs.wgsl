// What a point of a surface is made of. A material fills these in, and the lobes read them.

const UNLIT = 0u;
const LAMBERT = 1u;
const STANDARD = 2u;

// Start from `default_inputs()` and set fields by name, since a release may add more.
struct SurfaceInputs {
    // Linear RGB: the albedo of a dielectric, or the F0 of a metal.
    color: vec3f,
    alpha: f32,
    metalness: f32,
    // Perceptual roughness, whose square is GGX's alpha.
    roughness: f32,
    // UNLIT, LAMBERT or STANDARD.
    shading: u32,
    // Radiance that leaves in every direction, whatever the lights.
    emissive: vec3f,
    // The share of ambient light and of the environment that arrives.
    occlusion: f32,
    // The normal in tangent space, of any length: x along u, y up the image, and z out of the surface.
    tangent_normal: vec3f,
    // Where that was read. A mesh with no tangents takes its tangent space from how this changes.
    normal_map_uv: vec2f,
}

// A white, opaque, rough dielectric. An input's default leaves a material that never sets it looking as it did.
fn default_inputs() -> SurfaceInputs {
    var inputs: SurfaceInputs;
    inputs.color = vec3f(1.0);
    inputs.alpha = 1.0;
    inputs.metalness = 0.0;
    inputs.roughness = 1.0;
    inputs.shading = STANDARD;
    inputs.emissive = vec3f(0.0);
    inputs.occlusion = 1.0;
    inputs.tangent_normal = vec3f(0.0, 0.0, 1.0);
    inputs.normal_map_uv = vec2f(0.0);
    return inputs;
}

// The inputs at one point, with its position and unit normals in view space.
struct Surface {
    position: vec3f,
    normal: vec3f,
    // Before any normal map.
    unmapped_normal: vec3f,
    inputs: SurfaceInputs,
}
