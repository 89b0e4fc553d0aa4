// Work that no compiler can shorten, to test a timer with.

@group(1) @binding(0) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(64)
fn churn(@builtin(global_invocation_id) id: vec3u) {
    var state = id.x;
    for (var round = 0u; round < 4096u; round++) {
        state = (state ^ (state >> 15u)) * 2246822519u + round;
    }
    if state == 0u {
        sink[0] = id.x;
    }
}
