//! Whether a light reaches a patch of surface, by every shadow map that keeps its declared promises.
//!
//! The ray to the light is thickened to a beam that holds every texel that a filter may read. The patch is lit for
//! certain if no caster is in the beam, and dark for certain if one connected sheet of casters spans it.

mod beam;
mod casters;
mod cover;
mod rays;

use glam::DVec3;

use super::Geometry;
use crate::number::Interval;
use crate::paint::Binding;
use beam::Beam;
pub(crate) use beam::{Receiver, ShadowMap};
pub(super) use casters::Casters;
use cover::Piece;
pub(crate) use rays::Obstacles;

/// In a beam with more casters than this, only the exact ray is followed, which bounds the work for a pixel.
const MAX_CASTERS: usize = 1024;

/// What one light's shadow does to one patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shade {
    Lit,
    Dark,
    /// A filter may give anything between. The exact ray is blocked, or is not.
    Band {
        is_blocked: bool,
    },
}

impl Shade {
    /// The share of the light that arrives.
    pub fn share(self) -> Interval {
        match self {
            Self::Lit => Interval::exact(1.0),
            Self::Dark => Interval::exact(0.0),
            Self::Band { is_blocked } => Interval::new(f64::from(!is_blocked), 0.0, 1.0),
        }
    }

    /// The same ray, with any share of the light accepted.
    pub fn doubted(self) -> Self {
        Self::Band { is_blocked: matches!(self, Self::Dark | Self::Band { is_blocked: true }) }
    }
}

impl Geometry {
    /// `heeds_masks` is false for a renderer whose casters are all solid.
    pub fn shade(&self, map: &ShadowMap, receiver: &Receiver, heeds_masks: bool, binding: Binding) -> Shade {
        let Some(beam) = Beam::new(map, receiver) else { return Shade::Band { is_blocked: false } };
        let (mut pieces, mut is_blocked, mut may_be_blocked) = (Vec::new(), false, false);
        let around = [&[beam.middle()], &beam.corners()[..]].concat();
        let mut casters = Vec::from_iter(self.casters.near(self, map, &around).take(MAX_CASTERS + 1));
        let is_crowded = casters.len() > MAX_CASTERS;
        if is_crowded {
            casters = self.casters.near(self, map, &around[..1]).collect();
        }
        for caster in casters {
            let body = &self.bodies[caster.body as usize];
            if beam.hides(caster.corners(body)) {
                continue;
            }
            let mut inside = caster.polygon(body);
            beam.clip(&mut inside);
            let threat = beam.above_receiver(&inside);
            if threat.is_empty() {
                continue;
            }
            let opacity = caster.opacity(body, &inside, &beam, heeds_masks, binding);
            if opacity.high == 0.0 {
                continue;
            }
            may_be_blocked = true;
            let blocks = |hit: DVec3| caster.is_solid_at(body, hit, heeds_masks, binding);
            is_blocked = is_blocked || beam.hit(&threat, caster.normal).is_some_and(blocks);
            if opacity.low == 1.0 && beam.is_surely_mapped(&inside) {
                let faces_light = caster.normal.dot(beam.toward_light(inside.centroid())) > 0.0;
                pieces.push(Piece::new(caster.edges(&inside), faces_light, body.paint.is_double_sided));
            }
        }
        if is_crowded {
            return Shade::Band { is_blocked };
        }
        match (may_be_blocked, beam.is_within_map && cover::spans_from_both_sides(&pieces)) {
            (false, _) => Shade::Lit,
            (true, true) => Shade::Dark,
            (true, false) => Shade::Band { is_blocked },
        }
    }
}
