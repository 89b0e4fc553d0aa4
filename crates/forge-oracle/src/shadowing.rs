//! How a renderer uses its shadow maps.

use glam::DVec3;

use crate::geometry::{Geometry, Receiver, Shade, ShadowMap};
use crate::paint::Binding;

/// Each step is as a correct renderer takes it, unless a fault replaces it.
#[derive(Clone, Copy)]
pub(crate) struct Shadowing {
    /// In a map's own axes: the scale of a point's coordinates, and then what is added as a share of the map's side.
    pub lookup: (DVec3, DVec3),
    pub heeds_masks: bool,
    /// From what the map gives and the point's coordinates along its axes, to what is used.
    pub outcome: fn(Shade, &ShadowMap, DVec3) -> Shade,
    /// Whether the first shadow dims indirect light too.
    pub dims_indirect: bool,
    /// Whether it dims emission.
    pub dims_emission: bool,
}

impl Shadowing {
    pub const CORRECT: Self = Self {
        lookup: (DVec3::ONE, DVec3::ZERO),
        heeds_masks: true,
        outcome: |shade, _, _| shade,
        dims_indirect: false,
        dims_emission: false,
    };

    pub fn shade(&self, geometry: &Geometry, map: &ShadowMap, receiver: Receiver, binding: Binding) -> Shade {
        let looked_up =
            if self.lookup == Self::CORRECT.lookup || map.is_cube() { receiver } else { self.moved(map, receiver) };
        (self.outcome)(geometry.shade(map, &looked_up, self.heeds_masks, binding), map, map.local(receiver.middle))
    }

    /// Reading a map in the wrong place is reading it rightly for another patch.
    fn moved(&self, map: &ShadowMap, receiver: Receiver) -> Receiver {
        let (scale, shift) = self.lookup;
        let from_axes = |local: DVec3| (0..3).map(|axis| map.axes[axis] * local[axis]).sum::<DVec3>();
        let shift = if map.is_parallel() { shift * 2.0 * map.declared.radius } else { DVec3::ZERO };
        Receiver {
            middle: map.origin + from_axes(map.local(receiver.middle) * scale + shift),
            normal: from_axes(DVec3::from(map.axes.map(|axis| axis.dot(receiver.normal))) * scale),
            ..receiver
        }
    }
}
