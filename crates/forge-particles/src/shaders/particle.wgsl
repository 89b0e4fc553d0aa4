// What every path shares.
#import fog
#import view

struct Emitter {
    // The rows of an affine map to the texture's coordinates, each followed by a flag.
    u: vec3f,
    is_additive: f32,
    v: vec3f,
    is_textured: f32,
    facing: vec3f,
}

@group(1) @binding(0) var<uniform> emitter: Emitter;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var image_sampler: sampler;

struct Particle {
    @location(0) from_eye: vec3f,
    @location(1) size: f32,
    @location(2) color: vec4f,
}

struct StripVertex {
    @location(0) from_eye: vec3f,
    @location(1) size: f32,
    @location(2) color: vec4f,
    @location(3) along: vec3f,
    @location(4) uv: vec2f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
}

// `position` is in view space.
fn fragment_at(position: vec3f, uv: vec2f, color: vec4f) -> Fragment {
    let mapped = vec2f(dot(emitter.u, vec3f(uv, 1.0)), dot(emitter.v, vec3f(uv, 1.0)));
    return Fragment(view.projection * vec4f(position, 1.0), position, mapped, color);
}

// `facing` is in view space.
fn strip_fragment(vertex: StripVertex, facing: vec3f, width: f32) -> Fragment {
    let across = cross(view.rotation * vertex.along, facing);
    let offset = across / sqrt(max(dot(across, across), 1e-30)) * ((vertex.uv.y - 0.5) * width);
    return fragment_at(view.rotation * vertex.from_eye + offset, vertex.uv, vertex.color);
}

fn toward_eye(vertex: StripVertex) -> vec3f {
    return select(vec3f(0.0, 0.0, 1.0), -(view.rotation * vertex.from_eye), view.is_perspective != 0u);
}

fn sample_image(uv: vec2f) -> vec4f {
    return textureSample(image, image_sampler, uv);
}

fn tint(fragment: Fragment) -> vec4f {
    let texel = sample_image(fragment.uv);
    // Under MSAA a pixel's centre may be off the triangle, where a colour that fades to 0 goes below it.
    return max(fragment.color, vec4f(0.0)) * select(vec4f(1.0), texel, emitter.is_textured != 0.0);
}

fn particle_layer(fragment: Fragment) -> vec4f {
    return scene_layer(tint(fragment), fragment.position, emitter.is_additive != 0.0);
}
