//! The order of transparent surfaces.

use glam::DVec3;

use crate::TransparentSort;
use crate::view::View;

/// A transparent row, and what it is sorted by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TransparentDraw {
    pub instance: u32,
    pub layer: i32,
    pub origin: DVec3,
    pub foot: f64,
    pub material_rank: usize,
}

/// Stable, and ascending.
pub(super) fn sort(draws: &mut [TransparentDraw], view: &View) {
    let rank = |draw: &TransparentDraw| {
        let TransparentDraw { origin, foot, .. } = *draw;
        match view.camera.transparent_sort {
            TransparentSort::LayerZ => (draw.layer, origin.z),
            TransparentSort::LayerY => (draw.layer, -foot),
            TransparentSort::LayerYz(yz_alpha) => (draw.layer, foot + f64::from(yz_alpha) * origin.z),
            TransparentSort::Distance => (0, -origin.distance(view.eye)),
        }
    };
    draws.sort_by(|one, other| {
        let ((layer, key), (other_layer, other_key)) = (rank(one), rank(other));
        // Adding zero turns −0 into 0.
        let by_key = (key + 0.0).total_cmp(&(other_key + 0.0));
        layer.cmp(&other_layer).then(by_key).then(one.material_rank.cmp(&other.material_rank))
    });
}
