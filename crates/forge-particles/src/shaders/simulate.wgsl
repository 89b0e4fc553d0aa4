// Moves each particle, and gathers those that are alive into instances, in their own order.

const GROUP_SIZE = 64u;

struct State {
    position: vec3f,
    size: f32,
    color: vec4f,
    velocity: vec3f,
    // The time at which it has that position and velocity.
    seconds: f32,
    born: f32,
    dies: f32,
}

struct Step {
    // From the entity's space to the world, less the eye.
    placement: mat4x3f,
    acceleration: vec3f,
    seconds: f32,
    vertex_count: f32,
}

// `Particle` of particle.wgsl.
struct Instance {
    from_eye: vec3f,
    size: f32,
    color: vec4f,
}

struct Arguments {
    draw: vec4u,
    gather: vec3u,
}

@group(1) @binding(0) var<uniform> now: Step;
@group(1) @binding(1) var<storage> before: array<State>;
@group(1) @binding(2) var<storage, read_write> after: array<State>;
// For each group, how many of its particles are alive. `scan` turns that into how many are before it.
@group(1) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(4) var<storage, read_write> arguments: Arguments;
@group(1) @binding(5) var<storage, read_write> instances: array<Instance>;

fn is_alive(state: State) -> bool {
    return state.born <= now.seconds && now.seconds < state.dies;
}

// Exact for a step of any length, while the acceleration holds.
@compute @workgroup_size(GROUP_SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&before) {
        return;
    }
    var state = before[id.x];
    let seconds = clamp(now.seconds, state.born, state.dies);
    let elapsed = seconds - state.seconds;
    state.position += (state.velocity + 0.5 * now.acceleration * elapsed) * elapsed;
    state.velocity += now.acceleration * elapsed;
    state.seconds = seconds;
    after[id.x] = state;
    if is_alive(state) {
        atomicAdd(&counts[id.x / GROUP_SIZE], 1u);
    }
}

@compute @workgroup_size(1)
fn scan() {
    var alive = 0u;
    var groups = 0u;
    for (var group = 0u; group < arrayLength(&counts); group++) {
        let own = atomicExchange(&counts[group], alive);
        alive += own;
        groups = select(groups, group + 1u, own > 0u);
    }
    arguments = Arguments(vec4u(u32(now.vertex_count), alive, 0u, 0u), vec3u(groups, 1u, 1u));
}

@compute @workgroup_size(GROUP_SIZE)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&after) || !is_alive(after[id.x]) {
        return;
    }
    let group = id.x / GROUP_SIZE;
    var slot = atomicLoad(&counts[group]);
    for (var earlier = group * GROUP_SIZE; earlier < id.x; earlier++) {
        slot += u32(is_alive(after[earlier]));
    }
    let state = after[id.x];
    instances[slot] = Instance(now.placement * vec4f(state.position, 1.0), state.size, state.color);
}
