// KHR_materials_clearcoat: one bounce off a varnish whose index of refraction is 1.5.
#import lighting/constant_environment
#import shading/lobes

struct Coat {
    weight: f32,
    roughness: f32,
    normal: vec3f,
    n_dot_v: f32,
}

fn coat_f0(point: Reflector) -> vec3f {
    return vec3f(0.04);
}

// The share of all that is under it that gets out.
fn left_by_coat(coat: Coat) -> vec3f {
    return 1.0 - coat.weight * fresnel(vec3f(0.04), coat.n_dot_v);
}

fn coat_under_light(point: Reflector, coat: Coat, light: Incoming, halfway: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(coat.normal, light.toward_light));
    let lobe = isotropic_lobe(coat.roughness, coat.normal, halfway, n_dot_l, coat.n_dot_v);
    let reflectance = fresnel(coat_f0(point), saturate(dot(point.toward_eye, halfway)));
    return light.illuminance * reflectance * (coat.weight * n_dot_l * lobe);
}

fn coat_under_environment(point: Reflector, coat: Coat) -> vec3f {
    let albedo = directional_albedo(coat.roughness, coat.n_dot_v);
    let alpha = coat.roughness * coat.roughness;
    let radiance = environment_under_lobe(lobe_axis(coat.normal, point.toward_eye, alpha), alpha);
    return radiance * (coat_f0(point) * albedo.x + albedo.y) * coat.weight;
}
