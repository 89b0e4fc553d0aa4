// The reflectance of three.js r184's MeshStandardMaterial under WebGPURenderer, in 1/sr.

const PI = 3.141592653589793;

// (scale, bias) of F0, with roughness across and the cosine down.
@group(0) @binding(2) var albedo_table: texture_2d<f32>;

// Filtered here, because a sampler's weights may have as few as 8 bits.
fn directional_albedo(roughness: f32, cosine: f32) -> vec2f {
    let texel = clamp(vec2f(roughness, cosine) * 16.0 - 0.5, vec2f(0.0), vec2f(15.0));
    let corner = min(vec2i(texel), vec2i(14));
    let weight = texel - vec2f(corner);
    let top_left = textureLoad(albedo_table, corner, 0).xy;
    let top_right = textureLoad(albedo_table, corner + vec2i(1, 0), 0).xy;
    let bottom_left = textureLoad(albedo_table, corner + vec2i(0, 1), 0).xy;
    let bottom_right = textureLoad(albedo_table, corner + vec2i(1, 1), 0).xy;
    return mix(mix(top_left, top_right, weight.x), mix(bottom_left, bottom_right, weight.x), weight.y);
}

// The parts of the specular lobe that no light changes.
struct Microfacets {
    f0: vec3f,
    f90: f32,
    roughness: f32,
    n_dot_v: f32,
    albedo_to_eye: vec2f,
}

fn microfacets(base_color: vec3f, metalness: f32, roughness: f32, n_dot_v: f32) -> Microfacets {
    let f0 = mix(vec3f(0.04), base_color, metalness);
    return Microfacets(f0, 1.0, roughness, n_dot_v, directional_albedo(roughness, n_dot_v));
}

// Schlick 1994, with the power approximated as in Karis 2013.
fn fresnel_weight(v_dot_h: f32) -> f32 {
    return exp2((-5.55473 * v_dot_h - 6.98316) * v_dot_h);
}

fn fresnel(f0: vec3f, v_dot_h: f32) -> vec3f {
    let grazing = fresnel_weight(v_dot_h);
    return f0 * (1.0 - grazing) + grazing;
}

fn ggx_alpha(roughness: f32) -> f32 {
    return roughness * roughness;
}

// (N.H)^2 (alpha^2 - 1) + 1. The cross product gives 1 - (N.H)^2 without cancelling.
fn ggx_spread(alpha_squared: f32, normal: vec3f, halfway: vec3f) -> f32 {
    let n_dot_h = dot(normal, halfway);
    let tangential = cross(normal, halfway);
    return select(1.0, dot(tangential, tangential) + n_dot_h * n_dot_h * alpha_squared, n_dot_h > 0.0);
}

// Walter et al. 2007.
fn ggx(alpha_squared: f32, normal: vec3f, halfway: vec3f) -> f32 {
    let spread = ggx_spread(alpha_squared, normal, halfway);
    return alpha_squared / (PI * spread * spread);
}

// Heitz 2014, height-correlated, divided by 4 (N.L)(N.V).
fn smith(alpha_squared: f32, n_dot_l: f32, n_dot_v: f32) -> f32 {
    let masked = n_dot_l * sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_v * n_dot_v);
    let shadowed = n_dot_v * sqrt(alpha_squared + (1.0 - alpha_squared) * n_dot_l * n_dot_l);
    return 0.5 / max(masked + shadowed, 1e-6);
}

// What each further bounce keeps of the one before. WebGPURenderer applies Fresnel twice here.
fn bounce_ratio(trapped: f32, mean_fresnel: vec3f) -> vec3f {
    return trapped * mean_fresnel * mean_fresnel;
}

// Light that bounces more than once among the microfacets, after Fdez-Aguera 2019.
fn multiple_scattering(lobe: Microfacets, n_dot_l: f32) -> vec3f {
    let to_eye = lobe.albedo_to_eye;
    let to_light = directional_albedo(lobe.roughness, n_dot_l);
    let trapped = (1.0 - to_eye.x - to_eye.y) * (1.0 - to_light.x - to_light.y);
    let mean_fresnel = lobe.f0 + (1.0 - lobe.f0) * 0.047619;
    let single = (lobe.f0 * to_eye.x + lobe.f90 * to_eye.y) * (lobe.f0 * to_light.x + lobe.f90 * to_light.y);
    return single * mean_fresnel * trapped / (1.0 - bounce_ratio(trapped, mean_fresnel) + 1e-6);
}

fn halfway_between(toward_light: vec3f, toward_eye: vec3f) -> vec3f {
    let sum = toward_light + toward_eye;
    return sum / sqrt(max(dot(sum, sum), 1e-30));
}

// One bounce off perfect mirrors.
fn isotropic_lobe(roughness: f32, normal: vec3f, halfway: vec3f, n_dot_l: f32, n_dot_v: f32) -> f32 {
    let alpha = ggx_alpha(roughness);
    let alpha_squared = alpha * alpha;
    return ggx(alpha_squared, normal, halfway) * smith(alpha_squared, n_dot_l, n_dot_v);
}

// A rough lobe leans from the mirror direction towards the normal.
fn lobe_axis(normal: vec3f, toward_eye: vec3f, alpha: f32) -> vec3f {
    return mix(reflect(-toward_eye, normal), normal, alpha * alpha);
}
