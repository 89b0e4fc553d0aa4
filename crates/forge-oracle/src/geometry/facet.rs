//! A scene's objects as flat facets, with what an f32 rasteriser may do to each.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4};
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::drift::Drift;
use super::shadow::Casters;
use super::{Polygon, View};
use crate::Sampling;
use crate::paint::{self, Attributes, Binding, Images, Paint, Site, Sky};
use crate::rounding::ROUNDING;
use crate::scene::{Assembly, Camera, Face, Medium, Part, Scene, Shape, Slip, stretch};

/// How far a 24-bit or f32 depth buffer may be off, after projection and interpolation.
pub(super) const DEPTH_ERROR: f64 = 4.0 * ROUNDING;
/// A scene that f32 cannot place within half a pixel gets no more slack than this.
pub(super) const MAX_SHIFT: f64 = 0.5;

/// Roundings of a normal matrix that is found in f32: storing the model matrix, 3 in a cofactor, and 4 in applying it.
const NORMAL_MATRIX_ROUNDINGS: f64 = 8.0;

/// One part of an object, in view space.
pub(crate) struct Body {
    pub(super) shape: Shape,
    pub object: usize,
    pub paint: Paint,
    /// Metres by which f32 may misplace one of its points.
    pub position_error: f64,
    /// Pixels by which a rasteriser may shift one of its vertices, along each axis.
    pub shift: f64,
    /// Radians by which scaling and deforming it in f32 may turn a normal.
    pub normal_error: f64,
    /// Whether it is a flat mesh that reaches the renderer with no normals to transform.
    pub has_derived_normals: bool,
    pub(super) is_mirrored: bool,
    /// If it is scaled, what takes a correct normal to one that went through the model matrix.
    pub to_plain_normal: Option<DMat3>,
    /// False in a scene with no shadows.
    pub casts_shadow: bool,
    pub receives_shadow: bool,
}

/// One face that may be drawn.
pub(crate) struct Facet {
    pub body: usize,
    face: Face,
    /// Its place among the body's faces.
    number: usize,
    /// Towards the side that is drawn.
    pub normal: DVec3,
    /// Whether it is the back of a double-sided face, and so has that face's corners in reverse.
    pub is_back: bool,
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
    pub assembly: Assembly,
    pub facets: Vec<Facet>,
    index: StaticAABB2DIndex<f64>,
    pub(super) casters: Casters,
}

impl Geometry {
    pub fn new(scene: &Scene, sampling: Sampling, assembly: Assembly) -> Self {
        let Sampling { subpixel_step, subtexel_step } = sampling;
        let view = View::new(scene);
        let images = paint::images(scene);
        let (mut bodies, mut facets) = (Vec::new(), Vec::new());
        let has_shadows = scene.lights.iter().any(|light| light.shadow().is_some());
        for part in scene.parts() {
            let (mut body, first) = (Body::new(scene, &part, &images, &view, sampling, assembly), facets.len());
            body.casts_shadow &= has_shadows;
            // Backs are drawn first.
            for is_back in [true, false].into_iter().filter(|&is_back| body.paint.is_double_sided || !is_back) {
                facets.extend(
                    (0..body.shape.faces.len())
                        .filter_map(|face| Facet::new(bodies.len(), &body, (face, is_back), &view, subpixel_step)),
                );
            }
            if facets.len() > first {
                link_neighbours(&mut facets, first, &body);
            }
            if facets.len() > first || body.casts_shadow {
                bodies.push(body);
            }
        }
        let mut index = StaticAABB2DIndexBuilder::new(facets.len());
        facets.iter().for_each(|Facet { rows, columns, .. }| _ = index.add(columns.0, rows.0, columns.1, rows.1));
        let index = index.build().expect("each facet has one box");
        let (sky, casters) = (Sky::of(scene, &images, subtexel_step), Casters::new(&bodies));
        Self { view, bodies, facets, index, subpixel_step, assembly, sky, casters }
    }

