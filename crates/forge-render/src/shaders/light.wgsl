// Light arriving at a point, as three.js r184 has it. Intensities are lux and candela.
#import view

struct Light {
    position: vec3f,
    // 0 for no range.
    inverse_range: f32,
    strength: vec3f,
    cos_outer: f32,
    // The unit direction of travel.
    direction: vec3f,
    // 1 / (cos inner - cos outer).
    inverse_penumbra: f32,
}

// Point and spot lights come first, then directional ones.
struct Lights {
    slots: array<Light, 320>,
    // Of the point and spot lights, four to an element. A larger `Light` would not fit in 16 KiB.
    decays: array<vec4f, 64>,
}

@group(0) @binding(1) var<uniform> lights: Lights;

struct Incoming {
    toward_light: vec3f,
    illuminance: vec3f,
}

fn light_at(slot: u32) -> Light {
    return lights.slots[slot];
}

fn directional_light(index: u32) -> Incoming {
    let light = light_at(view.local_light_count + index);
    return Incoming(-light.direction, light.strength);
}

// The squared window of Lagarde and de Rousiers 2014.
fn range_window(distance_squared: f32, inverse_range: f32) -> f32 {
    let reach = min(distance_squared * inverse_range * inverse_range, 1.0);
    let window = 1.0 - reach * reach;
    return window * window;
}

// The distance to the power of the decay, and at least what the inverse square has at 10 cm.
fn falloff_divisor(distance_squared: f32, decay: f32) -> f32 {
    if decay == 2.0 {
        return max(distance_squared, 0.01);
    }
    return max(pow(max(distance_squared, 1e-30), decay / 2.0), 0.01);
}

fn attenuation(distance_squared: f32, inverse_range: f32, decay: f32) -> f32 {
    return range_window(distance_squared, inverse_range) / falloff_divisor(distance_squared, decay);
}

// Smoothstep, with `t` from 0 at the outer cone to 1 at the inner.
fn penumbra(t: f32) -> f32 {
    return t * t * (3.0 - 2.0 * t);
}

fn cone(light: Light, toward_light: vec3f) -> f32 {
    return penumbra(saturate((dot(-toward_light, light.direction) - light.cos_outer) * light.inverse_penumbra));
}

fn local_light(index: u32, position: vec3f) -> Incoming {
    let light = light_at(index);
    let offset = light.position - position;
    let distance_squared = dot(offset, offset);
    let toward_light = offset / sqrt(max(distance_squared, 1e-30));
    let decay = lights.decays[index / 4u][index % 4u];
    let share = attenuation(distance_squared, light.inverse_range, decay) * cone(light, toward_light);
    return Incoming(toward_light, light.strength * share);
}
