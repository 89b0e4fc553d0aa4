//! A light's shadow map, and the beam within which it may be read for one patch.

use glam::{DVec2, DVec3};

use crate::geometry::facet::DEPTH_ERROR;
use crate::geometry::{Body, CORNERS, Facet, Normals, Polygon, View};
use crate::sampling::COARSEST_SUBPIXEL_STEP;
use crate::scene::{Light, Shadow};

/// The tangent of the widest beam that is followed. A patch that near to its light is left in doubt.
const WIDEST_BEAM: f64 = 0.1;
/// Of the near plane's depth. Within the widest beam, a point this far along it is nearer than that plane.
const NEAR_SHARE: f64 = 0.9;

/// In view space.
#[derive(Clone, Copy)]
pub(crate) struct ShadowMap {
    /// The light's place among those that have shadows.
    pub slot: usize,
    pub declared: Shadow,
    /// Metres of bias that a renderer may add to that.
    pub further_bias: f64,
    /// Metres to either side by which it may miss.
    pub further_reach: f64,
    /// A light's position, or the middle of the sphere that a directional light's map covers.
    pub origin: DVec3,
    /// Across the map, up it as a camera with +Y up has it, and the way the light travels. A cube has the world's axes.
    pub axes: [DVec3; 3],
    pub lens: Lens,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lens {
    Parallel,
    /// With the tangent of half its field of view.
    Cone(f64),
    Cube,
}

/// A patch that may be in shadow.
#[derive(Clone, Copy)]
pub(crate) struct Receiver {
    pub middle: DVec3,
    /// Metres from the middle to any of it, and to wherever f32 may put that.
    pub radius: f64,
    /// Of its plane, on the side that is drawn.
    pub normal: DVec3,
    /// The least share of the normal bias that lifts it off that plane.
    pub lift: f64,
}

impl Receiver {
    /// The part of a facet that is in the hull of `places`, with the exact ray from `middle`.
    pub fn new((facet, body): (&Facet, &Body), normals: &Normals, middle: DVec3, places: &[DVec3]) -> Self {
        let lift = match body.has_derived_normals {
            // three.js lifts a back face into its surface, and does not lift a mesh that has no normals.
            _ if facet.is_back => -1.0,
            true => 0.0,
            false => places.iter().map(|&place| normals.at(place).dot(facet.normal)).fold(1.0, f64::min),
        };
        let radius = places.iter().map(|place| place.distance(middle)).fold(0.0, f64::max) + 2.0 * body.position_error;
        Self { middle, radius, normal: facet.normal, lift }
    }
}

impl ShadowMap {
    /// One for each light that has a shadow, with that light's index.
    pub fn all<'a>(lights: &'a [Light], view: &'a View) -> impl Iterator<Item = (usize, Self)> + 'a {
        let shadowed = lights.iter().enumerate().filter_map(|(index, light)| Some((index, light, light.shadow()?)));
        shadowed.enumerate().map(|(slot, (index, light, declared))| (index, Self::new(slot, light, declared, view)))
    }

    fn new(slot: usize, light: &Light, declared: Shadow, view: &View) -> Self {
        let along = |direction: [f64; 3]| {
            let forward = DVec3::from(direction).normalize();
            let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
            [right, right.cross(forward), forward]
        };
        let (origin, axes, lens) = match *light {
            Light::Directional { direction, .. } => (declared.center, along(direction), Lens::Parallel),
            Light::Spot { position, direction, outer_cone_deg, .. } => {
                (position, along(direction), Lens::Cone(libm::tan(outer_cone_deg.to_radians())))
            }
            Light::Point { position, .. } => (position, DVec3::AXES, Lens::Cube),
            Light::Ambient { .. } | Light::Hemisphere { .. } | Light::Rect { .. } => {
                unreachable!("these have no shadow")
            }
        };
        let axes = axes.map(|axis| view.direction_to_view(axis));
        Self {
            slot,
            declared,
            further_bias: 0.0,
            further_reach: 0.0,
            origin: view.point_to_view(origin.into()),
            axes,
            lens,
        }
    }

    /// A point's coordinates along the axes.
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    pub fn is_parallel(&self) -> bool {
        self.lens == Lens::Parallel
    }

