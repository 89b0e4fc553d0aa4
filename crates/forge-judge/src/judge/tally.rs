//! Running totals over judged pixels.

use std::array::from_fn;

use forge_case::case::{Budget, ColorDomain};
use forge_oracle::scene::Scene;

use super::coverage::CoverageTally;
use super::doubt::DoubtTally;
use super::figures::{Channels, Diagnosis, Figures, Pixel, Residual};
use super::{Accepted, code};

/// An interval no brighter than this is black, however wide it is in proportion.
const DARK: f64 = 1e-3;

pub(super) struct Tally {
    domain: ColorDomain,
    worst: Option<Worst>,
    analytic_max: f64,
    roi_max: f64,
    /// The absolute difference from the exact RGB, and that RGB, each summed over the subject.
    subject_sums: [f64; 2],
    pub failed_pixels: u64,
    failed_bytes: u64,
    non_finite_pixels: u64,
    wrong_channels: [bool; 4],
    /// Least and greatest x and y of the failed pixels.
    failed_box: [[u32; 2]; 2],
    /// Observed and expected RGB, summed over the failed pixels.
    failed_sums: [[f64; 3]; 2],
    /// The least loss and the least gain that would fail.
    margins: [f64; 2],
    /// Those that shares are taken of.
    pub surveyed_pixels: u64,
    loose_pixels: u64,
    /// Those that are NaN only where the exact value is too great for their format.
    pub overflowed_pixels: u64,
    pub coverage: CoverageTally,
    pub doubt: DoubtTally,
    pub is_sensitive: bool,
    /// Whether the exact alpha of some pixel is not 1.
    pub needs_alpha: bool,
}

#[derive(Clone, Copy)]
struct Worst {
    share: f64,
    place: Pixel,
    interval: Accepted,
    observed: [f64; 4],
}

impl Tally {
    pub fn new(domain: ColorDomain) -> Self {
        Self {
            domain,
            worst: None,
            analytic_max: 0.0,
            roi_max: 0.0,
            subject_sums: [0.0; 2],
            failed_pixels: 0,
            failed_bytes: 0,
            non_finite_pixels: 0,
            wrong_channels: [false; 4],
            failed_box: [[u32::MAX; 2], [0; 2]],
            failed_sums: [[0.0; 3]; 2],
            margins: [f64::INFINITY; 2],
            surveyed_pixels: 0,
            loose_pixels: 0,
            overflowed_pixels: 0,
            coverage: CoverageTally::default(),
            doubt: DoubtTally::default(),
            is_sensitive: false,
            needs_alpha: false,
        }
    }

    /// `share` is that of its tolerance which the pixel uses.
    pub fn count(&mut self, place: Pixel, interval: &Accepted, observed: [f64; 4], share: f64, is_subject: bool) {
        if self.worst.as_ref().is_none_or(|worst| share.abs() > worst.share) {
            self.worst = Some(Worst { share: share.abs(), place, interval: *interval, observed });
        }
        let error = interval.error(observed);
        self.analytic_max = self.analytic_max.max(error);
        if is_subject {
            self.roi_max = self.roi_max.max(error);
        }
    }

    pub fn survey_subject(&mut self, interval: &Accepted, observed: [f64; 4]) {
        for (observed, exact) in observed.iter().zip(interval.value).take(3) {
            self.subject_sums[0] += (observed - exact).abs();
            self.subject_sums[1] += exact;
        }
    }

    pub fn count_failure(&mut self, Pixel { x, y }: Pixel, interval: &Accepted, observed: [f64; 4]) {
        self.failed_pixels += 1;
        self.grow_failed_box([[x, y]; 2]);
        if observed.iter().all(|channel| channel.is_finite()) {
            self.add_failed_sums([observed, interval.value].map(|color| from_fn(|channel| color[channel])));
        } else {
            self.non_finite_pixels += 1;
        }
        for channel in 0..4 {
            self.wrong_channels[channel] |= !interval.holds_channel(channel, observed[channel]);
            let is_linear = channel < 3 && self.domain != ColorDomain::DisplayEncoded;
            let code = |color: [f64; 4]| {
                if is_linear { code::of_linear(color[channel]) } else { code::of_encoded(color[channel]) }
            };
            let is_inside =
                !observed[channel].is_nan() && (code(interval.low)..=code(interval.high)).contains(&code(observed));
            self.failed_bytes += u64::from(!is_inside);
        }
    }

    /// `hull` holds everything that a pixel of the subject may be. A channel at its format's ceiling shows no gain.
    pub fn measure_sensitivity(&mut self, hull: &Accepted) {
        for channel in (0..3).filter(|&channel| hull.value[channel] > 0.0 && hull.value[channel] < hull.high[channel]) {
            let value = hull.value[channel];
            self.narrow_margins([(value - hull.low[channel]) / value, (hull.high[channel] - value) / value]);
        }
    }

