//! The box of cells round each light. It is computed once, here, so that both binners agree exactly.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use super::CAPACITY;
use crate::FrameSettings;
use crate::extract::{Light, MAX_LOCAL_LIGHTS};
use crate::view::View;

/// Logarithmic slices cannot start at 0, so an orthographic view that does starts at this share of `far`.
const LEAST_NEAR: f64 = 1e-4;

pub(super) type CellBox = [Range<u32>; 3];

pub(crate) struct LightBoxes {
    pub grid: [u32; 3],
    pub(super) boxes: Vec<CellBox>,
    near: f64,
    slices_per_log: f64,
}

/// `ClusterGrid` in `cluster_grid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GridUniform {
    pub size: [u32; 3],
    pub capacity: u32,
    pub near: f32,
    pub slices_per_log: f32,
    pub light_count: u32,
    padding: u32,
    pub boxes: [[u32; 4]; MAX_LOCAL_LIGHTS],
}

impl LightBoxes {
    pub fn new(lights: &[Light], view: &View, settings: &FrameSettings) -> Self {
        let (grid, far) = (settings.cluster_grid, f64::from(view.camera.far));
        let near = if view.camera.near > 0.0 { f64::from(view.camera.near) } else { far * LEAST_NEAR };
        let mut this = Self { grid, boxes: Vec::new(), near, slices_per_log: f64::from(grid[2]) / (far / near).ln() };
        let half_extent = view.half_extent(settings.width, settings.height);
        let enclose = |light: &Light| match light.range {
            Some(range) => this.around(view.to_view_space(light.position), range, half_extent, view.is_perspective()),
            None => grid.map(|cells| 0..cells),
        };
        this.boxes = lights.iter().map(enclose).collect();
        this
    }

    /// The cells that the cube round a sphere may touch.
    fn around(&self, center: DVec3, radius: f64, half_extent: DVec2, is_perspective: bool) -> CellBox {
        let depths = [-center.z - radius, -center.z + radius];
        let [nearest, farthest] = depths.map(|depth| depth.max(self.near));
        let [small, large] = [nearest, farthest].map(|depth| half_extent * if is_perspective { depth } else { 1.0 });
        let (least, most) = (center.truncate() - radius, center.truncate() + radius);
        let (low, high) = ((least / small).min(least / large), (most / small).max(most / large));
        if depths[1] < 0.0 || low.max_element() > 1.0 || high.min_element() < -1.0 {
            return CellBox::default();
        }
        let tiles = |axis: usize| [low, high].map(|ndc| (ndc[axis] / 2.0 + 0.5) * f64::from(self.grid[axis]));
        let spans =
            [tiles(0), tiles(1), [nearest, farthest].map(|depth| (depth / self.near).ln() * self.slices_per_log)];
        std::array::from_fn(|axis| {
            let [first, last] = spans[axis].map(|cell| (cell as u32).min(self.grid[axis] - 1));
            first..last + 1
        })
    }

    /// The entries that all lists need together.
    pub fn demand(&self) -> u32 {
        self.boxes.iter().map(|cells| cells.iter().map(|span| span.len() as u32).product::<u32>()).sum()
    }

    pub fn light_count(&self) -> u32 {
        self.boxes.len() as u32
    }

    pub fn cluster_count(&self) -> u32 {
        self.grid.iter().product()
    }

    pub fn uniform(&self) -> GridUniform {
        let mut boxes = [[0; 4]; MAX_LOCAL_LIGHTS];
        for (packed, cells) in boxes.iter_mut().zip(&self.boxes) {
            packed[..3].copy_from_slice(&cells.each_ref().map(|span| span.start | span.end << 16));
        }
        GridUniform {
            size: self.grid,
            capacity: CAPACITY,
            near: self.near as f32,
            slices_per_log: self.slices_per_log as f32,
            light_count: self.light_count(),
            padding: 0,
            boxes,
        }
    }
}
