//! Runs of a row that share one interval.

#![expect(deprecated, reason = "this module keeps what was released")]

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use crate::{Candidate, Estimate, Row};

/// Pixels of a row whose radiance follows one polynomial. What is within its margin is within the exact interval.
#[deprecated(note = "use `Row::scan`, which gives each pixel's whole interval as quickly")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stretch {
    /// The pixels.
    pub columns: Range<u32>,
    /// For red, green and blue, from the constant term up, in pixels from the first.
    pub coefficients: [[f64; 3]; 5],
    /// Each channel's margin is this share of its value, plus `absolute`.
    pub relative: [f64; 3],
    /// The part of each channel's margin that does not follow its value, in radiance.
    pub absolute: [f64; 3],
    surface: Candidate,
}

impl Stretch {
    fn flat(x: u32, surface: Candidate) -> Self {
        let Estimate { value, low, high } = surface.radiance;
        Self {
            columns: x..x + 1,
            coefficients: from_fn(|power| if power == 0 { value.into() } else { [0.0; 3] }),
            relative: [0.0; 3],
            absolute: (value - low).min(high - value).into(),
            surface,
        }
    }

    /// What one of its pixels shows, with the margin as its range.
    pub fn at(&self, x: u32) -> Candidate {
        let along = f64::from(x - self.columns.start);
        let value = self.coefficients.iter().rev().fold(DVec3::ZERO, |sum, &term| sum * along + DVec3::from(term));
        let margin = value.abs() * DVec3::from(self.relative) + DVec3::from(self.absolute);
        Candidate { radiance: Estimate::point(value).widened(margin), ..self.surface }
    }
}

impl Row<'_> {
    /// The parts of the row that can show only one opaque face, or only the background; from the left.
    ///
    /// Each is a run of equal pixels, since a curve fitted through a few can miss a light between them. So `slack` is ignored.
    #[deprecated(note = "use `Row::scan`, which gives each pixel's whole interval as quickly")]
    pub fn stretches(&self, _slack: f64) -> Vec<Stretch> {
        let mut stretches = Vec::<Stretch>::new();
        self.scan(0..self.width(), |x, candidates| match (candidates, stretches.last_mut()) {
            ([only], Some(last)) if last.columns.end == x && last.surface == *only => last.columns.end += 1,
            ([only], _) if only.object == only.opaque_object => stretches.push(Stretch::flat(x, *only)),
            _ => {}
        });
        stretches
    }
}
