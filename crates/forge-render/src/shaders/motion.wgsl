// What TAA knows of a pixel: uv now less uv before, log2(1 + view depth), and how little it trusts history.
#import view

// Further than this is off the screen, whichever way.
const MAX_VELOCITY = 2.0;

fn uv_from_middle(position: vec3f) -> vec2f {
    return position.xy / (pixel_size(position.z) * view.middle) * vec2f(0.5, -0.5);
}

// `position` is in this frame's view space, and `before` in the last one's.
fn payload(position: vec3f, before: vec3f) -> vec4f {
    var velocity = vec2f(MAX_VELOCITY);
    if pixel_size(before.z) > 0.0 {
        velocity = clamp(uv_from_middle(position) - uv_from_middle(before), -velocity, velocity);
    }
    return vec4f(velocity, log2(1.0 + max(-position.z, 0.0)), view.reactive);
}
