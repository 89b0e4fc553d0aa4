// For a material with no layers. Otherwise `layers/stack` takes this module's place.
#import shading/lobes

// WGSL has no empty struct.
struct Layers {
    count: u32,
}

fn single_scattering(point: Reflector, halfway: vec3f, toward_light: vec3f, n_dot_l: f32) -> vec3f {
    let lobe = point.lobe;
    return fresnel(lobe.f0, saturate(dot(point.toward_eye, halfway)))
        * isotropic_lobe(lobe.roughness, point.surface.normal, halfway, n_dot_l, lobe.n_dot_v);
}

// The F0 of the dielectric and of the metal, under an environment.
fn environment_f0s(point: Reflector) -> mat2x3f {
    return mat2x3f(vec3f(0.04), point.surface.inputs.color);
}

fn environment_normal(point: Reflector) -> vec3f {
    return point.surface.normal;
}

fn lit_through_layers(point: Reflector, light: Incoming, base: vec3f) -> vec3f {
    return base;
}

fn surrounded_through_layers(point: Reflector, base: vec3f, from_all_round: vec3f, open: f32) -> vec3f {
    return base;
}

fn emitted_through_layers(point: Reflector, emission: vec3f) -> vec3f {
    return emission;
}
