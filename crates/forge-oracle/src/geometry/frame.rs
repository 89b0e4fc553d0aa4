//! The normal, tangent and bitangent across one facet, and the cone of normals that a map's texels make of them.

use glam::{DMat3, DVec2, DVec3, DVec4};

use super::facet::areas;
use super::{Body, Facet, View};
use crate::convention::{Bitangent, Convention};
use crate::number::Interval;
use crate::paint::{INTERPOLATION_ALLOWANCE, NormalMap};

/// How a mesh's directions reach the shader.
#[derive(Clone, Copy)]
pub(crate) struct Framing {
    /// From a body, what is done to its correct normals.
    pub normal_matrix: Option<fn(&Body) -> Option<DMat3>>,
    /// What multiplies a back face's frame.
    pub back_sign: f64,
    /// What multiplies a normal map's green.
    pub green_sign: f64,
    pub tangent_sign: fn(f64) -> f64,
    pub reads_normal_maps: bool,
    /// Whether an interpolated normal is made a unit again.
    pub normalises: bool,
    /// From the UV set that a normal map reads, the one whose derivatives give its frame.
    pub frame_uv_set: fn(usize) -> usize,
}

impl Framing {
    pub const AS_GIVEN: Self = Self {
        normal_matrix: None,
        back_sign: -1.0,
        green_sign: 1.0,
        tangent_sign: |w| w,
        reads_normal_maps: true,
        normalises: true,
        frame_uv_set: |given| given,
    };
}

/// Every direction within an angle of an axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NormalCone {
    pub axis: DVec3,
    /// Radians, up to π.
    pub angle: f64,
}

/// The unmapped normal at any point of a facet's plane.
#[derive(Clone, Copy)]
pub(crate) struct Normals {
    corners: [DVec3; 3],
    plane: DVec3,
    /// At each corner of a smooth facet.
    smooth: Option<[DVec3; 3]>,
    flat: DVec3,
    /// What has multiplied the mesh's own.
    sign: f64,
    normalises: bool,
}

impl Normals {
    pub fn new(facet: &Facet, body: &Body, framing: &Framing) -> Self {
        let sign = if facet.is_back { framing.back_sign } else { 1.0 };
        let matrix = framing.normal_matrix.and_then(|of| of(body));
        let sent = |normal: DVec3| matrix.map_or(normal, |matrix| (matrix * normal).normalize_or_zero()) * sign;
        Self {
            corners: facet.vertices().map(|vertex| body.shape.positions[vertex]),
            plane: facet.normal,
            smooth: body.shape.normals.as_ref().map(|normals| facet.vertices().map(|vertex| sent(normals[vertex]))),
            flat: sent(if facet.is_back { -facet.normal } else { facet.normal }),
            sign,
            normalises: framing.normalises,
        }
    }

    /// The same to f64's rounding, and quicker to read if every corner has one normal.
    pub fn simplified(self) -> Self {
        match self.smooth {
            Some([first, second, third]) if first == second && first == third => {
                Self { smooth: None, flat: first.normalize_or(self.flat), ..self }
            }
            _ => self,
        }
    }

    pub fn is_smooth(&self) -> bool {
        self.smooth.is_some()
    }

    #[inline(always)]
    pub fn at(&self, point: DVec3) -> DVec3 {
        if self.smooth.is_some() { self.weighted(areas(self.corners, self.plane, point)) } else { self.flat }
    }

    /// `weights` are those of the corners, in any positive scale.
    #[inline(always)]
    pub fn weighted(&self, weights: DVec3) -> DVec3 {
        let Some([first, second, third]) = &self.smooth else { return self.flat };
        let sum = first * weights.x + second * weights.y + third * weights.z;
        if self.normalises { sum.normalize_or(self.flat) } else { sum / weights.element_sum() }
    }

