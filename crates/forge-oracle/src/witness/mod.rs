//! Passes most pixels of a correct frame on a few exact samples, and leaves the rest to their whole intervals.
//!
//! A witness is a part of what a pixel's first candidate accepts, found from that pixel's own box. It is offered only
//! where one connected surface can show, so a pixel that it holds is right, and leans on no doubt.

mod quick;
mod run;
mod thorough;

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use crate::candidate::Candidate;
use crate::estimate::Estimate;
use crate::geometry::{Cursor, Scanline, Sight, Sole};
use crate::oracle::Oracle;
use run::{Run, Scratch};

/// One for each bit of a [`Viewer`]'s answer.
const LONGEST_RUN: u32 = u64::BITS;

/// Has a capture, and is told what each pixel of one row may be, from the left.
pub trait Viewer {
    /// False spares the work on a pixel that has no witness yet. It may still be offered one.
    fn needs(&self, _x: u32) -> bool {
        true
    }

    /// Is given a witness for each of `columns`: `kind`, with each of `radiance` in turn, or as it is if that is empty.
    ///
    /// Radiance that is NaN is no witness. It returns a bit for each that it accepts, from the lowest, and that ends
    /// the work on that pixel.
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64;

    /// Whether a witness that costs more is worth seeking. False asks for the pixel's candidates at once.
    fn wants_witness(&mut self, x: u32) -> bool;

    /// Is given all that a pixel may show, as by [`Oracle::scan`], unless it accepted a witness.
    fn judge(&mut self, x: u32, candidates: &[Candidate]);
}

/// One row, as it is shown.
struct Showing<'a> {
    oracle: &'a Oracle,
    line: &'a Scanline<'a>,
    viewer: &'a mut dyn Viewer,
    scratch: Scratch,
    candidates: Vec<Candidate>,
}

impl Oracle {
    /// Shows row `y` to `viewer`.
    #[doc(hidden)]
    pub fn show(&self, y: u32, viewer: &mut dyn Viewer) {
        let width = self.geometry.view.width;
        if !self.has_witnesses() {
            let needed = Vec::from_iter((0..width).filter(|&x| viewer.needs(x)));
            return self.scan_among(y, needed.into_iter(), |x, candidates| viewer.judge(x, candidates));
        }
        let line = self.scanline(y, 0..width);
        let background = Some(self.backdrop(line.pixel(0.0))).filter(|backdrop| !backdrop.is_subject);
        let mut cursor = line.cursor();
        let mut row =
            Showing { oracle: self, line: &line, viewer, scratch: Scratch::default(), candidates: Vec::new() };
        for (alike, sole) in line.soles() {
            // Fog that is mixed in late is a part of a witness's kind, and differs from pixel to pixel.
            let length = if self.model.late_fog.is_some() && sole != Sole::Background { 1 } else { LONGEST_RUN };
            for start in alike.clone().step_by(length as usize) {
                let columns = start..alike.end.min(start + length);
                match (sole, &background) {
                    (Sole::Background, Some(background)) => {
                        let accepted = row.viewer.sift(columns.clone(), background, &[]);
                        remaining(columns, accepted).for_each(|x| row.judge(x, &cursor.sight(x)));
                    }
                    (Sole::Facet(facet), _) => row.show_facet(facet, columns, &mut cursor),
                    (Sole::Unsure | Sole::Background, _) => columns.for_each(|x| row.show_alone(x, &mut cursor)),
                }
            }
        }
    }
}

impl Showing<'_> {
    /// For pixels whose boxes are all on `facet`.
    fn show_facet(&mut self, facet: u32, columns: Range<u32>, cursor: &mut Cursor) {
        let Some(run) = Run::new(self.oracle, self.line, facet, columns.clone(), true) else {
            return columns.for_each(|x| self.show_alone(x, cursor));
        };
        let accepted = self.viewer.sift(columns.clone(), &run.kind, run.at_centres(&mut self.scratch));
        for x in remaining(columns, accepted) {
            if !self.accepts_among(&run, x, || run.corners_of_box(x)) {
                self.judge(x, &cursor.sight(x));
            }
        }
    }

    /// It offers no witness unless all that the pixel may show is joined to the face on its central ray.
    fn show_alone(&mut self, x: u32, cursor: &mut Cursor) {
        if !self.viewer.needs(x) {
            return;
        }
        let sight = &cursor.sight(x);
        let is_alone = || {
            !sight.may_be_background
                && sight.blended.is_empty()
                && (sight.patches.len() == 1 || self.oracle.central_sheet(sight).len() == sight.patches.len())
        };
        let patch = sight.hit.filter(|_| self.viewer.wants_witness(x) && is_alone()).map(|hit| &sight.patches[hit]);
        let is_accepted = patch.is_some_and(|patch| {
            let Some(run) = Run::new(self.oracle, self.line, patch.facet, x..x + 1, false) else { return false };
            let places = || {
                let mut corners = patch.polygon.points();
                from_fn(|_| corners.next().unwrap_or_else(|| patch.middle()))
            };
            self.viewer.sift(x..x + 1, &run.kind, run.at_centres(&mut self.scratch)) != 0
                || self.accepts_among(&run, x, places)
        });
        if !is_accepted {
            self.judge(x, sight);
        }
    }

    /// `places` are corners of the pixel's patch, which its whole interval samples too.
    fn accepts_among(&mut self, run: &Run, x: u32, places: impl Fn() -> [DVec3; 4]) -> bool {
        self.viewer.wants_witness(x)
            && self.viewer.sift(x..x + 1, &run.kind, &[run.among(x, places(), &mut self.scratch)]) != 0
    }

    fn judge(&mut self, x: u32, sight: &Sight) {
        self.oracle.collect(sight, &mut self.candidates);
        self.viewer.judge(x, &self.candidates);
    }
}

/// Those of `columns` that have no bit in `accepted`.
fn remaining(columns: Range<u32>, accepted: u64) -> impl Iterator<Item = u32> {
    let mut left = !accepted;
    std::iter::from_fn(move || {
        let x = columns.start + left.trailing_zeros();
        left &= left.wrapping_sub(1);
        (x < columns.end).then_some(x)
    })
}
