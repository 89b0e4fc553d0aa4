// Fills one level of the depth pyramid with the farthest depth under each texel, which is the least.
#import pyramid

// The level is in x.
@group(1) @binding(0) var<uniform> step: vec4u;
@group(1) @binding(1) var depths: texture_2d<u32>;
@group(1) @binding(2) var<storage, read_write> pyramid: array<f32>;

@compute @workgroup_size(8, 8)
fn reduce(@builtin(global_invocation_id) thread: vec3u) {
    let size = level_size(step.x);
    if any(thread.xy >= size) {
        return;
    }
    var farthest = 1.0;
    if step.x == 0u {
        farthest = bitcast<f32>(textureLoad(depths, thread.xy, 0).x);
    } else {
        let below = level_size(step.x - 1u);
        let start = level_start(step.x - 1u);
        for (var corner = 0u; corner < 4u; corner++) {
            let at = min(2u * thread.xy + vec2u(corner & 1u, corner >> 1u), below - 1u);
            farthest = min(farthest, pyramid[start + at.y * below.x + at.x]);
        }
    }
    pyramid[level_start(step.x) + thread.y * size.x + thread.x] = farthest;
}