    /// Radians by which a flat normal may be off, if a shader finds it from the derivatives of position.
    pub fn derivative_error(&self, facet: &Facet, body: &Body, view: &View, point: DVec3) -> f64 {
        let tilt = |[x, y]: [DVec3; 2]| 2.0 * body.position_error * (x.length() + y.length()) / x.cross(y).length();
        let [a, b, c] = self.corners;
        // The vertices are misplaced, and so is each pixel's point between them.
        tilt([b - a, c - a]) + tilt(facet.pixel_steps(view, point)) * (1.0 + facet.distortion.element_sum())
    }
}

/// What takes a normal map's texel to a direction, at any point of a facet's plane.
#[derive(Clone, Copy)]
pub(crate) struct TangentFrame<'a> {
    facet: &'a Facet,
    body: &'a Body,
    normals: Normals,
    source: Source,
    /// What multiplies a texel's x, y and z.
    scale: DVec3,
    /// The length by which the tangent and the bitangent may each be off.
    pub error: f64,
}

#[derive(Clone, Copy)]
enum Source {
    /// At each corner, with w.
    Vertices([DVec4; 3], Bitangent),
    /// The change in position with u and with v, each times the Jacobian of the UVs on screen.
    Derivatives([DVec3; 2]),
}

impl<'a> TangentFrame<'a> {
    /// `point` is where derivatives are taken.
    pub fn new(
        (facet, body, view): (&'a Facet, &'a Body, &View),
        normals: Normals,
        map: NormalMap,
        point: DVec3,
        (framing, convention): (&Framing, &Convention),
    ) -> Self {
        let scale = DVec3::new(map.scale, map.scale * framing.green_sign, 1.0);
        let frame = |source, error| Self { facet, body, normals, source, scale, error };
        if !body.shape.tangents.is_empty() {
            let mirror = if body.is_mirrored && convention.mirrored_bitangent { -1.0 } else { 1.0 };
            let tangents = facet.vertices().map(|vertex| body.shape.tangents[vertex]);
            let sent = |tangent: DVec4| tangent.with_w((framing.tangent_sign)(tangent.w) * mirror);
            return frame(Source::Vertices(tangents.map(sent), convention.bitangent), 2.0 * INTERPOLATION_ALLOWANCE);
        }
        let set = (framing.frame_uv_set)(map.uv_set);
        let uv = |point| facet.uvs(body, facet.weights(body, point))[set].unwrap_or_default();
        let [x, y] = facet.pixel_steps(view, point);
        let [uv_x, uv_y] = [x, y].map(|step| map.transform.transform_vector2(uv(point + step) - uv(point)));
        let spans = [x * uv_y.y - y * uv_x.y, y * uv_x.x - x * uv_y.x];

        // Each difference is of two rounded numbers, and scaling the frame to unit length doubles what that does.
        let magnitude = map.transform.matrix2.abs() * uv(point).abs() + map.transform.translation.abs();
        let (lengths, uv_lengths) = (x.length() + y.length(), (uv_x.abs() + uv_y.abs()).max_element());
        let uv_error = INTERPOLATION_ALLOWANCE * (magnitude.max_element() + uv_lengths * view.size().element_sum());
        let noise = 2.0 * (body.position_error * uv_lengths + uv_error * lengths);
        let size = spans.iter().map(|span| span.cross(normals.at(point)).length()).fold(0.0, f64::max);
        match 2.0 * noise * (1.0 + facet.distortion.element_sum()) / size {
            error if error < 1.0 => frame(Source::Derivatives(spans), error),
            // The frame is noise, but no longer than 1.
            _ => frame(Source::Derivatives([DVec3::ZERO; 2]), 1.0),
        }
    }

    /// Whether the mesh has tangents, so that none are derived.
    pub fn is_from_vertices(&self) -> bool {
        matches!(self.source, Source::Vertices(..))
    }

