//! Rows and their stretches, which the first release made public. They only wrap [`Oracle::scan`].

#![expect(deprecated, reason = "this module keeps what was released")]

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use crate::candidate::Candidate;
use crate::estimate::Estimate;
use crate::number::Interval;
use crate::oracle::Oracle;

/// One row of an [`Oracle`]'s image.
#[deprecated(note = "use `Oracle::scan`")]
pub struct Row<'a> {
    oracle: &'a Oracle,
    y: u32,
}

impl Oracle {
    /// Row `y`, counted from the top.
    #[deprecated(note = "use `Oracle::scan`")]
    pub fn row(&self, y: u32) -> Row<'_> {
        Row { oracle: self, y }
    }
}

/// Pixels of a row whose radiance follows one polynomial. What is within its margin is within the exact interval.
#[deprecated(note = "use `Oracle::scan`, which gives each pixel's whole interval as quickly")]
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
        let Interval { value, low, high } = surface.radiance.0;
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
        Candidate { radiance: Estimate(Interval::around(value, margin)), ..self.surface }
    }
}

impl Row<'_> {
    /// As [`Oracle::scan`].
    pub fn scan(&self, columns: Range<u32>, visit: impl FnMut(u32, &[Candidate])) {
        self.oracle.scan(self.y, columns, visit);
    }

    /// The parts of the row that can show only one opaque face, or only the background; from the left.
    ///
    /// Each is a run of equal pixels, since a curve fitted through a few can miss a light between them. So `slack` is ignored.
    #[deprecated(note = "use `Oracle::scan`, which gives each pixel's whole interval as quickly")]
    pub fn stretches(&self, _slack: f64) -> Vec<Stretch> {
        let mut stretches = Vec::<Stretch>::new();
        self.scan(0..self.oracle.geometry.view.width, |x, candidates| match (candidates, stretches.last_mut()) {
            ([only], Some(last)) if last.columns.end == x && last.surface == *only => last.columns.end += 1,
            ([only], _) if only.object == only.opaque_object => stretches.push(Stretch::flat(x, *only)),
            _ => {}
        });
        stretches
    }
}
