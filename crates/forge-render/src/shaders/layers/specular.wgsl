// KHR_materials_ior and KHR_materials_specular: how much the dielectric reflects.

// Fresnel's equations at normal incidence.
fn reflectance_between(first_ior: vec3f, second_ior: f32) -> vec3f {
    let amplitude = (first_ior - second_ior) / (first_ior + second_ior);
    return amplitude * amplitude;
}

fn capped_reflectance(f0: vec3f) -> vec3f {
    return min(f0, vec3f(1.0));
}

fn dielectric_f0(ior: f32, tint: vec3f, strength: f32) -> vec3f {
    return capped_reflectance(reflectance_between(vec3f(ior), 1.0) * tint) * strength;
}

// The strength leaves a metal as it is.
fn grazing_reflectance(strength: f32, metalness: f32) -> f32 {
    return mix(strength, 1.0, metalness);
}
