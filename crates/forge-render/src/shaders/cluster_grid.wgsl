// The view's grid of clusters, and the layout of their light lists.

struct ClusterGrid {
    size: vec3u,
    capacity: u32,
    near: f32,
    slices_per_log: f32,
    light_count: u32,
    // For each light and axis, its first cell in the low half and one past its last in the high half.
    boxes: array<vec4u, 256>,
}

@group(1) @binding(0) var<uniform> grid: ClusterGrid;

// The lists are one run of words: these two totals, an offset and a count for each cluster, then light indices.
const ATTEMPTED_WORD = 0u;
const WRITTEN_WORD = 1u;

fn offset_word(cluster: u32) -> u32 {
    return 2u + 2u * cluster;
}

fn cluster_count() -> u32 {
    return grid.size.x * grid.size.y * grid.size.z;
}

fn first_index_word() -> u32 {
    return offset_word(cluster_count());
}
