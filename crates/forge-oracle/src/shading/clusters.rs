//! The lights that a faulty cluster lookup loses. A correct one loses none, so only faults come here.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::light::{Lamp, Source};
use crate::fault::Flaws;
use crate::geometry::View;

pub(super) struct Lookup {
    grid: [u32; 3],
    flaws: Flaws,
    /// For each lamp, the cells that it is listed in; none for a distant one.
    boxes: Vec<Option<[RangeInclusive<i64>; 3]>>,
}

impl Lookup {
    pub fn new(lamps: &[Lamp], view: &View, flaws: Flaws) -> Option<Self> {
        let grid = flaws.cluster_grid?.map(|cells| cells.max(1));
        let cells = |lamp: &Lamp| match lamp.source {
            Source::Distant { .. } => None,
            Source::Local { range: None, .. } => Some([0; 3].map(|_| i64::MIN..=i64::MAX)),
            Source::Local { position, range: Some(range), .. } => Some([0, 1, 2].map(|axis| {
                let side = |bits: u32, axis: u32| if bits >> axis & 1 == 1 { range } else { -range };
                let corners = (0..8).map(|bits| position + DVec3::new(side(bits, 0), side(bits, 1), side(bits, 2)));
                let reached = corners.map(|corner| cell(corner, view, grid)[axis]);
                let (first, last) = (reached.clone().fold(i64::MAX, i64::min), reached.fold(i64::MIN, i64::max));
                // Slices are clamped, while a box beside the image is in no tile.
                let limit = if axis == 2 { i64::from(grid[2]) - 1 } else { i64::MAX };
                first.min(limit)..=if position.z > range { i64::MIN } else { last }
            })),
        };
        Some(Self { grid, flaws, boxes: lamps.iter().map(cells).collect() })
    }

    /// Whether the lamp with an index lights `point`.
    pub fn at(&self, point: DVec3, view: &View) -> impl Fn(usize) -> bool {
        let found = cell(point, view, self.grid);
        let [x, y, z] = [0, 1, 2].map(|axis| found[axis].clamp(0, i64::from(self.grid[axis]) - 1));
        let cell = if self.flaws.cluster_xy_dropped { [0, 0, z] } else { [x, y, z] };
        let holds = move |spans: &[RangeInclusive<i64>; 3]| (0..3).all(|axis| spans[axis].contains(&cell[axis]));
        let wraps =
            self.flaws.cluster_count_8_bit && self.boxes.iter().flatten().filter(|spans| holds(spans)).count() == 256;
        move |index| self.boxes[index].as_ref().is_none_or(|spans| !wraps && holds(spans))
    }
}

fn cell(point: DVec3, view: &View, grid: [u32; 3]) -> [i64; 3] {
    let near = if view.near > 0.0 { view.near } else { view.far * 1e-4 };
    let point = point.with_z(point.z.min(-near));
    let pixel = view.project(point);
    let shares = [
        pixel.x / f64::from(view.width),
        1.0 - pixel.y / f64::from(view.height),
        libm::log(-point.z / near) / libm::log(view.far / near),
    ];
    [0, 1, 2].map(|axis| (shares[axis] * f64::from(grid[axis])).floor() as i64)
}
