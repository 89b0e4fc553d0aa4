//! A scene's objects as flat facets, with what an f32 rasteriser may do to each.

use std::collections::{HashMap, VecDeque};

use glam::{DAffine3, DVec2, DVec3, DVec4};
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::drift::Drift;
use super::{Polygon, View};
use crate::Sampling;
use crate::number::Interval;
use crate::paint::{self, Attributes, Binding, Images, Paint, Sky};
use crate::rounding::ROUNDING;
use crate::scene::{Face, Part, Scene, Shape, stretch};
use crate::surface::SurfaceInputs;

/// How far a 24-bit or f32 depth buffer may be off, after projection and interpolation.
pub(super) const DEPTH_ERROR: f64 = 4.0 * ROUNDING;
/// A scene that f32 cannot place within half a pixel gets no more slack than this.
pub(super) const MAX_SHIFT: f64 = 0.5;

/// One part of an object, in view space.
pub(crate) struct Body {
    shape: Shape,
    pub object: usize,
    pub paint: Paint,
    /// Metres by which f32 may misplace one of its points.
    pub position_error: f64,
    /// Pixels by which a rasteriser may shift one of its vertices, along each axis.
    pub shift: f64,
}

/// One face that may be drawn.
pub(crate) struct Facet {
    pub body: usize,
    face: Face,
    /// Its place among the body's faces.
    number: usize,
    pub normal: DVec3,
    /// False for a back face so thin on screen that shifting its vertices may turn it round.
    pub faces_eye: bool,
    /// The front face of the same body across each edge, whose neighbour this is in turn. No crack can open there.
    pub(super) neighbours: [Option<u32>; 4],
    /// Relative change in a screen-space derivative along x and y when vertices shift.
    pub distortion: DVec2,
    pub(super) rows: (f64, f64),
    columns: (f64, f64),
    /// Whether any of it is outside the frustum.
    pub(super) is_clipped: bool,
    pub(super) drifts: Box<[Drift]>,
}

/// Every facet in view, in a packed Hilbert R-tree of their boxes on screen.
pub(crate) struct Geometry {
    pub view: View,
    /// In the order of drawing.
    pub bodies: Vec<Body>,
    pub sky: Option<Sky>,
    pub subpixel_step: f64,
    pub facets: Vec<Facet>,
    index: StaticAABB2DIndex<f64>,
}

impl Geometry {
    pub fn new(scene: &Scene, sampling: Sampling) -> Self {
        let Sampling { subpixel_step, subtexel_step } = sampling;
        let view = View::new(scene);
        let images = paint::images(scene);
        let (mut bodies, mut facets) = (Vec::new(), Vec::new());
        for part in scene.parts() {
            let (body, first) = (Body::new(scene, &part, &images, &view, sampling), facets.len());
            facets.extend(
                (0..body.shape.faces.len())
                    .filter_map(|face| Facet::new(bodies.len(), &body, face, &view, subpixel_step)),
            );
            if facets.len() > first {
                link_neighbours(&mut facets, first, &body);
                bodies.push(body);
            }
        }
        let mut index = StaticAABB2DIndexBuilder::new(facets.len());
        facets.iter().for_each(|Facet { rows, columns, .. }| _ = index.add(columns.0, rows.0, columns.1, rows.1));
        let index = index.build().expect("each facet has one box");
        Self { view, bodies, facets, index, subpixel_step, sky: Sky::of(scene, &images, subtexel_step) }
    }

    pub fn body_of(&self, facet: u32) -> &Body {
        &self.bodies[self.facets[facet as usize].body]
    }

    /// Indices of facets that may touch the level line between two points.
    pub(super) fn near(&self, y: f64, (left, right): (f64, f64)) -> impl Iterator<Item = u32> {
        self.index.query(left, y, right, y).into_iter().map(|facet| facet as u32)
    }
}

