//! Follows the exact rays from many points of one facet, with one search for casters.

use glam::DVec3;

use super::beam::{Beam, Receiver, ShadowMap};
use crate::geometry::{Geometry, Polygon};
use crate::scene::AlphaMode;

/// The casters that may be between a light and a straight line on a facet.
pub(crate) struct Obstacles<'a> {
    pub map: &'a ShadowMap,
    casters: Vec<Obstacle>,
}

struct Obstacle {
    polygon: Polygon,
    normal: DVec3,
    is_masked: bool,
}

impl<'a> Obstacles<'a> {
    /// `receiver` holds the line from one of `ends` to the other. None if it is so near the light that no beam holds it.
    pub fn new(geometry: &Geometry, map: &'a ShadowMap, receiver: &Receiver, ends: [DVec3; 2]) -> Option<Self> {
        let beam = Beam::new(map, receiver)?;
        let faces_light = ends.iter().all(|&end| receiver.normal.dot(beam.toward_light(end)) > 0.0);
        let is_above = |point: DVec3| receiver.normal.dot(point - receiver.middle) > 0.0;
        let casters = geometry.casters.near(geometry, map, &[receiver.middle, ends[0], ends[1]]).filter_map(|caster| {
            let body = &geometry.bodies[caster.body as usize];
            (!faces_light || caster.corners(body).any(is_above)).then(|| Obstacle {
                polygon: caster.polygon(body),
                normal: caster.normal,
                is_masked: body.paint.alpha.mode == AlphaMode::Mask,
            })
        });
        Some(Self { map, casters: casters.collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.casters.is_empty()
    }

    /// Whether the ray from a point of the line is blocked, if [`Geometry::shade`] must accept that for any patch there.
    ///
    /// A patch is not lit for certain if a caster that no bias hides is on the ray, nor dark for certain if none is.
    pub fn block(&mut self, receiver: &Receiver) -> Option<bool> {
        let (beam, mut is_blocked) = (Beam::new(self.map, receiver)?, Some(false));
        for (index, caster) in self.casters.iter().enumerate() {
            let Some(hit) = beam.hit(&caster.polygon, caster.normal) else { continue };
            if !caster.is_masked && beam.is_threat(hit) {
                // The next ray most likely meets it too.
                self.casters.swap(0, index);
                return Some(true);
            }
            is_blocked = is_blocked.filter(|_| !beam.is_beyond_bias(hit));
        }
        is_blocked
    }
}
