//! Judges an image whose intervals were worked out beforehand.

use rayon::prelude::*;

use super::tally::Tally;
use super::{Interval, Judgement, Previews};
use crate::capture::Capture;
use crate::case::{Budget, Case, ColorDomain};

pub struct Given {
    pub domain: ColorDomain,
    /// For each pixel, every interval that it may be in. The first holds the exact value.
    pub pixels: Vec<Vec<Interval>>,
    /// For each pixel, whether the rasteriser drew anything but the background there.
    pub is_subject: Vec<bool>,
    /// False if a gross error in the subject would be lost in this stage.
    pub is_sensitive: bool,
    /// Whether it is what the rasteriser drew, and no later stage.
    pub is_rasterised: bool,
    pub budget: Budget,
}

impl Given {
    /// The interval that a pixel is held to.
    pub(super) fn choose(&self, pixel: usize, observed: [f64; 4]) -> Interval {
        let choices = &self.pixels[pixel];
        *choices.iter().find(|choice| choice.holds(observed)).unwrap_or(&choices[0])
    }

    pub(super) fn judge(&self, case: &Case, capture: &Capture) -> Judgement {
        let (mut previews, mut failed) = (Previews::in_domain(case, self.domain), vec![false; self.pixels.len()]);
        let (mut tally, width, step) = (Tally::new(self.domain), capture.width, previews.step);
        let mut rows: Vec<_> = previews.rows().collect();
        for ((choices, observed), at) in self.pixels.iter().zip(&capture.pixels).zip(0..) {
            let (place, observed) = ([at % width, at / width], observed.map(f64::from));
            let (chosen, preview, mut hull) =
                (self.choose(at as usize, observed), &mut rows[(place[1] / step) as usize], choices[0]);
            choices.iter().for_each(|choice| hull.include(choice));
            let reading = (observed, chosen.share_used(observed));
            tally.count(place, &chosen, reading, self.is_subject[at as usize]);
            if self.is_subject[at as usize] {
                tally.measure_sensitivity(&hull);
            }
            if self.is_subject[at as usize] && self.is_rasterised {
                tally.measure_looseness(&choices[0]);
            }
            if preview.samples(place) {
                preview.paint(place[0], &chosen, reading);
            }
            if !chosen.holds(observed) {
                failed[at as usize] = true;
                tally.count_failure(place, &chosen, observed);
                preview.mark(place[0], &chosen, observed);
            }
        }
        drop(rows);
        Judgement {
            figures: tally.figures(self.pixels.len()),
            diagnosis: tally.diagnosis(&self.budget),
            is_sensitive: self.is_sensitive,
            previews,
            failed,
        }
    }
}
