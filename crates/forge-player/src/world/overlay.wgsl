// A translucent rectangle. It is not part of the scene, so it is not fogged.
#import full_screen

struct Panel {
    corner: vec2f,
    size: vec2f,
    color: vec3f,
    opacity: f32,
}

@group(1) @binding(0) var<uniform> panel: Panel;

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if any(pixel.xy < panel.corner) || any(pixel.xy > panel.corner + panel.size) {
        discard;
    }
    return vec4f(panel.color, 1.0) * panel.opacity;
}
