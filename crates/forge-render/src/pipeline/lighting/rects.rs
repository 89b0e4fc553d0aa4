//! The Rust side of the structs in `lighting/rects.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::Graph;
use crate::extract::{MAX_RECT_LIGHTS, Snapshot};

const BINDING: u32 = 11;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RectUniform {
    pub center: [f32; 4],
    pub u: [f32; 4],
    pub v: [f32; 4],
    pub radiance: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RectsUniform {
    pub lights: [RectUniform; MAX_RECT_LIGHTS],
    pub count: u32,
    padding: [u32; 3],
}

pub(super) fn append(graph: &mut Graph, Snapshot { lights, view, .. }: &Snapshot) {
    if lights.rects.is_empty() {
        return;
    }
    let padded = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
    let mut all = RectsUniform { count: lights.rects.len() as u32, ..Zeroable::zeroed() };
    for (uniform, rect) in all.lights.iter_mut().zip(&lights.rects) {
        let [u, v] = rect.half_edges.map(|edge| padded(view.rotation * edge));
        let center = padded(view.to_view_space(rect.center));
        *uniform = RectUniform { center, u, v, radiance: rect.radiance.extend(0.0).into() };
    }
    let uniform = graph.uniform("rect-lights", &all);
    graph.bind_for_lighting(BINDING, uniform);
}
