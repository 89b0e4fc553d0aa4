//! Every face that casts a shadow, and an index of them as each light sees them.

use std::collections::HashMap;
use std::sync::OnceLock;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::beam::{Beam, ShadowMap};
use crate::geometry::{Body, Facet, Geometry, Polygon};
use crate::number::Interval;
use crate::paint::{Binding, UvSteps};
use crate::scene::{AlphaMode, MAX_SHADOWS};

/// How far past its own edges a cube face's index goes, as a tangent. It holds any beam whose middle is on that face.
const FACE_REACH: f64 = 2.0;
/// A map may be turned about its axis, which changes a step along either direction by less than this share of both.
const TURNING_SKEW: f64 = 1.0;

pub(super) struct Caster {
    pub body: u32,
    /// Its place among the body's faces.
    number: u32,
    pub normal: DVec3,
    /// Its corners, numbered so that those at one position are one.
    welded: ArrayVec<u32, 4>,
}

/// The casters that a map, or one face of a cube, sees.
struct Index {
    boxes: StaticAABB2DIndex<f64>,
    casters: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Casters {
    all: Vec<Caster>,
    /// For each light and each face of its cube, once it is asked for. A parallel map has only the first.
    indices: [[OnceLock<Index>; 6]; MAX_SHADOWS],
}

impl Casters {
    pub fn new(bodies: &[Body]) -> Self {
        let (mut all, mut numbers) = (Vec::new(), HashMap::new());
        for (body, index) in bodies.iter().zip(0..).filter(|(body, _)| body.casts_shadow) {
            let welded = Vec::from_iter(body.shape.positions.iter().map(|position| {
                let next = numbers.len() as u32;
                *numbers.entry((*position + 0.0).to_array().map(f64::to_bits)).or_insert(next)
            }));
            all.extend(body.shape.faces.iter().zip(0..).filter_map(|(face, number)| {
                let welded = face.iter().map(|&vertex| welded[vertex as usize]).collect();
                Some(Caster { body: index, number, normal: body.shape.face_normal(face)?, welded })
            }));
        }
        Self { all, indices: Default::default() }
    }

    /// Those whose boxes meet that of `around`, as the light sees them. They are on the cube face of the first point.
    pub(super) fn near(
        &self,
        geometry: &Geometry,
        map: &ShadowMap,
        around: &[DVec3],
    ) -> impl Iterator<Item = &Caster> + use<'_> {
        let middle = map.local(around[0]);
        let axis = middle.abs().max_position();
        let face = if map.is_parallel() { 0 } else { 2 * axis + usize::from(middle[axis] < 0.0) };
        let index = self.indices[map.slot][face].get_or_init(|| self.index(geometry, map, face));
        let [least, most] = bounds(around.iter().map(|&point| projected(map, face, point)));
        index.boxes.query_iter(least.x, least.y, most.x, most.y).map(|found| &self.all[index.casters[found] as usize])
    }

    fn index(&self, geometry: &Geometry, map: &ShadowMap, face: usize) -> Index {
        let (mut casters, mut boxes) = (Vec::new(), Vec::new());
        for (caster, index) in self.all.iter().zip(0..) {
            let mut polygon = caster.polygon(&geometry.bodies[caster.body as usize]);
            for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].into_iter().filter(|_| !map.is_parallel()) {
                polygon = polygon.clip(|point| {
                    let facing = on_face(map, face, point);
                    FACE_REACH * facing.z - sign * facing[axis]
                });
            }
            if !polygon.is_empty() {
                casters.push(index);
                boxes.push(bounds(polygon.points().map(|point| projected(map, face, point))));
            }
        }
        let mut builder = StaticAABB2DIndexBuilder::new(boxes.len());
        boxes.iter().for_each(|[least, most]| _ = builder.add(least.x, least.y, most.x, most.y));
        Index { boxes: builder.build().expect("each caster has one box"), casters }
    }
}

/// With z along the axis of that face of a cube round the light.
fn on_face(map: &ShadowMap, face: usize, point: DVec3) -> DVec3 {
    let (local, axis) = (map.local(point), face / 2);
    DVec3::new(
        local[(axis + 1) % 3],
        local[(axis + 2) % 3],
        if face.is_multiple_of(2) { local[axis] } else { -local[axis] },
    )
}

fn projected(map: &ShadowMap, face: usize, point: DVec3) -> DVec2 {
    if map.is_parallel() {
        return map.local(point).truncate();
    }
    let facing = on_face(map, face, point);
    facing.truncate() / facing.z.max(1e-12)
}

fn bounds(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.fold([DVec2::MAX, DVec2::MIN], |[least, most], point| [least.min(point), most.max(point)])
}

impl Caster {
    pub fn polygon(&self, body: &Body) -> Polygon {
        body.corners(&body.shape.faces[self.number as usize])
    }

    pub fn corners(&self, body: &Body) -> impl Iterator<Item = DVec3> + Clone {
        body.shape.faces[self.number as usize].iter().map(|&vertex| body.shape.positions[vertex as usize])
    }

    /// The ends of each of its edges of which some part is in `inside`.
    pub fn edges(&self, inside: &Polygon) -> impl Iterator<Item = [u32; 2]> {
        inside.original_edges().map(|edge| [self.welded[edge], self.welded[(edge + 1) % self.welded.len()]])
    }

    /// The least and most that the part `inside` a beam blocks: 0 or 1. Engines differ on whether blended surfaces do.
    pub fn opacity(&self, body: &Body, inside: &Polygon, beam: &Beam, heeds_masks: bool, binding: Binding) -> Interval {
        match body.paint.alpha.mode {
            AlphaMode::Blend | AlphaMode::Additive => Interval::new(1.0, 0.0, 1.0),
            AlphaMode::Mask if heeds_masks => {
                let alpha = self.alpha(body, inside, Some(beam.texel_steps(self.normal)), binding);
                let (cutoff, doubt) = (body.paint.alpha.cutoff, 1e-6 * body.paint.alpha.cutoff);
                let kept =
                    Interval::new(alpha.value >= cutoff, alpha.low >= cutoff + doubt, alpha.high >= cutoff - doubt);
                kept.map(f64::from)
            }
            AlphaMode::Mask | AlphaMode::Opaque => Interval::exact(1.0),
        }
    }

    pub fn is_solid_at(&self, body: &Body, point: DVec3, heeds_masks: bool, binding: Binding) -> bool {
        let is_masked = heeds_masks && body.paint.alpha.mode == AlphaMode::Mask;
        !is_masked || self.alpha(body, &Polygon::from_iter([point]), None, binding).value >= body.paint.alpha.cutoff
    }

    fn alpha(&self, body: &Body, over: &Polygon, steps: Option<[DVec3; 2]>, binding: Binding) -> Interval {
        if let Some(inputs) = body.paint.uniform_inputs(binding) {
            return Interval::exact(inputs.alpha);
        }
        let (facet, middle) = (Facet::unseen(body, self.number as usize, self.normal), over.centroid());
        let mut site = facet.attributes(body, middle, over.points(), binding);
        site.steps = steps.map(|steps| {
            let uvs = |point| facet.uvs(body, facet.weights(body, point)).map(Option::unwrap_or_default);
            let change = |step: DVec3| [0, 1].map(|set| uvs(middle + step)[set] - uvs(middle)[set]);
            UvSteps { along: steps.map(|step| ArrayVec::from_iter([change(step)])), skew: DVec2::splat(TURNING_SKEW) }
        });
        body.paint.color(&site, binding).map(|color| color.w)
    }
}
