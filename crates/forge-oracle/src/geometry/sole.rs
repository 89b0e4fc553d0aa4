//! Finds the pixels of a row that can show only one thing, with a depth buffer of ranges and no clipping.

use std::ops::Range;

use glam::{DVec2, dvec2};

use super::facet::DEPTH_ERROR;
use super::visibility::Span;
use super::{Geometry, Scanline};
use crate::scene::AlphaMode;

/// Pixels. It is far more than f64 loses in projecting a corner, and far less than any box.
const SLACK: f64 = 1e-6;

/// All that a pixel's box holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sole {
    Background,
    /// It fills the box, and every other is behind it.
    Facet(u32),
    /// Only its [`Sight`](super::Sight) can say.
    Unsure,
}

/// One pixel of the buffer.
#[derive(Clone, Copy)]
struct Nearest {
    sole: Sole,
    /// The least and greatest depth that the nearest facet may offer.
    depths: (f64, f64),
    /// The least that any other may.
    next: f64,
}

/// What one facet may offer to the depth buffer along a row.
struct Depths {
    /// The least and greatest at column 0, and their change from one column to the next.
    first: (f64, f64),
    step: f64,
    /// It offers nothing nearer anywhere.
    floor: f64,
}

impl Scanline<'_> {
    /// For each column.
    pub fn soles(&self) -> impl Iterator<Item = Sole> {
        let (geometry, first) = (self.geometry, self.pixel(0.0));
        let empty = Nearest { sole: Sole::Background, depths: (f64::INFINITY, f64::INFINITY), next: f64::INFINITY };
        let mut row = vec![empty; geometry.view.width as usize];
        let columns = |(left, right): (f64, f64)| -> Range<usize> {
            let end = ((right - first.x + 1.0) as usize).min(geometry.view.width as usize);
            ((left - first.x).ceil() as usize).min(end)..end
        };
        for span in &self.spans {
            let (touched, depths) = (columns(span.columns), Depths::of(geometry, span, first));
            let filled = span.filled(geometry, first.y).map_or(0..0, columns);
            for (x, pixel) in touched.clone().zip(&mut row[touched]) {
                let (least, most) = depths.at(x as f64);
                if least < pixel.depths.0 {
                    let is_solid = filled.contains(&x) && least >= 0.0 && most <= 1.0;
                    let sole = if is_solid { Sole::Facet(span.facet) } else { Sole::Unsure };
                    *pixel = Nearest { sole, depths: (least, most), next: pixel.depths.0 };
                } else {
                    pixel.next = pixel.next.min(least);
                }
            }
        }
        row.into_iter().map(|Nearest { sole, depths, next }| match sole {
            Sole::Facet(_) if next <= depths.1 => Sole::Unsure,
            sole => sole,
        })
    }
}

impl Span {
    /// The centres of the boxes that are all on its facet. None if something may show through that.
    fn filled(&self, geometry: &Geometry, row: f64) -> Option<(f64, f64)> {
        let (facet, body) = (&geometry.facets[self.facet as usize], geometry.body_of(self.facet));
        // The facet is convex, so it holds a box if it holds that box's top and bottom.
        let mut sides = [(f64::INFINITY, f64::NEG_INFINITY); 2];
        for corner in self.polygon.points().map(|point| geometry.view.project(point)) {
            for (side, y) in sides.iter_mut().zip([row - body.shift, row + body.shift]) {
                if (corner.y - y).abs() < SLACK {
                    *side = (side.0.min(corner.x), side.1.max(corner.x));
                }
            }
        }
        let ([top, bottom], margin) = (sides, body.shift + SLACK);
        (facet.faces_eye && body.paint.alpha.mode == AlphaMode::Opaque)
            .then_some((top.0.max(bottom.0) + margin, top.1.min(bottom.1) - margin))
    }
}

impl Depths {
    /// `first` is the centre of the row's first pixel.
    fn of(geometry: &Geometry, span: &Span, first: DVec2) -> Self {
        let (view, facet, body) = (&geometry.view, &geometry.facets[span.facet as usize], geometry.body_of(span.facet));
        let (mut nearest, mut farthest) = span.polygon.extent(|point| -point.z);
        for drift in &facet.drifts {
            let moved = drift.apply(&span.polygon, view).map(|polygon| polygon.extent(|point| -point.z));
            let (near, far) = moved.unwrap_or((0.0, f64::INFINITY));
            (nearest, farthest) = (nearest.min(near), farthest.max(far));
        }
        // A misplaced point changes its depth in the buffer most where it is nearest.
        let least = view.buffer_depth(nearest - body.position_error) - DEPTH_ERROR;
        let error = view.buffer_depth(nearest) - least;
        if !facet.drifts.is_empty() {
            return Self { first: (least, view.buffer_depth(farthest) + error), step: 0.0, floor: f64::MIN };
        }
        let on_plane = span.polygon.centroid();
        let at = |offset: DVec2| view.buffer_depth_of_plane(first + offset, on_plane, facet.normal);
        let start = at(DVec2::ZERO);
        let slopes = dvec2(at(DVec2::X), at(DVec2::Y)) - start;
        let reach = slopes.abs().element_sum() * body.shift + error;
        // A clipped facet may be shaded beyond its own edges.
        let floor = if facet.is_clipped { f64::MIN } else { least };
        Self { first: (start - reach, start + reach), step: slopes.x, floor }
    }

    /// A facet that is edge-on has a slope that is not a number, and so may be as near as its floor.
    fn at(&self, x: f64) -> (f64, f64) {
        ((self.first.0 + self.step * x).max(self.floor), self.first.1 + self.step * x)
    }
}
