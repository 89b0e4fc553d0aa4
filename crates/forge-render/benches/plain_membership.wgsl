// The plain form of the membership pass, with the same output: one thread for each cluster, looping over every light.
#import cluster_grid

@group(1) @binding(1) var<storage, read_write> words: array<u32>;

fn reaches(light: u32, cell: vec3u) -> bool {
    return all(cell >= (grid.boxes[light].xyz & vec3u(0xffffu))) && all(cell < (grid.boxes[light].xyz >> vec3u(16u)));
}

@compute @workgroup_size(64)
fn tabulate() {}

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= cluster_count() {
        return;
    }
    let cell = vec3u(id.x % grid.size.x, id.x / grid.size.x % grid.size.y, id.x / (grid.size.x * grid.size.y));
    var offset = 0u;
    var count = 0u;
    var attempted = 0u;
    for (var light = 0u; light < grid.light_count; light++) {
        let first = grid.boxes[light].xyz & vec3u(0xffffu);
        let end = grid.boxes[light].xyz >> vec3u(16u);
        let size = end - first;
        let ahead = clamp(cell, first, end) - first;
        let inside = vec3u(cell >= first) & vec3u(cell < end);
        offset += ahead.z * size.y * size.x + inside.z * (ahead.y * size.x + inside.y * ahead.x);
        count += inside.x * inside.y * inside.z;
        attempted += size.x * size.y * size.z;
    }
    words[offset_word(id.x)] = offset;
    words[offset_word(id.x) + 1u] = count;
    if id.x == 0u {
        words[ATTEMPTED_WORD] = attempted;
        words[WRITTEN_WORD] = select(0u, attempted, attempted <= grid.capacity);
    }
    if attempted > grid.capacity {
        return;
    }
    for (var light = 0u; light < grid.light_count; light++) {
        if reaches(light, cell) {
            words[first_index_word() + offset] = light;
            offset++;
        }
    }
}
