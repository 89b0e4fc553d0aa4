// How the layers lie on each other. From the top: the clear coat, the sheen, and the base, whose lobe the rest change.
#import layers/anisotropy
#import layers/clearcoat
#import layers/iridescence
#import layers/sheen
#import layers/specular
#import layers/variant

// A layer that the material lacks is all zero.
struct Layers {
    dielectric_f0: vec3f,
    coat: Coat,
    sheen: Sheen,
    grain: Grain,
    iridescence: f32,
    // Reflectances towards the eye.
    film_on_dielectric: vec3f,
    film_on_metal: vec3f,
}

fn single_scattering(point: Reflector, halfway: vec3f, toward_light: vec3f, n_dot_l: f32) -> vec3f {
    let lobe = point.lobe;
    let layers = point.layers;
    var reflectance = mix(lobe.f0, vec3f(lobe.f90), fresnel_weight(saturate(dot(point.toward_eye, halfway))));
    if HAS_IRIDESCENCE {
        let film = mix(layers.film_on_dielectric, layers.film_on_metal, point.surface.inputs.metalness);
        reflectance = mix(reflectance, film, layers.iridescence);
    }
    if HAS_ANISOTROPY && has_direction(layers.grain) {
        return reflectance * anisotropic_lobe(point, layers.grain, halfway, toward_light, n_dot_l);
    }
    return reflectance * isotropic_lobe(lobe.roughness, point.surface.normal, halfway, n_dot_l, lobe.n_dot_v);
}

// The F0 of the dielectric and of the metal, under an environment.
fn environment_f0s(point: Reflector) -> mat2x3f {
    let layers = point.layers;
    var dielectric = layers.dielectric_f0;
    var metal = point.surface.inputs.color;
    if HAS_IRIDESCENCE {
        dielectric = mix(dielectric, equivalent_f0(layers.film_on_dielectric, point.lobe.n_dot_v), layers.iridescence);
        metal = mix(metal, equivalent_f0(layers.film_on_metal, point.lobe.n_dot_v), layers.iridescence);
    }
    return mat2x3f(dielectric, metal);
}

fn environment_normal(point: Reflector) -> vec3f {
    if HAS_ANISOTROPY {
        return bent_normal(point, point.layers.grain);
    }
    return point.surface.normal;
}

fn under_coat(point: Reflector, radiance: vec3f) -> vec3f {
    if HAS_CLEARCOAT {
        return radiance * left_by_coat(point.layers.coat);
    }
    return radiance;
}

fn sheen_under_coat(point: Reflector, radiance: vec3f) -> vec3f {
    return under_coat(point, radiance);
}

// `base` is what the base alone would reflect of the light.
fn lit_through_layers(point: Reflector, light: Incoming, base: vec3f) -> vec3f {
    let halfway = halfway_between(light.toward_light, point.toward_eye);
    var radiance = under_coat(point, base);
    if HAS_SHEEN {
        let sheen = point.layers.sheen;
        let n_dot_l = saturate(dot(point.surface.normal, light.toward_light));
        let lobe = sheen_lobe(sheen, point.surface.normal, halfway, n_dot_l, point.lobe.n_dot_v);
        radiance *= left_by_sheen(sheen, max(sheen.albedo_to_eye, sheen_albedo(sheen.roughness, n_dot_l)));
        radiance += sheen_under_coat(point, light.illuminance * n_dot_l * lobe);
    }
    if HAS_CLEARCOAT {
        radiance += coat_under_light(point, point.layers.coat, light, halfway);
    }
    return radiance;
}

// Ambient light is only in `base`: neither the sheen nor the coat reflects it.
fn surrounded_through_layers(point: Reflector, base: vec3f, from_all_round: vec3f, open: f32) -> vec3f {
    var radiance = under_coat(point, base);
    if HAS_SHEEN {
        let sheen = point.layers.sheen;
        radiance *= left_by_sheen(sheen, sheen.albedo_to_eye);
        radiance += sheen_under_coat(point, from_all_round * sheen.color * (sheen.albedo_to_eye * open));
    }
    if HAS_CLEARCOAT {
        radiance += coat_under_environment(point, point.layers.coat) * open;
    }
    return radiance;
}

fn emitted_through_layers(point: Reflector, emission: vec3f) -> vec3f {
    return under_coat(point, emission);
}
