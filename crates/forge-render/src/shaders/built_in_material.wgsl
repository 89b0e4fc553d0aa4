// The unlit, Lambert and standard materials.
#import material

struct Parameters {
    color: vec3f,
    opacity: f32,
    metalness: f32,
    roughness: f32,
    shading: u32,
    normal_scale: f32,
    emissive: vec3f,
    occlusion_strength: f32,
}

@group(2) @binding(1) var<uniform> parameters: Parameters;
@group(2) @binding(2) var color_texture: texture_2d<f32>;
@group(2) @binding(3) var color_texture_sampler: sampler;
@group(2) @binding(4) var metalness_roughness_texture: texture_2d<f32>;
@group(2) @binding(5) var metalness_roughness_texture_sampler: sampler;
@group(2) @binding(6) var emissive_texture: texture_2d<f32>;
@group(2) @binding(7) var emissive_texture_sampler: sampler;
@group(2) @binding(8) var normal_texture: texture_2d<f32>;
@group(2) @binding(9) var normal_texture_sampler: sampler;
@group(2) @binding(10) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(11) var occlusion_texture_sampler: sampler;

// The textures' channels and factors are glTF's.
fn material_inputs(point: MaterialPoint) -> SurfaceInputs {
    let tint = sample_slot(0u, color_texture, color_texture_sampler, point);
    let finish = sample_slot(1u, metalness_roughness_texture, metalness_roughness_texture_sampler, point);
    var inputs = default_inputs();
    inputs.color = parameters.color * tint.rgb;
    inputs.alpha = parameters.opacity * tint.a;
    inputs.metalness = parameters.metalness * finish.b;
    inputs.roughness = parameters.roughness * finish.g;
    inputs.shading = SHADING;
    inputs.emissive = parameters.emissive * sample_slot(2u, emissive_texture, emissive_texture_sampler, point).rgb;
    if HAS_NORMAL_MAP {
        let bump = sample_slot(3u, normal_texture, normal_texture_sampler, point).rgb * 2.0 - 1.0;
        inputs.tangent_normal = vec3f(bump.xy * parameters.normal_scale, bump.z);
        inputs.normal_map_uv = slot_uv(3u, point);
    }
    let openness = sample_slot(4u, occlusion_texture, occlusion_texture_sampler, point).r;
    inputs.occlusion = mix(1.0, openness, parameters.occlusion_strength);
    return inputs;
}
