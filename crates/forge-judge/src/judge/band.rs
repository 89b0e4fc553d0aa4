//! Holds a band of rows to their intervals, pixel by pixel.

use std::ops::Range;

use forge_case::case::ColorDomain;
use forge_oracle::Candidate;
use rayon::prelude::*;

use super::choice::Choice;
use super::coverage::PixelCoverage;
use super::preview::{Mark, PreviewRow};
use super::survey::Survey;
use super::tally::Tally;
use super::{Chain, GridPixel, Pixel, Previews};
use crate::capture::Capture;

/// A case that would pass everywhere with this much gain error proves nothing.
pub(super) const GROSS_ERROR: f64 = 0.05;

/// The rows behind one row of the previews.
pub(super) struct Band<'a> {
    pub tally: Tally,
    /// Its part of [`Pass::grid`].
    pub grid: Vec<GridPixel>,
    survey: Survey,
    width: u32,
    top: u32,
    pixels: &'a [[f32; 4]],
    failed: &'a mut [bool],
    preview: PreviewRow<'a>,
}

/// What came of judging an image.
pub(super) struct Pass {
    pub survey: Survey,
    pub tally: Tally,
    pub previews: Previews,
    /// For each pixel.
    pub failed: Vec<bool>,
    /// The pixels of a [`Survey::Grid`], row by row.
    pub grid: Vec<GridPixel>,
}

impl Pass {
    /// None if every pixel was.
    pub fn judged_pixels(&self) -> Option<u64> {
        matches!(self.survey, Survey::Grid { step: 2.. }).then_some(self.tally.surveyed_pixels)
    }

    pub fn failed_share(&self) -> f64 {
        self.tally.failed_pixels as f64 / self.judged_pixels().unwrap_or(self.failed.len() as u64) as f64
    }
}

/// Calls `judge_row` for each row, with bands in parallel.
pub(super) fn judge_rows(
    capture: &Capture,
    domain: ColorDomain,
    survey: Survey,
    judge_row: impl Fn(&mut Band, u32) + Sync,
) -> Pass {
    let mut previews = Previews::blank(capture, domain);
    let mut failed = vec![false; capture.pixels.len()];
    let step = previews.step;
    let length = (step * capture.width) as usize;
    let bands = (capture.pixels.par_chunks(length), previews.rows(), failed.par_chunks_mut(length)).into_par_iter();
    let (tallies, grids): (Vec<Tally>, Vec<Vec<GridPixel>>) = (bands.enumerate())
        .map(|(index, (pixels, preview, failed))| {
            let top = index as u32 * step;
            let mut band = Band {
                tally: Tally::new(domain),
                grid: Vec::new(),
                survey,
                width: capture.width,
                top,
                pixels,
                failed,
                preview,
            };
            (top..capture.height.min(top + step)).for_each(|y| judge_row(&mut band, y));
            (band.tally, band.grid)
        })
        .unzip();
    if let Survey::Grid { step } = survey {
        previews.fill_difference(step);
    }
    // In row order, so that sums round the same on any number of threads.
    let tally = tallies.into_iter().reduce(Tally::merge).expect("an image has a row");
    Pass { survey, tally, previews, failed, grid: grids.into_iter().flatten().collect() }
}

