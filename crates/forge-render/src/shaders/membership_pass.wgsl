// Lists the lights of each cluster, in ascending order and with no atomics.
//
// A light's cells form a box, so membership separates by axis: a cluster's lights are the AND of three bit masks, and
// the entries ahead of a row of clusters have a closed form. `tabulate` makes those tables, and `fill` uses them.
#import cluster_grid

@group(1) @binding(1) var<storage, read_write> words: array<u32>;
// A mask for each x, each y and each z; then the offset of each row, and the total.
@group(1) @binding(2) var<storage, read_write> tables: array<u32>;

const MASK_WORDS = 8u;

fn first_row_word() -> u32 {
    return (grid.size.x + grid.size.y + grid.size.z) * MASK_WORDS;
}

fn used_mask_words() -> u32 {
    return (grid.light_count + 31u) / 32u;
}

// A light's first cell along an axis in the low half, and one past its last in the high half.
fn light_span(light: u32, axis: u32) -> u32 {
    return grid.boxes[light][axis];
}

fn is_in_span(cell: u32, span: u32) -> bool {
    return cell >= (span & 0xffffu) && cell < (span >> 16u);
}

// Which of 32 lights reach one plane of cells.
fn mask_word(plane: u32, word: u32) -> u32 {
    let axis = u32(plane >= grid.size.x) + u32(plane >= grid.size.x + grid.size.y);
    let cell = plane - vec3u(0u, grid.size.x, grid.size.x + grid.size.y)[axis];
    var mask = 0u;
    for (var light = word * 32u; light < min(grid.light_count, word * 32u + 32u); light++) {
        mask |= u32(is_in_span(cell, light_span(light, axis))) << (light % 32u);
    }
    return mask;
}

fn entries_before_row(y: u32, z: u32) -> u32 {
    var entries = 0u;
    for (var light = 0u; light < grid.light_count; light++) {
        let first = grid.boxes[light].xyz & vec3u(0xffffu);
        let end = grid.boxes[light].xyz >> vec3u(16u);
        let rows_in_earlier_slices = (clamp(z, first.z, end.z) - first.z) * (end.y - first.y);
        let rows_in_this_slice = select(0u, clamp(y, first.y, end.y) - first.y, z >= first.z && z < end.z);
        entries += (rows_in_earlier_slices + rows_in_this_slice) * (end.x - first.x);
    }
    return entries;
}

fn store_list(cluster: u32, offset: u32, count: u32) {
    words[offset_word(cluster)] = offset;
    words[offset_word(cluster) + 1u] = count;
}

@compute @workgroup_size(64)
fn tabulate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < first_row_word() {
        tables[id.x] = mask_word(id.x / MASK_WORDS, id.x % MASK_WORDS);
        return;
    }
    let row = id.x - first_row_word();
    if row <= grid.size.y * grid.size.z {
        tables[id.x] = entries_before_row(row % grid.size.y, row / grid.size.y);
    }
}

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let cluster = id.x;
    if cluster >= cluster_count() {
        return;
    }
    let x = cluster % grid.size.x;
    let row = cluster / grid.size.x;
    let y_mask = (grid.size.x + row % grid.size.y) * MASK_WORDS;
    let z_mask = (grid.size.x + grid.size.y + row / grid.size.y) * MASK_WORDS;
    let used_words = used_mask_words();

    var offset = tables[first_row_word() + row];
    var count = 0u;
    for (var word = 0u; word < used_words; word++) {
        let in_row = tables[y_mask + word] & tables[z_mask + word];
        if in_row != 0u {
            for (var left = 0u; left < x; left++) {
                offset += countOneBits(in_row & tables[left * MASK_WORDS + word]);
            }
            count += countOneBits(in_row & tables[x * MASK_WORDS + word]);
        }
    }
    store_list(cluster, offset, count);

    let attempted = tables[first_row_word() + grid.size.y * grid.size.z];
    let fits = attempted <= grid.capacity;
    if cluster == 0u {
        words[ATTEMPTED_WORD] = attempted;
        words[WRITTEN_WORD] = select(0u, attempted, fits);
    }
    if !fits || count == 0u {
        return;
    }
    var next = first_index_word() + offset;
    for (var word = 0u; word < used_words; word++) {
        var mask = tables[x * MASK_WORDS + word] & tables[y_mask + word] & tables[z_mask + word];
        for (; mask != 0u; mask &= mask - 1u) {
            words[next] = word * 32u + firstTrailingBit(mask);
            next++;
        }
    }
}