    /// Whether two scenes differ only in what a [`Model`](crate::model::Model) holds.
    pub fn is_same(one: &Scene, other: &Scene) -> bool {
        let lens = |scene: &Scene| Camera { exposure: 1.0, white_point: 1.0, ..scene.camera.clone() };
        let has_shadows = |scene: &Scene| scene.lights.iter().any(|light| light.shadow().is_some());
        (lens(one), has_shadows(one), one.sun(), &one.skybox)
            == (lens(other), has_shadows(other), other.sun(), &other.skybox)
            && (&one.materials, &one.objects, &one.textures) == (&other.materials, &other.objects, &other.textures)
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
    fn new(scene: &Scene, part: &Part, images: &Images, view: &View, sampling: Sampling, assembly: Assembly) -> Self {
        let Sampling { subpixel_step, subtexel_step } = sampling;
        let mut shape = scene.local_shape(part, assembly);
        let reach = |shape: &Shape| shape.positions.iter().map(|position| position.length()).fold(0.0, f64::max);
        let gain = if part.is_rigid { 1.0 } else { stretch(part.placement.matrix3) };
        // A placed vertex is also turned and moved by matrices that were themselves rounded.
        let placing = if part.placement == DAffine3::IDENTITY {
            0.0
        } else {
            gain * reach(&shape) + part.placement.translation.length()
        };
        shape.place_with(part, assembly.slip);
        let mut paint = Paint::new(part, images, !shape.tints.is_empty(), subtexel_step);
        if assembly.slip == Some(Slip::UvsScaledLast) {
            paint.scale_uvs_last(&part.material);
        }
        if paint.uniform_inputs(Binding::AS_GIVEN).is_some() {
            shape.uvs = Default::default();
        }
        let reach = reach(&shape) + placing;
        shape.positions.iter_mut().for_each(|position| *position = view.point_to_view(*position));
        shape.normals.iter_mut().flatten().for_each(|normal| *normal = view.direction_to_view(*normal));
        shape.tangents.iter_mut().for_each(|along| *along = view.direction_to_view(along.truncate()).extend(along.w));

        // A vertex is stored, transformed twice and interpolated, at the magnitude of its coordinates.
        let position_error = 4.0 * ROUNDING * (reach + view.eye.length()) + gain * shape.deformation_error;
        let (object, linear) = (&scene.objects[part.object], part.placement.matrix3);
        let is_reshaped = !part.is_rigid || object.is_deformed();
        // An uneven scale magnifies an error in a direction by up to its condition number.
        let condition = gain * stretch(linear.inverse());
        let roundings = NORMAL_MATRIX_ROUNDINGS + object.deformation_roundings();
        let to_view = |axis| view.direction_to_view(linear * axis);
        let in_view = DMat3::from_cols(to_view(DVec3::X), to_view(DVec3::Y), to_view(DVec3::Z));
        let mut body = Self {
            normal_error: if is_reshaped { (roundings * ROUNDING * condition).min(1.0) } else { 0.0 },
            has_derived_normals: is_reshaped && object.mesh.is_some() && shape.normals.is_none(),
            is_mirrored: linear.determinant() < 0.0,
            to_plain_normal: (!part.is_rigid).then(|| in_view * in_view.transpose()),
            casts_shadow: object.cast_shadow && object.particles.is_none(),
            receives_shadow: object.receive_shadow,
            shape,
            object: part.object,
            paint,
            position_error,
            shift: subpixel_step,
        };
        let smallest_pixel = (body.shape.faces.iter())
            .map(|face| on_screen(&body.between_clip_planes(face, view), view).extent(|point| view.pixel_size(point)).0)
            .fold(f64::INFINITY, f64::min);
        body.shift = (subpixel_step + position_error / smallest_pixel).min(MAX_SHIFT);
        body
    }

    pub(super) fn corners(&self, face: &Face) -> Polygon {
        face.iter().map(|&vertex| self.shape.positions[vertex as usize]).collect()
    }

    /// The part of a face that may survive near and far clipping.
    fn between_clip_planes(&self, face: &Face, view: &View) -> Polygon {
        let near = (view.view_depth(-DEPTH_ERROR) - self.position_error).max(view.near / 2.0);
        let far = (view.view_depth(1.0 + DEPTH_ERROR) + self.position_error).min(f64::MAX);
        let mut polygon = self.corners(face);
        polygon.cut(|point| -point.z - near);
        polygon.cut(|point| far + point.z);
        polygon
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
    fn new(
        index: usize,
        body: &Body,
        (number, is_back): (usize, bool),
        view: &View,
        subpixel_step: f64,
    ) -> Option<Self> {
        let mut face = body.shape.faces[number].clone();
        if is_back {
            face[1..].reverse();
        }
        let face = &face;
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
            is_back,
            faces_eye,
            neighbours: [None; 4],
            distortion,
            rows: (rows.0 - body.shift, rows.1 + body.shift),
            columns: (columns.0 - body.shift, columns.1 + body.shift),
            is_clipped: !body.corners(face).points().all(|corner| view.sees(corner)),
            drifts: Drift::all(&body.corners(face), view, subpixel_step),
        })
    }