    pub fn is_cube(&self) -> bool {
        self.lens == Lens::Cube
    }

    /// What the map compares, in metres.
    fn depth(&self, point: DVec3) -> f64 {
        if self.is_cube() { self.local(point).abs().max_element() } else { self.local(point).z }
    }

    /// The least and greatest depth that it holds.
    fn depths(&self) -> (f64, f64) {
        let Shadow { radius, near, far, .. } = self.declared;
        if self.is_parallel() { (-radius, radius) } else { (near, far) }
    }

    /// Half the side of the map at `depth`, in metres.
    fn half_side(&self, depth: f64) -> f64 {
        match self.lens {
            Lens::Parallel => self.declared.radius,
            Lens::Cone(tangent) => tangent * depth,
            Lens::Cube => depth,
        }
    }
}

/// A square prism or pyramid, from a patch to its light.
pub(super) struct Beam<'a> {
    map: &'a ShadowMap,
    receiver: &'a Receiver,
    /// Two directions across it, and the one to the light.
    axes: [DVec3; 3],
    /// Metres, at the patch.
    half_width: f64,
    /// What the half width loses for each metre towards the light.
    taper: f64,
    /// Metres above the patch's plane within which the biases hide any caster. It is negative if they are too small.
    clearance: f64,
    /// Metres towards the light within which a caster may be missed.
    margin: f64,
    /// The side of a texel at the patch, in metres.
    pub texel: f64,
    /// Whether every lookup is inside the map. Outside it, renderers give light.
    pub is_within_map: bool,
}