    /// `interval` is that of what the central ray sees, so an edge between two tight ones does not count.
    pub fn measure_looseness(&mut self, interval: &Accepted) {
        let [least, most] = [interval.low, interval.high].map(|[red, green, blue, _]| red + green + blue);
        self.loose_pixels += u64::from(most > DARK && most > 2.0 * least);
    }

    /// Of equally bad pixels, the first is kept.
    pub fn merge(mut self, later: Self) -> Self {
        self.worst =
            later.worst.filter(|later| self.worst.is_none_or(|worst| later.share > worst.share)).or(self.worst);
        self.analytic_max = self.analytic_max.max(later.analytic_max);
        self.roi_max = self.roi_max.max(later.roi_max);
        self.subject_sums = from_fn(|sum| self.subject_sums[sum] + later.subject_sums[sum]);
        self.failed_pixels += later.failed_pixels;
        self.failed_bytes += later.failed_bytes;
        self.non_finite_pixels += later.non_finite_pixels;
        self.wrong_channels = from_fn(|channel| self.wrong_channels[channel] || later.wrong_channels[channel]);
        self.grow_failed_box(later.failed_box);
        self.add_failed_sums(later.failed_sums);
        self.narrow_margins(later.margins);
        self.surveyed_pixels += later.surveyed_pixels;
        self.loose_pixels += later.loose_pixels;
        self.overflowed_pixels += later.overflowed_pixels;
        self.coverage.merge(later.coverage);
        self.doubt.merge(later.doubt);
        self.is_sensitive |= later.is_sensitive;
        self.needs_alpha |= later.needs_alpha;
        self
    }

    fn grow_failed_box(&mut self, [least, most]: [[u32; 2]; 2]) {
        let [own_least, own_most] = self.failed_box;
        self.failed_box =
            [from_fn(|axis| own_least[axis].min(least[axis])), from_fn(|axis| own_most[axis].max(most[axis]))];
    }

    fn add_failed_sums(&mut self, sums: [[f64; 3]; 2]) {
        self.failed_sums = from_fn(|side| from_fn(|channel| self.failed_sums[side][channel] + sums[side][channel]));
    }

    fn narrow_margins(&mut self, margins: [f64; 2]) {
        self.margins = from_fn(|side| self.margins[side].min(margins[side]));
    }

    pub fn figures(&self, pixel_count: usize, channels: Channels, scene: &Scene) -> Figures {
        let has_map = scene.environment.as_ref().is_some_and(|environment| environment.color.is_none());
        let Worst { share, place, interval, observed } = self.worst.expect("an image has a pixel");
        Figures {
            worst_pixel: place,
            expected: interval.value,
            observed: observed.map(finite),
            delta: from_fn(|channel| finite(observed[channel] - interval.value[channel])),
            tolerance: from_fn(|channel| interval.tolerance(observed, channel)),
            tolerance_used: finite(share),
            analytic_max: self.analytic_max,
            roi_max: self.roi_max,
            failed_pixels: self.failed_pixels,
            failed_bytes: self.failed_bytes,
            sensitivity: finite(self.margins[0].max(self.margins[1])),
            loose_share: self.loose_pixels as f64 / self.surveyed_pixels as f64,
            surveyed_pixels: Some(self.surveyed_pixels).filter(|&surveyed| surveyed < pixel_count as u64),
            judged_pixels: None,
            coverage: Some(self.coverage.coverage()),
            displaced_pixels: Some(self.doubt.displaced_pixels()),
            coplanar_pixels: Some(self.doubt.coplanar_pixels),
            integral_distance: finite(self.subject_sums[0] / self.subject_sums[1]).filter(|_| has_map),
            channels: Some(channels),
        }
    }

    /// None if the capture is right.
    pub fn diagnosis(&self, budget: &Budget) -> Option<Diagnosis> {
        let budgets = [
            ("analyticMax", budget.analytic_max.is_some_and(|limit| self.analytic_max > limit)),
            ("roiMax", budget.roi_max.is_some_and(|limit| self.roi_max > limit)),
            ("byteMax", budget.byte_max.is_some_and(|limit| self.failed_bytes > limit)),
        ];
        let budgets_exceeded: Vec<String> =
            budgets.iter().filter(|budget| budget.1).map(|budget| budget.0.into()).collect();
        let [from, to] = self.failed_box.map(|[x, y]| Pixel { x, y });
        let residual = (self.failed_pixels > 0).then(|| Residual {
            from,
            to,
            ratio: from_fn(|channel| finite(self.failed_sums[0][channel] / self.failed_sums[1][channel])),
            non_finite_pixels: self.non_finite_pixels,
            channels: "rgba"
                .chars()
                .zip(self.wrong_channels)
                .filter_map(|(name, is_wrong)| is_wrong.then_some(name))
                .collect(),
        });
        Some(Diagnosis { budgets_exceeded, residual, ..Diagnosis::default() }).filter(Diagnosis::faults_pixels)
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
