// The light that leaves a surface: each light through the lobes, plus an indirect term. Every pipeline shades with this.
#import fog
#import light
#import lighting/no_indirect
#import lighting/no_rects
#import lighting/no_shadows
#import shading/lobes

fn reflected(point: Reflector, light: Incoming) -> vec3f {
    let n_dot_l = saturate(dot(point.surface.normal, light.toward_light));
    let irradiance = light.illuminance * n_dot_l;
    return lit_through_layers(point, light, irradiance * sum_of_lobes(point, light, n_dot_l));
}

fn reflected_from_local(point: Reflector, index: u32) -> vec3f {
    return reflected(point, shadowed(point.surface, index, local_light(index, point.surface.position)));
}

// Adds the directional and rectangular lights to what the local ones gave.
fn direct_radiance(point: Reflector, from_local: vec3f) -> vec3f {
    var radiance = from_local;
    for (var index = 0u; index < view.directional_light_count; index++) {
        radiance += reflected(point, shadowed(point.surface, view.local_light_count + index, directional_light(index)));
    }
    return select(radiance + from_rects(point), vec3f(0.0), point.surface.inputs.shading == UNLIT);
}

fn emitted(inputs: SurfaceInputs) -> vec3f {
    return max(inputs.emissive, vec3f(0.0));
}

// What no shadow dims: emission, the colour of an unlit surface, and the light from all round.
fn indirect_radiance(point: Reflector) -> vec3f {
    let inputs = point.surface.inputs;
    let emission = emitted_through_layers(point, emitted(inputs));
    return emission + select(vec3f(0.0), inputs.color, inputs.shading == UNLIT) + from_surroundings(point);
}

fn leaving(point: Reflector, from_local: vec3f) -> vec3f {
    return direct_radiance(point, from_local) + indirect_radiance(point);
}

// What an opaque surface writes.
fn scene_color(point: Reflector, from_local: vec3f) -> vec4f {
    let radiance = leaving(point, from_local);
    return vec4f(storable(apply_fog(radiance, point.surface.position, false)), 1.0);
}
