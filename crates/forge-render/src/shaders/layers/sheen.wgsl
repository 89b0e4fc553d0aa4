// KHR_materials_sheen: fibres that stand up from the base, and take their light from it.
#import brdf

struct Sheen {
    color: vec3f,
    roughness: f32,
    albedo_to_eye: f32,
}

// What white fibres reflect of light from one direction. The coefficients are three.js r184's fit.
fn sheen_albedo(roughness: f32, cosine: f32) -> f32 {
    let basis = vec4f(1.0, roughness, roughness * roughness, 1.0 / (roughness + 0.1));
    let slope = dot(basis, vec4f(-1.9362, 1.0678, 0.4573, -0.8469));
    let at_grazing = dot(basis, vec4f(-0.6014, 0.5538, -0.4670, -0.1255));
    return min(exp(at_grazing + slope * cosine), 1.0);
}

fn sheen_of(color: vec3f, given_roughness: f32, n_dot_v: f32) -> Sheen {
    let roughness = clamp(given_roughness, 1e-4, 1.0);
    return Sheen(color, roughness, sheen_albedo(roughness, n_dot_v));
}

// The share of the base that shows. One number serves all channels, or the base would take the opposite tint.
fn left_by_sheen(sheen: Sheen, albedo: f32) -> f32 {
    return 1.0 - max(sheen.color.r, max(sheen.color.g, sheen.color.b)) * albedo;
}

// The distribution of Estevez and Kulla 2017, with the visibility of Neubelt and Pettineo 2013. In 1/sr.
fn sheen_lobe(sheen: Sheen, normal: vec3f, halfway: vec3f, n_dot_l: f32, n_dot_v: f32) -> vec3f {
    let power = 1.0 / (sheen.roughness * sheen.roughness);
    let tangential = cross(normal, halfway);
    let sine_squared = select(1.0, clamp(dot(tangential, tangential), 1e-30, 1.0), dot(normal, halfway) > 0.0);
    let fibres = (power + 2.0) / (2.0 * PI) * pow(sine_squared, power / 2.0);
    return sheen.color * (fibres / (4.0 * max(n_dot_l + n_dot_v - n_dot_l * n_dot_v, 1e-9)));
}
