// A case's gradient, as an application would write its own material.

struct Parameters {
    offset: f32,
    color: vec3f,
    axis: vec2f,
    end_color: vec3f,
    opacity: f32,
}

@group(2) @binding(1) var<uniform> parameters: Parameters;
@group(2) @binding(2) var color_texture: texture_2d<f32>;
@group(2) @binding(3) var color_texture_sampler: sampler;

fn paint(point: MaterialPoint) -> Paint {
    let ramp = saturate(dot(point.uvs.xy, parameters.axis) + parameters.offset);
    let texel = sample_slot(0u, color_texture, color_texture_sampler, point);
    let color = parameters.color * (1.0 - ramp) + parameters.end_color * ramp;
    return Paint(color * texel.rgb, parameters.opacity * texel.a, 0.0, 1.0, LAMBERT);
}