impl Body {
    fn new(scene: &Scene, part: &Part, images: &Images, view: &View, sampling: Sampling) -> Self {
        let Sampling { subpixel_step, subtexel_step } = sampling;
        let mut shape = scene.local_shape(part);
        let reach = |shape: &Shape| shape.positions.iter().map(|position| position.length()).fold(0.0, f64::max);
        let gain = if part.is_rigid { 1.0 } else { stretch(part.placement.matrix3) };
        // A placed vertex is also turned and moved by matrices that were themselves rounded.
        let placing = if part.placement == DAffine3::IDENTITY {
            0.0
        } else {
            gain * reach(&shape) + part.placement.translation.length()
        };
        shape.place(part);
        let paint = Paint::new(part, images, !shape.tints.is_empty(), subtexel_step);
        if paint.uniform_inputs().is_some() {
            shape.uvs = Default::default();
        }
        let reach = reach(&shape) + placing;
        shape.positions.iter_mut().for_each(|position| *position = view.point_to_view(*position));
        shape.normals.iter_mut().flatten().for_each(|normal| *normal = view.direction_to_view(*normal));

        // A vertex is stored, transformed twice and interpolated, at the magnitude of its coordinates.
        let position_error = 4.0 * ROUNDING * (reach + view.eye.length()) + gain * shape.deformation_error;
        let mut body = Self { shape, object: part.object, paint, position_error, shift: subpixel_step };
        let smallest_pixel = (body.shape.faces.iter())
            .map(|face| on_screen(&body.between_clip_planes(face, view), view).extent(|point| view.pixel_size(point)).0)
            .fold(f64::INFINITY, f64::min);
        body.shift = (subpixel_step + position_error / smallest_pixel).min(MAX_SHIFT);
        body
    }

    pub fn is_smooth(&self) -> bool {
        self.shape.normals.is_some()
    }

    fn corners(&self, face: &Face) -> Polygon {
        face.iter().map(|&vertex| self.shape.positions[vertex as usize]).collect()
    }

    /// The part of a face that may survive near and far clipping.
    fn between_clip_planes(&self, face: &Face, view: &View) -> Polygon {
        let near = (view.view_depth(-DEPTH_ERROR) - self.position_error).max(view.near / 2.0);
        let far = (view.view_depth(1.0 + DEPTH_ERROR) + self.position_error).min(f64::MAX);
        self.corners(face).clip(|point| -point.z - near).clip(|point| far + point.z)
    }
}

/// The part of a polygon in the image, which holds every pixel centre and its surroundings.
fn on_screen(polygon: &Polygon, view: &View) -> Polygon {
    (polygon.clip(|point| view.right_of(0.0, point)))
        .clip(|point| -view.right_of(f64::from(view.width), point))
        .clip(|point| view.below(0.0, point))
        .clip(|point| -view.below(f64::from(view.height), point))
}

impl Facet {
    fn new(index: usize, body: &Body, number: usize, view: &View, subpixel_step: f64) -> Option<Self> {
        let face = &body.shape.faces[number];
        let normal = body.shape.face_normal(face)?;
        let clipped = body.between_clip_planes(face, view);
        let visible = on_screen(&clipped, view);
        if visible.is_empty() {
            return None;
        }
        let origin = view.project(clipped.centroid());
        let (mut twice_area, mut perimeter) = (0.0, DVec2::ZERO);
        for (from, to) in clipped.edges() {
            let (from, to) = (view.project(from) - origin, view.project(to) - origin);
            twice_area += from.perp_dot(to);
            perimeter += (to - from).abs();
        }
        // The slope of a barycentric coordinate along x is the opposite edge's height over twice the area.
        let distortion = body.shift * DVec2::new(perimeter.y, perimeter.x) / twice_area.abs().max(f64::MIN_POSITIVE);
        let faces_eye = normal.dot(view.toward_eye(visible.centroid())) > 0.0;
        let [columns, rows] = [0, 1].map(|axis| visible.extent(|point| view.project(point)[axis]));
        (faces_eye || distortion.element_sum() >= 1.0).then(|| Self {
            body: index,
            face: face.clone(),
            number,
            normal,
            faces_eye,
            neighbours: [None; 4],
            distortion,
            rows: (rows.0 - body.shift, rows.1 + body.shift),
            columns: (columns.0 - body.shift, columns.1 + body.shift),
            is_clipped: !body.corners(face).points().all(|corner| view.sees(corner)),
            drifts: Drift::all(&body.corners(face), view, subpixel_step),
        })
    }

    /// Whether it is so thin on screen that shifting its vertices may reverse its winding.
    pub(super) fn may_turn_round(&self) -> bool {
        self.distortion.element_sum() >= 1.0
    }

    pub(super) fn corner_count(&self) -> usize {
        self.face.len()
    }