    /// The front of a face, for reading its attributes wherever the camera is.
    pub(super) fn unseen(body: &Body, number: usize, normal: DVec3) -> Self {
        Self {
            body: 0,
            face: body.shape.faces[number].clone(),
            number,
            normal,
            is_back: false,
            faces_eye: false,
            neighbours: [None; 4],
            distortion: DVec2::ZERO,
            rows: (0.0, 0.0),
            columns: (0.0, 0.0),
            is_clipped: false,
            drifts: Box::default(),
        }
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
    #[inline(always)]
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

    /// What the mesh gives a material at `point` and at each of `around`, which are on the facet's plane.
    pub fn site(
        &self,
        (body, view): (&Body, &View),
        (pixel, point): (DVec2, DVec3),
        around: impl Iterator<Item = DVec3>,
        binding: Binding,
    ) -> Site {
        let mut shift = body.shift;
        let around = around.inspect(|&point| {
            if self.is_clipped && body.paint.needs_derivatives {
                shift = shift.max((view.project(point) - pixel).abs().max_element());
            }
        });
        let site = self.attributes(body, point, around, binding);
        Site { steps: body.paint.needs_derivatives.then(|| self.uv_steps(body, view, pixel, shift)), ..site }
    }

    /// The same with no derivatives.
    pub(super) fn attributes(
        &self,
        body: &Body,
        point: DVec3,
        around: impl Iterator<Item = DVec3>,
        binding: Binding,
    ) -> Site {
        let tints = self.tints(body, binding);
        let attributes = |point| {
            let weights = self.weights(body, point);
            let tint = tints.map_or(DVec4::ONE, |tints| (0..3).map(|corner| tints[corner] * weights[corner]).sum());
            Attributes { uvs: self.uvs(body, weights), tint }
        };
        Site { at: attributes(point), around: around.map(attributes).collect(), steps: None }
    }

    /// At each of [`Self::vertices`]. None if the mesh has none.
    pub(super) fn tints(&self, body: &Body, binding: Binding) -> Option<[DVec4; 3]> {
        let is_mesh = matches!(body.paint.medium, Medium::Opaque | Medium::Masked | Medium::Transparent);
        (!body.shape.tints.is_empty()).then(|| {
            let tints = self.vertices().map(|vertex| body.shape.tints[vertex]);
            if is_mesh { tints.map(binding.vertex_color) } else { tints }
        })
    }

    /// A quad is a parallelogram with affine attributes, so its first three corners decide them.
    pub(super) fn vertices(&self) -> [usize; 3] {
        [0, 1, 2].map(|corner| self.face[corner] as usize)
    }

    /// The share of each of those in a point of the facet's plane.
    #[inline(always)]
    pub(super) fn weights(&self, Body { shape, .. }: &Body, point: DVec3) -> DVec3 {
        let areas = areas(self.vertices().map(|vertex| shape.positions[vertex]), self.normal, point);
        areas / areas.element_sum()
    }

    pub(super) fn uvs(&self, Body { shape, .. }: &Body, weights: DVec3) -> [Option<DVec2>; 2] {
        let order = if self.is_back { [0, self.face.len() - 1, self.face.len() - 2] } else { [0, 1, 2] };
        let uv = |corners: &[DVec2; 4]| (0..3).map(|corner| corners[order[corner]] * weights[corner]).sum();
        shape.uvs.each_ref().map(|set| set.get(self.number).map(uv))
    }
}

/// Twice the signed area that `point` makes with the edge opposite each corner.
#[inline(always)]
pub(super) fn areas(corners: [DVec3; 3], normal: DVec3, point: DVec3) -> DVec3 {
    let (a, b, c) = (corners[0] - point, corners[1] - point, corners[2] - point);
    DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal))
}

/// Joins the front faces in `facets[first..]` that share both ends of an edge.
fn link_neighbours(facets: &mut [Facet], first: usize, body: &Body) {
    // Flat meshes repeat their vertices, so positions rather than indices say what is shared.
    let mut first_at = HashMap::with_capacity(body.shape.positions.len());
    let welded: Vec<u32> = (body.shape.positions.iter().zip(0..))
        .map(|(position, vertex)| *first_at.entry((*position + 0.0).to_array().map(f64::to_bits)).or_insert(vertex))
        .collect();
    let ends = |face: &Face, edge: usize| (welded[face[edge] as usize], welded[face[(edge + 1) % face.len()] as usize]);

    // Each is its ends in ascending order, whether it runs that way, its facet, and its place in that facet.
    let mut edges = Vec::new();
    for (index, facet) in facets.iter().enumerate().skip(first).filter(|(_, facet)| facet.faces_eye) {
        edges.extend((0..facet.face.len()).map(|edge| {
            let (from, to) = ends(&facet.face, edge);
            ([from.min(to), from.max(to)], from < to, index as u32, edge as u8)
        }));
    }
    edges.sort_unstable();
    // Where more than two faces meet at an edge, they are paired in order, and any left over keep a free edge.
    for shared in edges.chunk_by(|one, other| one.0 == other.0) {
        let (falling, rising) = shared.split_at(shared.partition_point(|edge| !edge.1));
        for (&(.., one, one_edge), &(.., other, other_edge)) in falling.iter().zip(rising) {
            facets[one as usize].neighbours[usize::from(one_edge)] = Some(other);
            facets[other as usize].neighbours[usize::from(other_edge)] = Some(one);
        }
    }
}
