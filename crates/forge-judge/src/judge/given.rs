//! Judges an image whose intervals were worked out beforehand.

use forge_case::case::{Budget, ColorDomain};

use super::Pixel;
use super::band::{Pass, judge_rows};
use super::choice::Choice;
use super::coverage::{PixelCoverage, scaled};
use super::survey::Survey;
use crate::capture::Capture;

pub(super) struct Given {
    pub domain: ColorDomain,
    /// For each pixel, everything that it may show. The first holds the exact value.
    pub pixels: Vec<Vec<Choice>>,
    /// False if a gross error in the subject would be lost in this stage.
    pub is_sensitive: bool,
    /// Whether it is what the rasteriser drew, and no later stage.
    pub is_rasterised: bool,
    pub budget: Budget,
}

impl Given {
    pub fn judge(&self, capture: &Capture) -> Pass {
        let mut pass = judge_rows(capture, self.domain, Survey::Whole, |band, y| {
            for x in 0..capture.width {
                let choices = &self.pixels[(y * capture.width + x) as usize];
                let coverage = PixelCoverage::measure(choices, |gain| scaled(choices[0].interval.value, gain));
                band.judge(Pixel { x, y }, choices, coverage, self.is_rasterised);
            }
        });
        pass.tally.is_sensitive = self.is_sensitive;
        pass
    }
}