    /// Tangent, bitangent and normal.
    pub fn at(&self, point: DVec3) -> DMat3 {
        let (normal, sign) = (self.normals.at(point), self.normals.sign);
        let (tangents, bitangent) = match self.source {
            Source::Vertices(tangents, bitangent) => (tangents, bitangent),
            // Schüler 2013, as in three.js. glTF's green is up the image, where v falls.
            Source::Derivatives([along_u, along_v]) => {
                let (tangent, bitangent) = (along_v.cross(normal), along_u.cross(normal));
                let longer = tangent.length().max(bitangent.length()).max(f64::MIN_POSITIVE);
                // On a back the steps and the normal have both turned, which leaves the front's tangent.
                let turn = if self.facet.is_back { -1.0 } else { 1.0 };
                return DMat3::from_cols(tangent * turn / longer, bitangent * turn / longer, normal);
            }
        };
        let weights = self.facet.weights(self.body, point);
        let mix = |corners: [DVec3; 3]| DMat3::from_cols(corners[0], corners[1], corners[2]) * weights;
        let normals = self.normals.smooth.unwrap_or([normal; 3]);
        let tangent = mix(tangents.map(DVec4::truncate));
        let at_corner = |at: usize| normals[at].cross(tangents[at].truncate()).normalize_or_zero() * tangents[at].w;
        match bitangent {
            Bitangent::VertexUnnormalised => {
                DMat3::from_cols(tangent * sign, mix([0, 1, 2].map(at_corner)), mix(normals))
            }
            Bitangent::Vertex => {
                let bitangent = mix([0, 1, 2].map(at_corner));
                DMat3::from_cols(tangent.normalize_or_zero() * sign, bitangent.normalize_or_zero(), normal)
            }
            Bitangent::Pixel => {
                let w = weights.dot(tangents.map(|tangent| tangent.w).into());
                DMat3::from_cols(tangent * sign, mix(normals).cross(tangent) * w, mix(normals))
            }
        }
    }

    fn vector(&self, texel: DVec3) -> DVec3 {
        (texel * 2.0 - 1.0) * self.scale
    }

    pub fn normal(&self, point: DVec3, texel: DVec3) -> DVec3 {
        self.normals(point, [texel])[0]
    }

    pub fn normals<const COUNT: usize>(&self, point: DVec3, texels: [DVec3; COUNT]) -> [DVec3; COUNT] {
        let frame = self.at(point);
        texels.map(|texel| (frame * self.vector(texel)).try_normalize().unwrap_or_else(|| self.normals.at(point)))
    }

    /// It holds the normal for every texel in a box, at every point in the hull of `middle` and `around`.
    ///
    /// A cone of under 90° is convex, so it holds the box if it holds the box's corners.
    pub fn cone(&self, middle: DVec3, around: impl Iterator<Item = DVec3>, texels: Interval<DVec3>) -> NormalCone {
        let frame = self.at(middle);
        let [low, high] = [texels.low, texels.high].map(|texel| self.vector(texel));
        let axis = (frame * low.midpoint(high)).normalize_or(self.normals.flat);
        let (mut cosine, mut shortest): (f64, f64) = (1.0, f64::INFINITY);
        for corner in 0..8 {
            let end = |part: usize| if corner >> part & 1 == 0 { low[part] } else { high[part] };
            let direction = frame * DVec3::new(end(0), end(1), end(2));
            cosine = cosine.min(direction.normalize_or_zero().dot(axis));
            shortest = shortest.min(direction.dot(axis));
        }
        let sizes = low.abs().max(high.abs());
        let drift = |point| {
            let change = self.at(point) - frame;
            DVec3::new(change.x_axis.length(), change.y_axis.length(), change.z_axis.length()).dot(sizes)
        };
        let moved = around.map(drift).fold(0.0, f64::max) + self.error * DVec2::new(sizes.x, sizes.y).element_sum();
        let angle =
            if moved < shortest { libm::acos(cosine) + libm::asin(moved / shortest) } else { std::f64::consts::PI };
        NormalCone { axis, angle }
    }
}
