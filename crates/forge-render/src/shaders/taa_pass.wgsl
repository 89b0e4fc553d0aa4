// Blends a jittered frame with history, which is first clamped to what its neighbourhood allows (Karis 2014, Salvi 2016).
#import full_screen
#import texels
#import view

// The most that history may weigh is in x.
@group(1) @binding(0) var<uniform> limit: vec4f;
@group(1) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(2) var motion: texture_2d<f32>;
@group(1) @binding(3) var history: texture_2d<f32>;
@group(1) @binding(4) var motion_before: texture_2d<f32>;

fn neighbour(index: i32) -> vec2i {
    return vec2i(index % 3 - 1, index / 3 - 1);
}

// Of equals, the first in reading order. The depth is negative if nothing is drawn there.
fn nearest_payload(payloads: texture_2d<f32>, at: vec2i) -> vec4f {
    var nearest = vec4f(0.0, 0.0, -1.0, 1.0);
    for (var index = 0; index < 9; index++) {
        let payload = texel_at(payloads, at + neighbour(index));
        if payload.z >= 0.0 && (nearest.z < 0.0 || payload.z < nearest.z) {
            nearest = payload;
        }
    }
    return nearest;
}

fn to_ycocg(color: vec3f) -> vec3f {
    return color * mat3x3f(0.25, 0.5, 0.25, 0.5, 0.0, -0.5, -0.25, 0.5, -0.25);
}

fn from_ycocg(color: vec3f) -> vec3f {
    return vec3f(color.x + color.y - color.z, color.x + color.z, color.x - color.y - color.z);
}

fn clamped_to_neighbours(color: vec3f, at: vec2i) -> vec3f {
    // Sums about the middle texel keep the variance from cancelling.
    let middle = to_ycocg(texel_at(scene, at).rgb);
    var least = vec3f(0.0);
    var most = vec3f(0.0);
    var sum = vec3f(0.0);
    var squares = vec3f(0.0);
    for (var index = 0; index < 9; index++) {
        let apart = to_ycocg(texel_at(scene, at + neighbour(index)).rgb) - middle;
        least = min(least, apart);
        most = max(most, apart);
        sum += apart;
        squares += apart * apart;
    }
    let mean = sum / 9.0;
    let reach = 1.25 * sqrt(max(squares / 9.0 - mean * mean, vec3f(0.0)));
    let inside = min(max(to_ycocg(color) - middle, max(least, mean - reach)), min(most, mean + reach));
    return max(from_ycocg(middle + inside), vec3f(0.0));
}

@fragment
fn resolve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2i(pixel.xy);
    let current = filtered(scene, at, view.jitter);
    let payload = nearest_payload(motion, at);
    let back = -payload.xy * 2.0 * view.middle;
    let there = pixel.xy + back;
    let depth_before = nearest_payload(motion_before, vec2i(floor(there))).z;
    let is_on_screen = all(there >= vec2f(0.0)) && all(there <= 2.0 * view.middle);
    // A new device's history holds zeros.
    if limit.x == 0.0 || !is_on_screen || payload.z < 0.0 || depth_before <= 0.0 {
        return current;
    }
    let past = clamped_to_neighbours(filtered(history, at, back).rgb, at);

    let now = luminance_of(current.rgb);
    let then = luminance_of(past);
    let likeness = 1.0 - saturate(abs(then - now) / max(max(now, then), 0.2));
    let depth_change = abs(payload.z - depth_before) / max(0.01, 0.01 * payload.z);
    let doubt = max(payload.w, max(64.0 * length(payload.xy), depth_change));
    let weight = min(mix(0.88, 0.97, likeness * likeness), limit.x) * (1.0 - saturate(doubt));
    return vec4f(storable(current.rgb * (1.0 - weight) + past * weight), current.a);
}
