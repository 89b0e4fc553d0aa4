// The GPU lane: reset each batch's draw, choose and compact its visible rows, and finalize its arguments.
#import pyramid
#import rows

const OCCLUDERS = 1u;
const UNOCCLUDED = 2u;
const OPAQUE = 0u;
const MASK = 1u;
// Of the magnitude of the coordinates, for f32 rounding here and in the vertex stage.
const SLACK = 1e-5;
// An occluder's box covers at least this share of the frame.
const LARGE = 1.0 / 128.0;

struct Cull {
    // With world directions, about the eye. Each has a unit normal that points in.
    planes: array<vec4f, 6>,
    mode: u32,
}

// The first five are the arguments of an indexed draw, and the first four those of a plain one.
struct Draw {
    corners: u32,
    instances: u32,
    first: u32,
    zeros: array<u32, 2>,
    chosen: atomic<u32>,
    tested: atomic<u32>,
    occluded: atomic<u32>,
    has_overflowed: u32,
}

@group(1) @binding(0) var<storage> transforms: array<TransformRow>;
@group(1) @binding(1) var<storage> instances: array<InstanceRow>;
@group(1) @binding(2) var<storage> primitives: array<PrimitiveRow>;
@group(1) @binding(3) var<storage> materials: array<MaterialRow>;
@group(1) @binding(4) var<storage> batches: array<BatchRow>;
@group(1) @binding(5) var<uniform> cull: Cull;
@group(1) @binding(6) var<storage> pyramid: array<f32>;
@group(1) @binding(7) var<storage, read_write> visible: array<TransformRow>;
@group(1) @binding(8) var<storage, read_write> draws: array<Draw>;

// A primitive's box, about the eye.
struct Bounds {
    center: vec3f,
    half_axes: mat3x3f,
    slack: f32,
}

fn bounds_of(primitive: PrimitiveRow, row: TransformRow) -> Bounds {
    let model = transpose(mat3x3f(row.model_x.xyz, row.model_y.xyz, row.model_z.xyz));
    let origin = vec3f(row.model_x.w, row.model_y.w, row.model_z.w) - view.eye;
    let half = primitive.half_size;
    let magnitude = mat3x3f(abs(model[0]), abs(model[1]), abs(model[2])) * (abs(primitive.center) + half) + abs(origin);
    let half_axes = mat3x3f(model[0] * half.x, model[1] * half.y, model[2] * half.z);
    return Bounds(model * primitive.center + origin, half_axes, SLACK * dot(magnitude, vec3f(1.0)));
}

fn is_in_frustum(bounds: Bounds) -> bool {
    var is_inside = true;
    for (var index = 0; index < 6; index++) {
        let plane = cull.planes[index];
        let reach = dot(abs(plane.xyz * bounds.half_axes), vec3f(1.0)) + bounds.slack;
        is_inside = is_inside && dot(plane, vec4f(bounds.center, 1.0)) + reach >= 0.0;
    }
    return is_inside;
}

// The pixels that a box may touch, and its nearest depth, which is the greatest. One across the near plane touches all.
struct Outline {
    least: vec2u,
    most: vec2u,
    depth: f32,
}

fn outline_of(bounds: Bounds) -> Outline {
    let last = 2.0 * view.middle - 1.0;
    var least = vec3f(1e30);
    var most = vec3f(-1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let signs = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let position = view.rotation * (bounds.center + bounds.half_axes * signs);
        let clip = view.projection * vec4f(position.xy, position.z + bounds.slack, 1.0);
        if clip.z >= clip.w || clip.w <= 0.0 {
            return Outline(vec2u(0u), vec2u(last), 2.0);
        }
        let point = vec3f((clip.xy / clip.w * vec2f(1.0, -1.0) + 1.0) * view.middle, clip.z / clip.w);
        least = min(least, point);
        most = max(most, point);
    }
    return Outline(vec2u(clamp(least.xy - 1.0, vec2f(0.0), last)), vec2u(clamp(most.xy + 1.0, vec2f(0.0), last)), most.z + SLACK * most.z);
}

fn is_large(outline: Outline) -> bool {
    let share = vec2f(outline.most - outline.least) / (2.0 * view.middle);
    return share.x * share.y >= LARGE;
}

// At the level on which the outline spans at most five texels each way.
fn is_hidden(outline: Outline) -> bool {
    let span = outline.most - outline.least;
    let level = max(firstLeadingBit(max(span.x, span.y) | 1u), 1u) - 1u;
    let start = level_start(level);
    var farthest = 1.0;
    for (var y = outline.least.y >> level; y <= outline.most.y >> level; y++) {
        for (var x = outline.least.x >> level; x <= outline.most.x >> level; x++) {
            farthest = min(farthest, pyramid[start + y * level_size(level).x + x]);
        }
    }
    return outline.depth < farthest;
}

@compute @workgroup_size(64)
fn reset(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < arrayLength(&draws) {
        atomicStore(&draws[thread.x].chosen, 0u);
        atomicStore(&draws[thread.x].tested, 0u);
        atomicStore(&draws[thread.x].occluded, 0u);
    }
}

@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&instances) || instances[thread.x].is_live == 0u {
        return;
    }
    let instance = instances[thread.x];
    let batch = batches[instance.batch];
    if materials[batch.material].alpha_mode > select(MASK, OPAQUE, cull.mode == OCCLUDERS) {
        return;
    }
    atomicAdd(&draws[instance.batch].tested, 1u);
    let bounds = bounds_of(primitives[batch.primitive], transforms[instance.transform]);
    if !is_in_frustum(bounds) {
        return;
    }
    if cull.mode != 0u {
        let outline = outline_of(bounds);
        if cull.mode == OCCLUDERS && !is_large(outline) {
            return;
        }
        if cull.mode == UNOCCLUDED && is_hidden(outline) {
            atomicAdd(&draws[instance.batch].occluded, 1u);
            return;
        }
    }
    let place = atomicAdd(&draws[instance.batch].chosen, 1u);
    if place < batch.capacity {
        visible[batch.first_visible + place] = transforms[instance.transform];
    }
}

@compute @workgroup_size(64)
fn finalize(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&draws) {
        return;
    }
    let batch = batches[thread.x];
    let chosen = atomicLoad(&draws[thread.x].chosen);
    draws[thread.x].corners = primitives[batch.primitive].count;
    draws[thread.x].instances = min(chosen, batch.capacity);
    draws[thread.x].first = primitives[batch.primitive].first;
    draws[thread.x].zeros = array(0u, 0u);
    draws[thread.x].has_overflowed = u32(chosen > batch.capacity);
}
