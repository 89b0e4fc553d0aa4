// Exponential height fog. Whatever draws part of the scene calls `apply_fog` once, in linear light.
#import view

// The mean of exp(-x) for x from 0 to `span`. The quotient cancels near 0, so a series takes over.
fn mean_of_decay(span: f32) -> f32 {
    if span < 0.1 {
        return 1.0 - span / 2.0 * (1.0 - span / 3.0 * (1.0 - span / 4.0 * (1.0 - span / 5.0)));
    }
    return (1.0 - exp(-min(span, 80.0))) / span;
}

// The density at the lower end of a ray, in 1/m. Integrating from there keeps both exponentials in range for a high camera.
fn peak_density(start_height: f32, rise: f32) -> f32 {
    let lowest = start_height + min(rise, 0.0);
    // Far below y = 0 the exponential overflows before its product with a thin density does, so it comes in two halves.
    let half_growth = exp(clamp(-0.5 * view.fog_height_falloff * lowest, -40.0, 50.0));
    return min(view.fog_density * half_growth, 1e9) * half_growth;
}

// Fog is crossed along the ray, and not along the view's axis.
fn path_length(ray: vec3f) -> f32 {
    return length(ray);
}

// The Beer-Lambert law.
fn transmittance(optical_depth: f32) -> f32 {
    return exp(-min(optical_depth, 80.0));
}

fn capped_opacity(opacity: f32) -> f32 {
    return view.fog_max_opacity * opacity;
}

// `ray` runs from its start to `position`, both in view space.
fn fog_opacity(position: vec3f, ray: vec3f) -> f32 {
    let world_up = view.rotation[1];
    let rise = dot(ray, world_up);
    let start_height = view.eye.y + dot(position - ray, world_up);
    let mean_density = peak_density(start_height, rise) * mean_of_decay(view.fog_height_falloff * abs(rise));
    return capped_opacity(1.0 - transmittance(mean_density * path_length(ray)));
}

fn blend_haze(color: vec3f, haze: vec3f, opacity: f32) -> vec3f {
    return color * (1.0 - opacity) + haze * opacity;
}

// Light that is added to what is behind it fades towards zero, since that has been fogged already.
fn apply_fog(color: vec3f, position: vec3f, is_additive: bool) -> vec3f {
    if view.fog_density == 0.0 {
        return color;
    }
    let opacity = saturate(fog_opacity(position, ray_to(position)));
    let haze = select(view.fog_color, vec3f(0.0), is_additive);
    return blend_haze(color, haze, opacity);
}

// What a blended call writes for a straight colour: fogged, and then premultiplied.
fn scene_layer(color: vec4f, position: vec3f, is_additive: bool) -> vec4f {
    let alpha = saturate(color.a);
    return vec4f(storable(apply_fog(color.rgb, position, is_additive) * alpha), select(alpha, 0.0, is_additive));
}
