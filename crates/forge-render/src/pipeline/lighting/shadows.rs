//! The pass that draws every shadow map, and the Rust side of the structs in `lighting/shadows.wgsl`.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use glam::DMat4;

use super::shadow_views;
use crate::extract::{LightShadow, MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS, MAX_SHADOWS, Snapshot};
use crate::graph::Tile;
use crate::persistent::Frustum;
use crate::pipeline::cull;
use crate::{Call, GpuSceneState, Graph, Pass};

const UNIFORM_BINDING: u32 = 4;
const DEPTHS_BINDING: u32 = 5;

enum Kind {
    Parallel = 0,
    Cone = 1,
    Cube = 2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MapUniform {
    pub to_clip: [[f32; 4]; 4],
    pub tile: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowUniform {
    pub light_position: [f32; 3],
    pub kind: u32,
    pub first_map: u32,
    pub map_count: u32,
    pub filter_size: u32,
    pub bias: f32,
    pub normal_bias: f32,
    padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ShadowsUniform {
    /// One word for each slot, in rows that are short enough to be `Pod`.
    pub of_slots: [[u32; 32]; (MAX_LOCAL_LIGHTS + MAX_DIRECTIONAL_LIGHTS) / 32],
    pub lights: [ShadowUniform; MAX_SHADOWS],
    pub maps: [MapUniform; 6 * MAX_SHADOWS],
}

struct Map {
    from_world: DMat4,
    side: u32,
}

pub(super) fn append(graph: &mut Graph, snapshot: &Snapshot) {
    let Snapshot { view, lights, lane, .. } = snapshot;
    if lights.shadows.is_empty() {
        return;
    }
    let mut all = ShadowsUniform::zeroed();
    let mut maps = Vec::new();
    for (number, &LightShadow { is_directional, index, shadow }) in lights.shadows.iter().enumerate() {
        let light = if is_directional { &lights.directional[index] } else { &lights.local[index] };
        let (slot, kind, views) = match (is_directional, light.cone) {
            (true, _) => (
                lights.local.len() + index,
                Kind::Parallel,
                shadow_views::of_directional(light, &shadow, view, graph.size()),
            ),
            (false, Some(_)) => (index, Kind::Cone, shadow_views::of_local(light, &shadow)),
            (false, None) => (index, Kind::Cube, shadow_views::of_local(light, &shadow)),
        };
        all.of_slots.as_flattened_mut()[slot] = number as u32 + 1;
        all.lights[number] = ShadowUniform {
            light_position: view.to_view_space(light.position).as_vec3().into(),
            kind: kind as u32,
            first_map: maps.len() as u32,
            map_count: views.len() as u32,
            filter_size: shadow.filter_size,
            bias: shadow.bias,
            normal_bias: shadow.normal_bias,
            padding: [0; 3],
        };
        maps.extend(views.into_iter().map(|from_world| Map { from_world, side: shadow.map_size }));
    }

    let tiles = packed(&maps);
    let depths = graph.depth_layers("shadow-maps", tiles[0].1.size[0], tiles[tiles.len() - 1].1.layer + 1);
    let mut pass = Pass::new("shadow-maps").clears_depth(depths);
    for (index, tile) in tiles {
        let from_eye = maps[index].from_world * DMat4::from_translation(view.eye);
        let to_clip = (from_eye * DMat4::from_mat3(view.rotation.transpose())).as_mat4().to_cols_array_2d();
        let [left, top] = tile.corner;
        all.maps[index] =
            MapUniform { to_clip, tile: [left, top, tile.size[0], tile.layer].map(|number| number as f32) };

        let frustum = Frustum::of_clip(from_eye, view);
        let mut call = Call::casters(frustum, graph.uniform("shadow-view", &to_clip)).within(tile);
        if *lane == GpuSceneState::Resident {
            call = call.culled_by(cull::for_shadow_map(graph, snapshot, frustum));
        }
        pass = pass.call(call);
    }
    graph.push(pass);
    let uniform = graph.uniform("shadows", &all);
    graph.bind_for_lighting(UNIFORM_BINDING, uniform);
    graph.bind_depths_for_lighting(DEPTHS_BINDING, depths);
}

/// Each map's index and tile, from the largest. They go in rows, in layers as large as the first.
fn packed(maps: &[Map]) -> Vec<(usize, Tile)> {
    let mut order = Vec::from_iter(maps.iter().map(|map| map.side).enumerate());
    order.sort_by_key(|&(_, side)| Reverse(side));
    let layer_side = order[0].1;
    let mut next = Tile { layer: 0, corner: [0, 0], size: [0, 0] };
    let mut row_bottom = 0;
    let place = |(index, side): (usize, u32)| {
        if next.corner[0] + side > layer_side {
            next.corner = [0, row_bottom];
        }
        if next.corner[1] + side > layer_side {
            next.layer += 1;
            next.corner = [0, 0];
            row_bottom = 0;
        }
        let tile = Tile { size: [side; 2], ..next };
        next.corner[0] += side;
        row_bottom = row_bottom.max(tile.corner[1] + side);
        (index, tile)
    };
    order.into_iter().map(place).collect()
}

#[test]
fn small_maps_share_a_layer_and_never_overlap() {
    let maps = [512, 1024, 512, 300, 512, 300, 300].map(|side| Map { from_world: DMat4::IDENTITY, side });
    let places = Vec::from_iter(packed(&maps).into_iter().map(|(index, tile)| (index, tile.layer, tile.corner)));
    let second_layer = [(0, 1, [0, 0]), (2, 1, [512, 0]), (4, 1, [0, 512]), (3, 1, [512, 512])];
    assert_eq!(places, [&[(1, 0, [0, 0])], &second_layer[..], &[(5, 2, [0, 0]), (6, 2, [300, 0])]].concat());
}
