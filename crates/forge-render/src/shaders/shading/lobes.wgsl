// The lobes by which a surface reflects one light, in 1/sr. A new lobe is a function, and a line of `sum_of_lobes`.
#import brdf
#import layers/none
#import light
#import lighting_variant
#import shading/inputs

// A surface, with the terms that are the same for every light.
struct Reflector {
    surface: Surface,
    toward_eye: vec3f,
    diffuse: vec3f,
    lobe: Microfacets,
    layers: Layers,
}

fn reflector(surface: Surface) -> Reflector {
    let inputs = surface.inputs;
    let toward_eye = direction_to_eye(surface.position);
    let n_dot_v = saturate(dot(surface.normal, toward_eye));
    let lobe = microfacets(inputs.color, inputs.metalness, inputs.roughness, n_dot_v);
    return Reflector(surface, toward_eye, lambert(inputs), lobe, Layers());
}

fn direction_to_eye(position: vec3f) -> vec3f {
    return -normalize(ray_to(position));
}

// A metal has no diffuse reflection.
fn lambert(inputs: SurfaceInputs) -> vec3f {
    return inputs.color * (1.0 - inputs.metalness) / PI;
}

fn diffuse_lobe(point: Reflector, light: Incoming, n_dot_l: f32) -> vec3f {
    return point.diffuse;
}

fn specular_lobe(point: Reflector, light: Incoming, n_dot_l: f32) -> vec3f {
    let halfway = halfway_between(light.toward_light, point.toward_eye);
    return single_scattering(point, halfway, light.toward_light, n_dot_l) + multiple_scattering(point.lobe, n_dot_l);
}

fn sum_of_lobes(point: Reflector, light: Incoming, n_dot_l: f32) -> vec3f {
    var reflectance = diffuse_lobe(point, light, n_dot_l);
    // The other lobes cost too much to evaluate for a light that does not arrive.
    let is_lit = any(light.illuminance * n_dot_l > vec3f(0.0));
    if HAS_FULL_LIGHTING && point.surface.inputs.shading == STANDARD && is_lit {
        reflectance += specular_lobe(point, light, n_dot_l);
    }
    return reflectance;
}
