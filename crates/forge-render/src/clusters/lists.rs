//! The light lists as one run of words, laid out as `cluster_grid.wgsl` says, and the binner on the CPU.

use super::LightBoxes;
use super::boxes::CellBox;

/// Entries in all lists together.
pub(crate) const CAPACITY: u32 = 1 << 20;
const TOTAL_WORDS: usize = 2;

/// What assigned lights to clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binner {
    /// The `hdrp-cluster-membership` compute pass.
    Gpu,
    /// The CPU, as a control or because the device has no compute.
    Cpu,
}

/// The light lists that a frame was shaded with. Lights are numbered by world, with points before spots.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClusterMembership {
    /// Where they were made. The GPU's are read back from its buffer.
    pub binner: Binner,
    /// How many point and spot lights there were.
    pub light_count: u32,
    /// Clusters along x, y and z. Cluster `(z · grid[1] + y) · grid[0] + x` has y upwards and z away from the eye.
    pub grid: [u32; 3],
    /// Where each cluster's list starts in `light_indices`, and its length.
    pub offsets_and_counts: Vec<[u32; 2]>,
    /// The entries that were needed.
    pub attempted_total: u32,
    /// The entries that fit.
    pub capacity: u32,
    /// Every list, each ascending. Empty if they did not all fit.
    pub light_indices: Vec<u32>,
}

impl ClusterMembership {
    pub(crate) fn from_words(words: &[u32], boxes: &LightBoxes, binner: Binner) -> Self {
        let (head, indices) = words.split_at(first_index_word(boxes));
        Self {
            binner,
            light_count: boxes.light_count(),
            grid: boxes.grid,
            offsets_and_counts: bytemuck::cast_slice(&head[TOTAL_WORDS..]).to_vec(),
            attempted_total: head[0],
            capacity: CAPACITY,
            light_indices: indices.iter().copied().take(head[1] as usize).collect(),
        }
    }
}

fn first_index_word(boxes: &LightBoxes) -> usize {
    TOTAL_WORDS + 2 * boxes.cluster_count() as usize
}

fn written_total(boxes: &LightBoxes) -> u32 {
    Some(boxes.demand()).filter(|&demand| demand <= CAPACITY).unwrap_or(0)
}

/// Room for the lists, in steps so large that moving lights seldom need a new buffer.
pub(crate) fn word_count(boxes: &LightBoxes) -> u32 {
    first_index_word(boxes) as u32 + written_total(boxes).next_power_of_two()
}

pub(crate) fn bin_on_cpu(boxes: &LightBoxes) -> Vec<u32> {
    let written = written_total(boxes);
    let mut words = vec![0; first_index_word(boxes) + written as usize];
    let (head, indices) = words.split_at_mut(first_index_word(boxes));
    let entries: &mut [[u32; 2]] = bytemuck::cast_slice_mut(&mut head[TOTAL_WORDS..]);
    for cells in &boxes.boxes {
        clusters(cells, boxes.grid).for_each(|cluster| entries[cluster][1] += 1);
    }
    let mut attempted = 0;
    for [offset, count] in entries.iter_mut() {
        *offset = attempted;
        attempted += *count;
    }
    if written > 0 {
        let mut next: Vec<u32> = entries.iter().map(|entry| entry[0]).collect();
        for (cells, light) in boxes.boxes.iter().zip(0..) {
            clusters(cells, boxes.grid).for_each(|cluster| {
                indices[next[cluster] as usize] = light;
                next[cluster] += 1;
            });
        }
    }
    head[..TOTAL_WORDS].copy_from_slice(&[attempted, written]);
    words
}

fn clusters([xs, ys, zs]: &CellBox, [width, height, _]: [u32; 3]) -> impl Iterator<Item = usize> {
    let rows = zs.clone().flat_map(move |z| ys.clone().map(move |y| z * height + y));
    rows.flat_map(move |row| xs.clone().map(move |x| (row * width + x) as usize))
}
