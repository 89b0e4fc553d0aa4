//! The light lists of a frame in brief, and what the binning rule makes them for the workload.

use forge_case::case::Case;
use forge_case::document::sha256;
use forge_oracle::scene::Light;
use serde::{Deserialize, Serialize};

const CAPACITY: u32 = 1 << 20;
const PREFIX_ENTRIES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Fingerprint {
    light_count: u32,
    grid: [u32; 3],
    pub attempted_total: u32,
    written_total: u32,
    capacity: u32,
    pub overflow: bool,
    /// The SHA-256 of every written index, as little-endian u32.
    light_index_hash: String,
    light_index_prefix: Vec<u32>,
    cluster_offsets_and_counts: Vec<u32>,
}

impl Fingerprint {
    pub fn new(
        light_count: u32,
        grid: [u32; 3],
        entries: &[[u32; 2]],
        attempted_total: u32,
        capacity: u32,
        indices: &[u32],
    ) -> Self {
        Self {
            light_count,
            grid,
            attempted_total,
            written_total: indices.len() as u32,
            capacity,
            overflow: attempted_total > capacity,
            light_index_hash: sha256(&indices.iter().flat_map(|index| index.to_le_bytes()).collect::<Vec<_>>()),
            light_index_prefix: indices.iter().copied().take(PREFIX_ENTRIES).collect(),
            cluster_offsets_and_counts: entries.as_flattened().into(),
        }
    }

    /// By brute force in f64, sharing nothing with the engine, whose two binners could be wrong together.
    ///
    /// The workload's image is square, its camera looks down −Z, and its lights are on screen.
    pub fn expected(workload: &Case) -> Self {
        let (camera, grid) = (&workload.scene.camera, workload.cluster_grid);
        let slope = libm::tan(camera.fov_y_deg.unwrap_or_default().to_radians() / 2.0);
        let cells = |light: &Light| {
            let &Light::Point { position, range: Some(range), .. } = light else { return None };
            let corner = |bits: usize| {
                let [x, y, z] =
                    [0, 1, 2].map(|axis| position[axis] - camera.position[axis] + [-range, range][bits >> axis & 1]);
                let depth = camera.near.max(-z);
                let [across, up] = [x, y].map(|offset| offset / (depth * slope) / 2.0 + 0.5);
                [across, up, libm::log(depth / camera.near) / libm::log(camera.far / camera.near)]
            };
            Some([0, 1, 2].map(|axis| {
                let reached =
                    (0..8).map(|bits| ((corner(bits)[axis] * f64::from(grid[axis])) as u32).min(grid[axis] - 1));
                reached.clone().fold(u32::MAX, u32::min)..=reached.fold(0, u32::max)
            }))
        };
        let boxes: Vec<_> = workload.scene.lights.iter().filter_map(cells).collect();

        let (mut entries, mut indices) = (Vec::new(), Vec::new());
        for cluster in 0..grid.iter().product() {
            let (cell, offset) =
                ([cluster % grid[0], cluster / grid[0] % grid[1], cluster / (grid[0] * grid[1])], indices.len() as u32);
            let members =
                boxes.iter().zip(0..).filter(|(spans, _)| (0..3).all(|axis| spans[axis].contains(&cell[axis])));
            indices.extend(members.map(|(_, light): (_, u32)| light));
            entries.push([offset, indices.len() as u32 - offset]);
        }
        let demand = indices.len() as u32;
        Self::new(boxes.len() as u32, grid, &entries, demand, CAPACITY, if demand > CAPACITY { &[] } else { &indices })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use forge_case::case::workload::ProfileName;

    #[test]
    fn the_workload_has_the_published_first_light_and_demands() {
        let cases = ProfileName::Standard.cases();
        assert!(matches!(cases[0].scene.lights[0], Light::Point { position: [2.4, 0.18, -1.68], .. }));
        let demands =
            cases.map(|case| Fingerprint::expected(&case)).map(|lists| (lists.attempted_total, lists.overflow));
        assert_eq!(demands, [(162_432, false), (342_144, false), (672_192, false), (1_340_352, true)]);
    }
}