    pub(super) fn polygon(&self, body: &Body, view: &View) -> Polygon {
        body.between_clip_planes(&self.face, view)
    }

    /// Where the line of sight through `pixel` meets this facet's plane.
    pub fn cast(&self, body: &Body, view: &View, pixel: DVec2) -> Option<DVec3> {
        view.cast(pixel, body.shape.positions[self.face[0] as usize], self.normal)
    }

    /// Whether a point of the facet's plane is on the facet. Its edges count, to f64 rounding.
    pub(super) fn holds(&self, body: &Body, point: DVec3) -> bool {
        let slack = body.position_error * 1e-6;
        let inside =
            |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(self.normal) >= -slack * from.distance(to);
        body.corners(&self.face).edges().all(inside)
    }

    /// The material's inputs at `point`, with their range among the points `around`. All are on the facet's plane.
    pub fn inputs(
        &self,
        body: &Body,
        point: DVec3,
        around: impl Iterator<Item = DVec3>,
        binding: Binding,
    ) -> Interval<SurfaceInputs> {
        body.paint.uniform_inputs().map(Interval::exact).unwrap_or_else(|| {
            let around = Vec::from_iter(around.map(|point| self.attributes(body, point)));
            body.paint.inputs(self.attributes(body, point), &around, binding)
        })
    }

    /// A quad is a parallelogram with affine attributes, so its first three corners decide them.
    fn attributes(&self, Body { shape, .. }: &Body, point: DVec3) -> Attributes {
        let toward = |corner: usize| shape.positions[self.face[corner % 3] as usize] - point;
        let areas = DVec3::from([0, 1, 2].map(|corner| toward(corner + 1).cross(toward(corner + 2)).dot(self.normal)));
        let weights = areas / areas.element_sum();
        let uv = |corners: &[DVec2; 4]| (0..3).map(|corner| corners[corner] * weights[corner]).sum();
        let tint = || (0..3).map(|corner| shape.tints[self.face[corner] as usize] * weights[corner]).sum();
        Attributes {
            uvs: shape.uvs.each_ref().map(|set| set.get(self.number).map(uv)),
            tint: if shape.tints.is_empty() { DVec4::ONE } else { tint() },
        }
    }

    /// The unit shading normal at any point of the facet's plane.
    pub fn shading_normal(&self, body: &Body, point: DVec3) -> DVec3 {
        let Some(normals) = &body.shape.normals else { return self.normal };
        let (first, second, third) = (self.face[0] as usize, self.face[1] as usize, self.face[2] as usize);
        let positions = &body.shape.positions;
        let (a, b, c) = (positions[first] - point, positions[second] - point, positions[third] - point);
        (normals[first] * b.cross(c).dot(self.normal)
            + normals[second] * c.cross(a).dot(self.normal)
            + normals[third] * a.cross(b).dot(self.normal))
        .normalize_or(self.normal)
    }
}

/// Joins the front faces in `facets[first..]` that share both ends of an edge.
fn link_neighbours(facets: &mut [Facet], first: usize, body: &Body) {
    // Flat meshes repeat their vertices, so positions rather than indices say what is shared.
    let mut first_at = HashMap::new();
    let welded: Vec<u32> = (body.shape.positions.iter().zip(0..))
        .map(|(position, vertex)| *first_at.entry((*position + 0.0).to_array().map(f64::to_bits)).or_insert(vertex))
        .collect();
    let ends = |face: &Face, edge: usize| (welded[face[edge] as usize], welded[face[(edge + 1) % face.len()] as usize]);

    // Where more than two faces meet at an edge, they are paired in order, and any left over keep a free edge.
    let mut unpaired = HashMap::<(u32, u32), VecDeque<(usize, usize)>>::new();
    for index in first..facets.len() {
        if !facets[index].faces_eye {
            continue;
        }
        for edge in 0..facets[index].face.len() {
            let (from, to) = ends(&facets[index].face, edge);
            if let Some((other, other_edge)) = unpaired.get_mut(&(to, from)).and_then(VecDeque::pop_front) {
                facets[index].neighbours[edge] = Some(other as u32);
                facets[other].neighbours[other_edge] = Some(index as u32);
            } else {
                unpaired.entry((from, to)).or_default().push_back((index, edge));
            }
        }
    }
}
