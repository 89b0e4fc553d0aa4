//! Draws blended meshes in the job's order. Bevy's own is by distance.

use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::prelude::*;
use bevy::render::render_phase::ViewSortedRenderPhases;
use bevy::render::{Render, RenderApp, RenderSystems};

/// The main world's meshes, first drawn first. It is a resource of the render world.
#[derive(Default, Resource)]
pub struct DrawOrder(pub Vec<Entity>);

pub fn plugin(app: &mut App) {
    let between = set_sort_keys.after(RenderSystems::Queue).before(RenderSystems::PhaseSort);
    app.sub_app_mut(RenderApp).init_resource::<DrawOrder>().add_systems(Render, between);
}

fn set_sort_keys(order: Res<DrawOrder>, mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>) {
    for item in phases.values_mut().flat_map(|phase| phase.items.values_mut()) {
        if let Some(place) = order.0.iter().position(|&mesh| mesh == item.entity.1.id()) {
            // This bias is added to the sort key alone, and not to depth.
            item.sorting_info = TransparentSortingInfo3d::Sorted { mesh_center: Vec3::ZERO, depth_bias: place as f32 };
        }
    }
}