impl<'a> Beam<'a> {
    /// None if the patch is so near to the light that no narrow beam holds it.
    pub fn new(map: &'a ShadowMap, receiver: &'a Receiver) -> Option<Self> {
        let Shadow { map_size, reach, bias, normal_bias, .. } = map.declared;
        let offset = map.origin - receiver.middle;
        let (toward, distance) =
            if map.is_parallel() { (-map.axes[2], f64::INFINITY) } else { offset.normalize_and_length() };
        let ((near, far), depth) = (map.depths(), map.depth(receiver.middle));
        let moved = receiver.radius + normal_bias;
        // Across a cube's seam, or off a cone's axis, a texel may lie as deep as the patch is far.
        let farthest = distance + moved;
        let texel = 2.0 * map.half_side(farthest) / f64::from(map_size);
        // The map's own rasteriser snaps vertices too.
        let filter = (reach + 2.0 * COARSEST_SUBPIXEL_STEP) * texel;
        let half_width = filter + moved + map.further_reach;
        let taper = half_width / distance;
        let rounding = DEPTH_ERROR * if map.is_parallel() { far - near } else { farthest * farthest / near };

        // A texel beside the lookup holds the patch's own plane, nearer by the slope. Many renderers scale the normal
        // bias by the sine, so only that much is counted on. A perspective map's slope is about its axis, not the ray.
        let cosine = receiver.normal.dot(toward).clamp(-1.0, 1.0);
        let sine = (1.0 - cosine * cosine).sqrt();
        let slope = if map.is_parallel() { sine } else { 1.0 };
        let lift = normal_bias * receiver.lift * if receiver.lift > 0.0 { sine } else { 1.0 };
        let clearance = lift + bias * cosine - filter * slope - rounding;

        let margin = bias + map.further_bias + moved + rounding + if map.is_parallel() { 0.0 } else { filter };
        let slant = if map.is_parallel() { 1.0 } else { distance / depth };
        let is_off_edge =
            map.is_cube() || map.local(receiver.middle).truncate().length() + half_width * slant < map.half_side(depth);
        let (across, up) = toward.any_orthonormal_pair();
        (taper <= WIDEST_BEAM).then_some(Self {
            map,
            receiver,
            axes: [across, up, toward],
            half_width,
            taper,
            clearance: if cosine > 0.0 { clearance } else { f64::MIN },
            margin,
            texel,
            is_within_map: is_off_edge && (near + bias + moved..far - moved - rounding).contains(&depth),
        })
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(point - self.receiver.middle)).into()
    }

    pub fn middle(&self) -> DVec3 {
        self.receiver.middle
    }

    /// Of its cross-section at the patch.
    pub fn corners(&self) -> [DVec3; 4] {
        let corner = |DVec2 { x, y }| self.receiver.middle + (self.axes[0] * x + self.axes[1] * y) * self.half_width;
        CORNERS.map(corner)
    }

    pub fn toward_light(&self, from: DVec3) -> DVec3 {
        if self.map.is_parallel() { self.axes[2] } else { self.map.origin - from }
    }

    /// Metres on a plane for one texel along each direction across the beam.
    pub fn texel_steps(&self, normal: DVec3) -> [DVec3; 2] {
        let slant = normal.dot(self.axes[2]);
        let slant = slant.abs().max(1e-9).copysign(slant);
        [self.axes[0], self.axes[1]].map(|axis| (axis - self.axes[2] * (normal.dot(axis) / slant)) * self.texel)
    }

    /// Leaves the part of a caster that is between its sides.
    pub fn clip(&self, polygon: &mut Polygon) {
        for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let outward = self.axes[axis] * sign + self.axes[2] * self.taper;
            polygon.cut(|point| self.half_width - outward.dot(point - self.receiver.middle));
        }
    }

    /// Metres by which a point is too far above the patch's plane for the biases to hide it.
    fn exposure(&self, point: DVec3) -> f64 {
        self.receiver.normal.dot(point - self.receiver.middle) - self.clearance
    }

    /// Whether all of a caster is hidden by the biases, as most of those round the patch are, or is behind the patch.
    pub fn hides(&self, corners: impl Iterator<Item = DVec3> + Clone) -> bool {
        corners.clone().all(|point| self.exposure(point) < 0.0)
            || corners.into_iter().all(|point| self.axes[2].dot(point - self.receiver.middle) + self.half_width < 0.0)
    }

    /// Metres by which a point is past a perspective map's near plane, which clips such things as a lamp's own bulb.
    fn past_near_plane(&self, point: DVec3) -> f64 {
        // A cube's depth is at most the distance.
        let depth = if self.map.is_cube() { self.axes[2].dot(self.map.origin - point) } else { self.map.depth(point) };
        depth - NEAR_SHARE * self.map.declared.near
    }

    /// Whether [`Self::above_receiver`] keeps a point of the ray.
    pub fn is_threat(&self, point: DVec3) -> bool {
        self.exposure(point) > 0.0 && (self.map.is_parallel() || self.past_near_plane(point) > 0.0)
    }

    /// The part of a caster in it which some lookup may find in front of it.
    pub fn above_receiver(&self, inside: &Polygon) -> Polygon {
        let mut above = inside.clip(|point| self.local(point).z + self.half_width);
        if !self.map.is_parallel() {
            above.cut(|point| self.past_near_plane(point));
        }
        above.cut(|point| self.exposure(point));
        above
    }

    /// Whether a point is nearer to the light than any bias can hide.
    pub fn is_beyond_bias(&self, point: DVec3) -> bool {
        self.local(point).z > self.margin
    }

    /// Whether all of it is in the map, and nearer to the light than any bias can hide.
    pub fn is_surely_mapped(&self, inside: &Polygon) -> bool {
        let near = self.map.depths().0;
        // A cube's depth is at least 1/√3 of the distance.
        let depth = |point: DVec3| match self.map.lens {
            Lens::Cube => self.axes[2].dot(self.map.origin - point) / 3.0_f64.sqrt(),
            Lens::Parallel | Lens::Cone(_) => self.map.depth(point),
        };
        inside.points().all(|point| self.is_beyond_bias(point) && depth(point) > near + self.texel)
    }

    /// Where the ray from the middle of the patch meets a polygon with this normal, other than at its own start.
    pub fn hit(&self, polygon: &Polygon, normal: DVec3) -> Option<DVec3> {
        let sides = polygon.edges().map(|(from, to)| self.local(from).truncate().perp_dot(self.local(to).truncate()));
        let (least, most) = sides.fold((0.0_f64, 0.0_f64), |(least, most), side| (least.min(side), most.max(side)));
        if least != 0.0 && most != 0.0 {
            return None;
        }
        let along = normal.dot(polygon.centroid() - self.receiver.middle) / normal.dot(self.axes[2]);
        (along > 1e-3 * self.texel && along.is_finite()).then(|| self.receiver.middle + self.axes[2] * along)
    }
}
