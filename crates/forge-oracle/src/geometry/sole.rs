//! Finds the pixels of a row that can show only one thing, by comparing ranges of depth, with no clipping.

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

/// One facet along a row.
struct Crossing {
    facet: u32,
    /// The pixels whose boxes it meets, and those whose boxes it fills.
    touched: Range<u32>,
    filled: Range<u32>,
    depths: Depths,
}

/// What one facet may offer to the depth buffer along a row.
struct Depths {
    /// The least and greatest at column 0, and their change from one column to the next.
    least: f64,
    most: f64,
    step: f64,
    /// It offers nothing nearer anywhere.
    floor: f64,
}

impl Scanline<'_> {
    /// The whole row from the left, in the longest runs that are alike.
    pub fn soles(&self) -> Vec<(Range<u32>, Sole)> {
        let (geometry, first, width) = (self.geometry, self.pixel(0.0), self.geometry.view.width);
        let columns = |(left, right): (f64, f64)| {
            let end = ((right - first.x + 1.0) as u32).min(width);
            ((left - first.x).ceil() as u32).min(end)..end
        };
        let crossings = Vec::from_iter(self.spans.iter().map(|span| Crossing {
            facet: span.facet,
            touched: columns(span.columns),
            filled: span.filled(geometry, first.y).map_or(0..0, columns),
            depths: Depths::of(geometry, span, first),
        }));
        let ends =
            crossings.iter().flat_map(|own| [own.touched.start, own.touched.end, own.filled.start, own.filled.end]);
        let mut ends = Vec::from_iter(ends.chain([0, width]));
        ends.sort_unstable();
        ends.dedup();

        let (mut runs, mut active, mut waiting) = (Vec::new(), Vec::<&Crossing>::new(), crossings.iter().peekable());
        for pair in ends.windows(2) {
            active.extend(std::iter::from_fn(|| waiting.next_if(|own| own.touched.start <= pair[0])));
            active.retain(|own| own.touched.end > pair[0]);
            settle(&active, pair[0]..pair[1], &mut runs);
        }
        runs
    }
}

/// Adds `columns` to `runs`. Each of `active` touches all of them, and fills all or none.
///
/// Depths are linear along a row, so what holds at both ends holds between. Where the ends differ, it is halved.
fn settle(active: &[&Crossing], columns: Range<u32>, runs: &mut Vec<(Range<u32>, Sole)>) {
    let ends = [columns.start, columns.end - 1].map(f64::from);
    let is_sole = |own: &Crossing| {
        let Depths { most, .. } = own.depths;
        own.filled.contains(&columns.start)
            && own.depths.is_beyond(ends, |_| 0.0)
            && ends.iter().all(|&x| most + own.depths.step * x <= 1.0)
            && active
                .iter()
                .all(|other| other.facet == own.facet || other.depths.is_beyond(ends, |x| most + own.depths.step * x))
    };
    let least = |own: &Crossing| own.depths.least_at(ends[0]);
    let sole = match active.iter().min_by(|one, other| least(one).total_cmp(&least(other))).filter(|own| is_sole(own)) {
        Some(own) => Sole::Facet(own.facet),
        None if active.is_empty() => Sole::Background,
        None if columns.len() == 1 || active.iter().all(|own| !own.filled.contains(&columns.start)) => Sole::Unsure,
        None => {
            let middle = columns.start.midpoint(columns.end);
            settle(active, columns.start..middle, runs);
            return settle(active, middle..columns.end, runs);
        }
    };
    match runs.last_mut() {
        Some((last, alike)) if *alike == sole => last.end = columns.end,
        _ => runs.push((columns, sole)),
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
            return Self { least, most: view.buffer_depth(farthest) + error, step: 0.0, floor: f64::MIN };
        }
        let on_plane = span.polygon.centroid();
        let at = |offset: DVec2| view.buffer_depth_of_plane(first + offset, on_plane, facet.normal);
        let start = at(DVec2::ZERO);
        let slopes = dvec2(at(DVec2::X), at(DVec2::Y)) - start;
        let reach = slopes.abs().element_sum() * body.shift + error;
        // A clipped facet may be shaded beyond its own edges.
        let floor = if facet.is_clipped { f64::MIN } else { least };
        Self { least: start - reach, most: start + reach, step: slopes.x, floor }
    }

    /// A facet that is edge-on has a slope that is not a number, and so may be as near as its floor.
    fn least_at(&self, x: f64) -> f64 {
        (self.least + self.step * x).max(self.floor)
    }

    /// Whether all that it offers between two columns is behind a linear function of the column.
    fn is_beyond(&self, ends: [f64; 2], depth: impl Fn(f64) -> f64) -> bool {
        ends.iter().all(|&x| self.least + self.step * x > depth(x)) || ends.iter().all(|&x| self.floor > depth(x))
    }
}
