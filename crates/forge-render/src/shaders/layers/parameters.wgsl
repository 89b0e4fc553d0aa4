// What a material's `Layers` hold. The bindings follow those of the built-in material.
#import material

struct LayerParameters {
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    ior: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    // The cosine and the sine of its rotation.
    anisotropy_turn: vec2f,
    anisotropy: f32,
    iridescence: f32,
    // Nanometres where the texture's green is 0, and where it is 1.
    iridescence_thickness: vec2f,
    iridescence_ior: f32,
    // In the order of `LayerTexels`.
    slots: array<Slot, 10>,
}

@group(2) @binding(12) var<uniform> layer_parameters: LayerParameters;

struct LayerTexels {
    specular: vec4f,
    specular_color: vec4f,
    clearcoat: vec4f,
    clearcoat_roughness: vec4f,
    clearcoat_normal: vec4f,
    sheen_color: vec4f,
    sheen_roughness: vec4f,
    anisotropy: vec4f,
    iridescence: vec4f,
    iridescence_thickness: vec4f,
}

const CLEARCOAT_NORMAL_SLOT = 4u;

fn layer_uv(index: u32, point: MaterialPoint) -> vec2f {
    return mapped_uv(layer_parameters.slots[index], point);
}
