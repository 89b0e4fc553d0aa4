//! The lights that a faulty cluster lookup loses. A correct one loses none, so only faults come here.

use std::ops::RangeInclusive;

use glam::DVec3;

use crate::geometry::View;
use crate::shading::Shader;
use crate::shading::attenuation::Fading;
use crate::shading::light::{Source, ViewLight};

/// The cells that a light is listed in, along each axis of the grid.
type Cells = [RangeInclusive<i64>; 3];

pub(super) fn drop_tile(shader: &mut Shader, grid: [u32; 3], view: &View) {
    replace_lookup(shader, grid, view, |lights, [_, _, slice]| listed(lights, [0, 0, slice]));
}

pub(super) fn wrap_count(shader: &mut Shader, grid: [u32; 3], view: &View) {
    replace_lookup(shader, grid, view, |lights, cell| {
        let count = lights.iter().flatten().filter(|cells| holds(cells, cell)).count();
        if count == 256 { lights.iter().map(Option::is_none).collect() } else { listed(lights, cell) }
    });
}

pub(super) fn lose_near_lights(shader: &mut Shader, view: &View) {
    for light in &mut shader.lights {
        if let Source::Local { position, fading: Fading { range: Some(range), .. }, .. } = light.source
            && -position.z - range < view.near
        {
            light.strength = DVec3::ZERO;
        }
    }
}

/// `lookup` is given the cells of each light, and the cell of a point. It says which lights are drawn there.
fn replace_lookup(
    shader: &mut Shader,
    grid: [u32; 3],
    view: &View,
    lookup: fn(&[Option<Cells>], [i64; 3]) -> Vec<bool>,
) {
    let grid = grid.map(|cells| cells.max(1));
    let lights = Vec::from_iter(shader.lights.iter().map(|light| cells_of(light, view, grid)));
    let view = view.clone();
    shader.terms.light_list = Some(Box::new(move |point| {
        let found = cell(point, &view, grid);
        lookup(&lights, [0, 1, 2].map(|axis| found[axis].clamp(0, i64::from(grid[axis]) - 1)))
    }));
}

fn holds(cells: &Cells, cell: [i64; 3]) -> bool {
    (0..3).all(|axis| cells[axis].contains(&cell[axis]))
}

fn listed(lights: &[Option<Cells>], cell: [i64; 3]) -> Vec<bool> {
    lights.iter().map(|cells| cells.as_ref().is_none_or(|cells| holds(cells, cell))).collect()
}

/// None for a distant light, which is not looked up.
fn cells_of(light: &ViewLight, view: &View, grid: [u32; 3]) -> Option<Cells> {
    let (position, range) = match light.source {
        Source::Distant { .. } => return None,
        Source::Local { position, fading, .. } => (position, fading.range),
    };
    let Some(range) = range else { return Some([0; 3].map(|_| i64::MIN..=i64::MAX)) };
    let side = |bits: u32, axis: u32| if bits >> axis & 1 == 1 { range } else { -range };
    let corners = (0..8).map(|bits| position + DVec3::new(side(bits, 0), side(bits, 1), side(bits, 2)));
    Some([0, 1, 2].map(|axis| {
        let reached = corners.clone().map(|corner| cell(corner, view, grid)[axis]);
        let first = reached.clone().fold(i64::MAX, i64::min);
        let last = reached.fold(i64::MIN, i64::max);
        // Slices are clamped, while a box beside the image is in no tile.
        let limit = if axis == 2 { i64::from(grid[2]) - 1 } else { i64::MAX };
        first.min(limit)..=if position.z > range { i64::MIN } else { last }
    }))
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
