// What every pass knows of the frame. Shading is done in view space, where the eye looks down -Z.

struct View {
    projection: mat4x4f,
    // World directions to view space.
    rotation: mat3x3f,
    eye: vec3f,
    is_perspective: u32,
    fog_color: vec3f,
    fog_density: f32,
    fog_height_falloff: f32,
    fog_max_opacity: f32,
    local_light_count: u32,
    directional_light_count: u32,
    tone_curve: u32,
    exposure: f32,
    white_point: f32,
    color_ceiling: f32,
    // The centre of the target, in pixels.
    middle: vec2f,
    // The side of a pixel in metres; at a depth of one metre if perspective.
    pitch: f32,
    far: f32,
    // For TAA. With no frame before, they are of this one, and `frame` is 0.
    rotation_before: mat3x3f,
    eye_before: vec3f,
    frame: u32,
    // Pixels by which `projection` moves the scene right and down.
    jitter: vec2f,
    reactive: f32,
}

@group(0) @binding(0) var<uniform> view: View;

// From the start of the ray that sees `position` to that position.
fn ray_to(position: vec3f) -> vec3f {
    return select(vec3f(0.0, 0.0, position.z), position, view.is_perspective != 0u);
}

fn pixel_size(z: f32) -> f32 {
    return select(1.0, -z, view.is_perspective != 0u) * view.pitch;
}

// Where the ray through `pixel` crosses a plane of constant z.
fn on_ray(pixel: vec2f, z: f32) -> vec2f {
    return (pixel - view.middle - view.jitter) * vec2f(1.0, -1.0) * pixel_size(z);
}

// Past the target's range, SwiftShader stores NaN.
fn storable(color: vec3f) -> vec3f {
    return min(color, vec3f(view.color_ceiling));
}
