//! A facet's attributes as affine functions of position, for reading them at many pixels.

use glam::{DMat2, DVec2, DVec3, DVec4};

use super::{Body, Facet};
use crate::paint::{Binding, Spot};

pub(crate) struct Interpolant {
    first_corner: DVec3,
    /// Of the second corner's weight and the third's, per metre.
    gradients: [DVec3; 2],
    /// For each set: at the first corner, and from there to each of the others.
    uvs: [(DVec2, DMat2); 2],
    tints: Option<[DVec4; 3]>,
}

impl Interpolant {
    pub fn new(facet: &Facet, body: &Body, binding: Binding) -> Self {
        let [first_corner, second, third] = facet.vertices().map(|vertex| body.shape.positions[vertex]);
        let (to_second, to_third) = (second - first_corner, third - first_corner);
        let across = facet.normal / to_second.cross(to_third).dot(facet.normal);
        let [first, second, third] = DVec3::AXES.map(|corner| facet.uvs(body, corner).map(Option::unwrap_or_default));
        Self {
            first_corner,
            gradients: [to_third.cross(across), across.cross(to_second)],
            uvs: [0, 1].map(|set| (first[set], DMat2::from_cols(second[set] - first[set], third[set] - first[set]))),
            tints: facet.tints(body, binding),
        }
    }

    /// The second and third corners' shares of a step along the facet's plane.
    #[inline(always)]
    fn shares(&self, step: DVec3) -> DVec2 {
        DVec2::new(self.gradients[0].dot(step), self.gradients[1].dot(step))
    }

    /// As [`Facet::weights`], to f64's rounding.
    #[inline(always)]
    pub fn weights(&self, point: DVec3) -> DVec3 {
        let DVec2 { x, y } = self.shares(point - self.first_corner);
        DVec3::new(1.0 - x - y, x, y)
    }

    /// From the points that a pixel and its two neighbours in a quad show. `reach` is as in [`Spot`].
    #[inline(always)]
    pub fn spot(&self, [here, beside, above]: [DVec3; 3], reach: f64) -> Spot {
        let shares = self.shares(here - self.first_corner);
        let steps = DMat2::from_cols(self.shares(beside - here), self.shares(above - here));
        let [(first, to_others), (second, second_to_others)] = self.uvs;
        let tint = |[a, b, c]: [DVec4; 3]| a + (b - a) * shares.x + (c - a) * shares.y;
        Spot {
            uvs: [first + to_others * shares, second + second_to_others * shares],
            steps: [to_others * steps, second_to_others * steps],
            tint: self.tints.map_or(DVec4::ONE, tint),
            reach,
        }
    }
}