impl Band<'_> {
    fn index(&self, place: Pixel) -> usize {
        ((place.y - self.top) * self.width + place.x) as usize
    }

    fn observed(&self, place: Pixel) -> [f64; 4] {
        self.pixels[self.index(place)].map(f64::from)
    }

    pub fn has_failed(&self, place: Pixel) -> bool {
        self.failed[self.index(place)]
    }

    pub fn row(&self, y: u32, columns: Range<u32>) -> &[[f32; 4]] {
        &self.pixels[self.index(Pixel { x: columns.start, y })..][..columns.len()]
    }

    /// Those of `columns` that the previews show.
    pub fn pictured(&self, y: u32, columns: Range<u32>) -> impl Iterator<Item = u32> + use<> {
        let step = self.preview.step;
        (columns.start.next_multiple_of(step)..if y == self.top { columns.end } else { 0 }).step_by(step as usize)
    }

    /// For one of those that has no interval, and so no tolerance to show.
    pub fn paint_unmeasured(&mut self, place: Pixel, expected: [f64; 4]) {
        self.preview.paint(place.x, expected, self.observed(place), 0.0);
    }

    /// The first of `choices` is what the central ray sees. `is_rasterised` is false for a later stage of a frame.
    pub fn judge(&mut self, place: Pixel, choices: &[Choice], coverage: PixelCoverage, is_rasterised: bool) {
        let (index, observed) = (self.index(place), self.observed(place));
        let central = &choices[0];
        let chosen = Choice::best(choices, observed);
        let share = chosen.interval.share_used(observed);

        self.tally.count(place, &chosen.interval, observed, share, central.is_subject);
        if self.survey.holds(place) {
            self.tally.surveyed_pixels += 1;
            if central.is_subject {
                self.tally.survey_subject(&chosen.interval, observed);
                self.tally.coverage.count(central.objects.top, coverage);
                if is_rasterised {
                    self.tally.measure_looseness(&central.interval);
                }
            }
        }
        if choices.iter().all(|choice| choice.is_subject) {
            self.tally.measure_sensitivity(&Choice::hull(choices));
        }
        if self.preview.samples(place) {
            self.preview.paint(place.x, central.interval.value, observed, share);
        }
        if let Some(mark) = Mark::of(chosen, observed, share) {
            self.preview.mark(place.x, mark);
        }
        if chosen.interval.holds(observed) {
            self.tally.doubt.count(place, choices, chosen, observed, coverage.is_ambiguous);
        } else if chosen.interval.holds_what_is_left(observed) {
            self.tally.overflowed_pixels += 1;
        } else {
            self.failed[index] = true;
            self.tally.count_failure(place, &chosen.interval, observed);
        }
    }
}

/// Turns the oracle's candidates into choices along a row, where flat colour repeats and a tone curve is costly.
pub(super) struct RowJudge<'a> {
    chain: &'a Chain<'a>,
    candidates: Vec<Candidate>,
    choices: Vec<Choice>,
    coverage: Option<PixelCoverage>,
}

impl<'a> RowJudge<'a> {
    pub fn new(chain: &'a Chain<'a>) -> Self {
        Self { chain, candidates: Vec::new(), choices: Vec::new(), coverage: None }
    }

    pub fn choices(&mut self, candidates: &[Candidate]) -> (&[Choice], PixelCoverage) {
        let coverage = match self.coverage {
            Some(known) if self.candidates == candidates => known,
            _ => self.change_to(candidates),
        };
        (&self.choices, coverage)
    }

    fn change_to(&mut self, candidates: &[Candidate]) -> PixelCoverage {
        candidates.clone_into(&mut self.candidates);
        self.choices.clear();
        self.choices.extend(candidates.iter().map(|candidate| Choice::new(self.chain, candidate)));
        *self.coverage.insert(PixelCoverage::measure(&self.choices, |gain| self.chain.with_gain(&candidates[0], gain)))
    }

    pub fn judge(&mut self, band: &mut Band, place: Pixel, candidates: &[Candidate]) {
        let central = &candidates[0];
        let coverage = match self.coverage {
            Some(known) if self.candidates == candidates => known,
            _ => {
                let coverage = self.change_to(candidates);
                band.tally.needs_alpha |= central.alpha[0] != 1.0;
                band.tally.is_sensitive = band.tally.is_sensitive || self.shows_gross_error();
                coverage
            }
        };
        band.judge(place, &self.choices, coverage, true);
    }

    fn shows_gross_error(&self) -> bool {
        let hull = Choice::hull(&self.choices);
        let fails = |gain: f64| !hull.holds(self.chain.with_gain(&self.candidates[0], gain));
        self.choices.iter().all(|choice| choice.is_subject)
            && (fails(1.0 + GROSS_ERROR) || fails(1.0 - GROSS_ERROR))
            && !hull.holds(self.chain.carry(&self.chain.oracle.background()).value)
    }
}
