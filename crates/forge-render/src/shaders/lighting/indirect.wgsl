// What a surface reflects of ambient light and the environment, as three.js r184 has it. Occlusion dims only this.
#import lighting/constant_environment
#import lighting/surroundings
#import shading/lobes

// Shares of the light from all round.
struct Bounces {
    first: vec3f,
    further: vec3f,
}

fn ambient_irradiance(normal: vec3f) -> vec3f {
    return max(surroundings.ambient + surroundings.ambient_slope * normal, vec3f(0.0));
}

// The second factor of the split sum (Karis 2013), as (scale, bias) of F0.
fn environment_albedo(point: Reflector) -> vec2f {
    return point.lobe.albedo_to_eye;
}

// Fdez-Aguera 2019: a geometric series, in which each bounce traps the same share.
fn further_bounces(first: vec3f, f0: vec3f, trapped: f32) -> vec3f {
    let ratio = trapped * (f0 + (1.0 - f0) / 21.0);
    return first * ratio / (1.0 - ratio);
}

fn bounces(f0: vec3f, f90: f32, albedo: vec2f) -> Bounces {
    let first = f0 * albedo.x + f90 * albedo.y;
    return Bounces(first, further_bounces(first, f0, 1.0 - albedo.x - albedo.y));
}

fn openness(inputs: SurfaceInputs) -> f32 {
    return saturate(inputs.occlusion);
}

// Lagarde and de Rousiers 2014.
fn specular_openness(lobe: Microfacets, open: f32) -> f32 {
    return saturate(pow(max(lobe.n_dot_v + open, 1e-30), exp2(-16.0 * lobe.roughness - 1.0)) - 1.0 + open);
}

fn from_surroundings(point: Reflector) -> vec3f {
    let inputs = point.surface.inputs;
    let open = openness(inputs);
    let from_all_round = environment_under_cosine(point.surface.normal);
    var under_specular = vec3f(1.0);
    var glossy = vec3f(0.0);
    if HAS_FULL_LIGHTING && inputs.shading == STANDARD {
        let albedo = environment_albedo(point);
        let f0s = environment_f0s(point);
        let dielectric = bounces(f0s[0], point.lobe.f90, albedo);
        let metal = bounces(f0s[1], point.lobe.f90, albedo);
        let alpha = inputs.roughness * inputs.roughness;
        let axis = lobe_axis(environment_normal(point), point.toward_eye, alpha);
        glossy = mix(dielectric.first, metal.first, inputs.metalness) * environment_under_lobe(axis, alpha)
            + mix(dielectric.further, metal.further, inputs.metalness) * from_all_round;
        glossy *= specular_openness(point.lobe, open);
        under_specular -= dielectric.first + dielectric.further;
    }
    let diffused = ambient_irradiance(point.surface.normal) / PI + from_all_round * under_specular;
    let base = inputs.color * (1.0 - inputs.metalness) * diffused * open + glossy;
    return select(surrounded_through_layers(point, base, from_all_round, open), vec3f(0.0), inputs.shading == UNLIT);
}
