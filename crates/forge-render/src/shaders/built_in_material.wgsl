// The unlit, Lambert and standard materials.
#import material

struct Parameters {
    color: vec3f,
    opacity: f32,
    metalness: f32,
    roughness: f32,
    shading: u32,
}

@group(2) @binding(1) var<uniform> parameters: Parameters;
@group(2) @binding(2) var color_texture: texture_2d<f32>;
@group(2) @binding(3) var color_texture_sampler: sampler;
@group(2) @binding(4) var metalness_roughness_texture: texture_2d<f32>;
@group(2) @binding(5) var metalness_roughness_texture_sampler: sampler;

// The channels of the second texture are glTF's.
fn material_inputs(point: MaterialPoint) -> SurfaceInputs {
    let tint = sample_slot(0u, color_texture, color_texture_sampler, point);
    let finish = sample_slot(1u, metalness_roughness_texture, metalness_roughness_texture_sampler, point);
    var inputs = default_inputs();
    inputs.color = parameters.color * tint.rgb;
    inputs.alpha = parameters.opacity * tint.a;
    inputs.metalness = parameters.metalness * finish.b;
    inputs.roughness = parameters.roughness * finish.g;
    inputs.shading = SHADING;
    return inputs;
}
