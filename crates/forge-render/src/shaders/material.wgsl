// What a material's WGSL is given.
#import surface
#import variant

const MASK = 1u;
const BLEND = 2u;
const ADDITIVE = 3u;

struct MaterialPoint {
    position: vec3f,
    normal: vec3f,
    // Set 0, then set 1.
    uvs: vec4f,
}

// Materials build this by position, so it never gains a field. `SurfaceInputs` does.
struct Paint {
    color: vec3f,
    alpha: f32,
    metalness: f32,
    roughness: f32,
    shading: u32,
}

fn inputs_of_paint(painted: Paint) -> SurfaceInputs {
    var inputs = default_inputs();
    inputs.color = painted.color;
    inputs.alpha = painted.alpha;
    inputs.metalness = painted.metalness;
    inputs.roughness = painted.roughness;
    inputs.shading = painted.shading;
    return inputs;
}

// The rows of an affine map from a mesh's UV to a texture's.
struct Slot {
    u: vec3f,
    uv_set: u32,
    v: vec3f,
}

struct MaterialState {
    cutoff: f32,
    slots: array<Slot, 7>,
}

@group(2) @binding(0) var<uniform> material_state: MaterialState;

fn uv_of_set(uv_set: u32, point: MaterialPoint) -> vec2f {
    return select(point.uvs.xy, point.uvs.zw, uv_set == 1u);
}

fn mapped_uv(slot: Slot, point: MaterialPoint) -> vec2f {
    let uv = vec3f(uv_of_set(slot.uv_set, point), 1.0);
    return vec2f(dot(slot.u, uv), dot(slot.v, uv));
}

fn slot_uv(index: u32, point: MaterialPoint) -> vec2f {
    return mapped_uv(material_state.slots[index], point);
}

// The device chooses the filter and the mip level from how fast `uv` changes on screen.
fn sample_minified(image: texture_2d<f32>, reader: sampler, uv: vec2f) -> vec4f {
    return textureSample(image, reader, uv);
}

fn sample_slot(index: u32, image: texture_2d<f32>, reader: sampler, point: MaterialPoint) -> vec4f {
    if ((FILLED_SLOTS >> index) & 1u) == 0u {
        return vec4f(1.0);
    }
    let uv = slot_uv(index, point);
    if ((MINIFIED_SLOTS >> index) & 1u) == 1u {
        return sample_minified(image, reader, uv);
    }
    return textureSampleLevel(image, reader, uv, 0.0);
}

fn is_cut_out(inputs: SurfaceInputs) -> bool {
    return ALPHA_MODE == MASK && inputs.alpha < material_state.cutoff;
}
