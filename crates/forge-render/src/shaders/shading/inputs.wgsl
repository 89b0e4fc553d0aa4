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
}

// A white, opaque, rough dielectric. An input's default leaves a material that never sets it looking as it did.
fn default_inputs() -> SurfaceInputs {
    var inputs: SurfaceInputs;
    inputs.color = vec3f(1.0);
    inputs.alpha = 1.0;
    inputs.metalness = 0.0;
    inputs.roughness = 1.0;
    inputs.shading = STANDARD;
    return inputs;
}

// The inputs at one point, with its position and unit normal in view space.
struct Surface {
    position: vec3f,
    normal: vec3f,
    inputs: SurfaceInputs,
}
