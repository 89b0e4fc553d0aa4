// A surface in 32 bytes, the most that every device can attach, with no loss that the forward pass would not have.
#import surface

struct GBuffer {
    // Colour as three f32, whose spare sign bits hold the shading model plus one; and the point's offset from the ray.
    @location(0) color: vec4u,
    // Normal x, normal y and roughness in 24 bits each, over the three bytes of metalness; and view-space z as f32.
    @location(1) geometry: vec4u,
}

// Exact in f32, and symmetric, so that 0 and 1 survive.
const UNIT = 8388607.0;

// The octahedral map (Cigolle et al. 2014) folds the far hemisphere over the near one. It is its own inverse.
fn fold(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn pack_surface(surface: Surface, pixel: vec2f) -> GBuffer {
    // A rasteriser interpolates a little off the pixel's ray. Moving the point onto the ray would lift it off the surface.
    let z = surface.position.z;
    let offset = (surface.position.xy - on_ray(pixel, z)) / pixel_size(z);
    let model = vec3u(surface.inputs.shading + 1u) >> vec3u(0u, 1u, 2u);
    let color = bitcast<vec3u>(abs(surface.inputs.color)) | (model << vec3u(31u));

    let flat = surface.normal.xy / dot(abs(surface.normal), vec3f(1.0));
    let normal = select(fold(flat), flat, surface.normal.z >= 0.0);
    let high = bitcast<vec3u>(vec3i(round(clamp(vec3f(normal, surface.inputs.roughness), vec3f(-1.0), vec3f(1.0)) * UNIT)));
    let low = vec3u(u32(round(surface.inputs.metalness * UNIT))) >> vec3u(0u, 8u, 16u);
    let geometry = (high << vec3u(8u)) | (low & vec3u(0xffu));
    return GBuffer(vec4u(color, pack2x16float(offset)), vec4u(geometry, bitcast<u32>(z)));
}

fn is_drawn(texels: GBuffer) -> bool {
    return any(texels.color.xyz >= vec3u(0x80000000u));
}

fn unpack_surface(texels: GBuffer, pixel: vec2f) -> Surface {
    let z = bitcast<f32>(texels.geometry.w);
    let position = vec3f(on_ray(pixel, z) + unpack2x16float(texels.color.w) * pixel_size(z), z);
    let model = (texels.color.xyz >> vec3u(31u)) << vec3u(0u, 1u, 2u);

    let high = vec3f(bitcast<vec3i>(texels.geometry.xyz) >> vec3u(8u)) / UNIT;
    let facing = 1.0 - abs(high.x) - abs(high.y);
    let normal = normalize(vec3f(select(fold(high.xy), high.xy, facing >= 0.0), facing));
    let low = (texels.geometry.xyz & vec3u(0xffu)) << vec3u(0u, 8u, 16u);

    var inputs = default_inputs();
    inputs.color = bitcast<vec3f>(texels.color.xyz & vec3u(0x7fffffffu));
    inputs.metalness = min(f32(low.x | low.y | low.z) / UNIT, 1.0);
    inputs.roughness = high.z;
    inputs.shading = (model.x | model.y | model.z) - 1u;
    return Surface(position, normal, normal, inputs);
}
