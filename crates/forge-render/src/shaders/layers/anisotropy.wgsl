// KHR_materials_anisotropy: GGX that is rougher along one direction of the surface.
#import shading/lobes
#import shading/normal_map

struct Grain {
    // In view space. They are as long, and as square to each other, as the tangent frame is.
    along: vec3f,
    across: vec3f,
    strength: f32,
}

fn grain_of(frame: TangentFrame, direction: vec2f, strength: f32) -> Grain {
    let axes = mat2x3f(frame.tangent, frame.bitangent);
    return Grain(axes * direction, axes * vec2f(-direction.y, direction.x), strength);
}

// False where the mesh gives no frame, or the texture no direction.
fn has_direction(grain: Grain) -> bool {
    return dot(grain.along, grain.along) + dot(grain.across, grain.across) > 0.0;
}

// Burley 2012's distribution, times Heitz 2014's height-correlated visibility. In 1/sr.
fn anisotropic_lobe(point: Reflector, grain: Grain, halfway: vec3f, toward_light: vec3f, n_dot_l: f32) -> f32 {
    let alpha = ggx_alpha(point.lobe.roughness);
    let alphas = vec2f(mix(alpha, 1.0, grain.strength * grain.strength), alpha);
    let axes = mat2x3f(grain.along, grain.across);
    let n_dot_v = point.lobe.n_dot_v;

    let on_ellipsoid = vec3f((halfway * axes) / alphas, saturate(dot(point.surface.normal, halfway)));
    let spread = max(dot(on_ellipsoid, on_ellipsoid), 1e-9);
    let masked = n_dot_l * length(vec3f((point.toward_eye * axes) * alphas, n_dot_v));
    let shadowed = n_dot_v * length(vec3f((toward_light * axes) * alphas, n_dot_l));
    return 0.5 / (max(masked + shadowed, 1e-6) * PI * alphas.x * alphas.y * spread * spread);
}

// One read of an environment stands for the stretched lobe, if the normal leans to the eye along the grain.
fn bent_normal(point: Reflector, grain: Grain) -> vec3f {
    let leaning = unit_or_zero(cross(cross(grain.across, point.toward_eye), grain.across));
    let isotropy = 1.0 - grain.strength * (1.0 - point.lobe.roughness);
    let squared = isotropy * isotropy;
    let bent = mix(leaning, point.surface.normal, squared * squared);
    return select(point.surface.normal, normalize(bent), dot(bent, bent) > 0.0);
}
