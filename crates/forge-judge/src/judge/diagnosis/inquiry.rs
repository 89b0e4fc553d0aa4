//! Fits a theory's numbers on a few pixels, and then holds it to the whole capture.

use std::cell::Cell;

use forge_oracle::Sample;
use rayon::prelude::*;
use serde_json::json;

use super::super::Cause;
use super::story::Story;
use super::{Failure, fit};
use crate::faults::{Sign, Step, Suspect};

/// Of the failed pixels, and again of all pixels.
const WITNESSES: usize = 24;
/// Lights shaded in fitting, after which no more pairs are tried. A clock would make the result vary.
const MAX_EFFORT: u64 = 600_000;
/// Checks of the whole capture that one theory may fail before it is dropped.
const MAX_RETRIALS: usize = 4;

/// The second difference of observed over expected, which no vignette or wrong formula reaches between neighbours.
const SPECKLE: f64 = 0.03;

/// One or two suspects, and their numbers end to end.
#[derive(Clone, Default)]
pub struct Theory<'s> {
    pub suspects: Vec<&'s Suspect>,
    pub numbers: Vec<f64>,
}

impl<'s> Theory<'s> {
    fn parts<'n>(&self, mut numbers: &'n [f64]) -> impl Iterator<Item = (&'s Suspect, &'n [f64])> {
        self.suspects
            .clone()
            .into_iter()
            .map(move |suspect| (suspect, numbers.split_off(..suspect.model.starts[0].len()).unwrap_or_default()))
    }

    fn steps(&self, numbers: &[f64]) -> Vec<Step> {
        self.parts(numbers).map(|(suspect, numbers)| (suspect.model.step)(numbers)).collect()
    }

    pub fn halves(&self) -> Vec<Self> {
        self.parts(&self.numbers)
            .map(|(suspect, numbers)| Self { suspects: vec![suspect], numbers: numbers.into() })
            .collect()
    }

    pub fn causes(&self) -> Vec<Cause> {
        let other =
            |suspect: &Suspect| self.suspects.iter().find(|other| other.id != suspect.id).map(|other| other.id.into());
        self.parts(&self.numbers).map(|(suspect, numbers)| cause(suspect, numbers, other(suspect))).collect()
    }

    /// The same with rounder numbers, roundest first.
    fn roundings(&self) -> Vec<Self> {
        let famous = self
            .suspects
            .iter()
            .flat_map(|suspect| suspect.model.famous)
            .map(|(famous, _)| famous)
            .filter(|famous| matches!(self.numbers[..], [only] if (only / *famous - 1.0).abs() < 0.02));
        // To a fixed number of places, so that a part which is nearly 0 becomes 0.
        let largest = self.numbers.iter().fold(1e-30, |largest, number| number.abs().max(largest));
        let first_place = -libm::log10(largest).floor() as i32;
        let round = |places: i32| {
            let decimal = |number: &f64| {
                format!("{:.*}", (first_place + places).max(0) as usize, number).parse::<f64>().unwrap_or(*number) + 0.0
            };
            self.numbers.iter().map(decimal).collect()
        };
        let mut all: Vec<Vec<f64>> = famous.map(|&famous| vec![famous]).chain((0..8).map(round)).collect();
        all.dedup();
        all.into_iter().map(|numbers| Self { numbers, ..self.clone() }).collect()
    }
}

fn cause(Suspect { id, hint, model }: &Suspect, numbers: &[f64], with: Option<String>) -> Cause {
    let fitted = model.names.iter().zip(numbers).map(|(name, number)| ((*name).to_owned(), json!(number)));
    let famous = model.famous.iter().find(|(value, _)| numbers == [*value]);
    Cause {
        id: (*id).into(),
        parameters: fitted.chain(model.form.as_object().cloned().unwrap_or_default()).collect(),
        hint: famous.map_or(hint.as_str(), |(_, hint)| hint).into(),
        with,
    }
}

struct Witness {
    pixel: [u32; 2],
    /// None at an edge, which is no use in a fit.
    sample: Option<Sample>,
    /// Of a correct renderer, as a share of each channel's value.
    looseness: [f64; 3],
}

pub struct Inquiry<'a> {
    failure: &'a Failure<'a>,
    /// Those that failed come first, since they are the quickest to refute a theory.
    witnesses: Vec<Witness>,
    effort: Cell<u64>,
}

impl<'a> Inquiry<'a> {
    pub fn new(failure: &'a Failure<'a>) -> Self {
        let width = failure.capture.width as usize;
        // Steps of the golden ratio spread evenly, and never fall in with the width.
        let spread = |count: usize| {
            (0..WITNESSES.min(count))
                .map(move |at| ((at as f64 * 0.618_033_988_749_895 + 0.3).fract() * count as f64) as usize)
        };
        let mut ranks: Vec<usize> = spread(failure.failed.iter().filter(|&&failed| failed).count()).collect();
        ranks.sort_unstable();
        let failed = (0..failure.failed.len()).filter(|&index| failure.failed[index]).enumerate();
        let chosen = failed.filter(|(rank, _)| ranks.binary_search(rank).is_ok()).map(|(_, index)| index);
        let pixels =
            chosen.chain(spread(failure.failed.len())).map(|index| [(index % width) as u32, (index / width) as u32]);

        let mut this = Self { failure, witnesses: Vec::new(), effort: Cell::new(0) };
        [[failure.worst.x, failure.worst.y]].into_iter().chain(pixels).for_each(|pixel| this.call(pixel));
        this
    }

    fn call(&mut self, pixel: [u32; 2]) {
        let (correct, sample) =
            (Story::new(self.failure, Vec::new()), self.failure.chain.oracle.sample(pixel[0], pixel[1]));
        let (value, tolerance) =
            (sample.as_ref().map(|sample| correct.predict(sample)).unwrap_or_default(), correct.tolerance(pixel));
        let looseness = [0, 1, 2].map(|channel| (tolerance[channel] / value[channel].abs().max(1e-30)).min(0.3));
        self.witnesses.push(Witness { pixel, sample, looseness });
    }

    pub fn is_exhausted(&self) -> bool {
        self.effort.get() > MAX_EFFORT
    }

    /// For each channel of each witness that has a sample: predicted minus observed, over `scale`.
    fn residuals(&self, theory: &Theory, numbers: &[f64], scale: impl Fn(usize, usize, f64, f64) -> f64) -> Vec<f64> {
        let story = Story::new(self.failure, theory.steps(numbers));
        self.effort.set(self.effort.get() + (self.witnesses.len() * (self.failure.case.scene.lights.len() + 1)) as u64);
        let mut residuals = Vec::with_capacity(3 * self.witnesses.len());
        for (index, witness) in self.witnesses.iter().enumerate() {
            let pair = witness.sample.as_ref().zip(story.observed(witness.pixel));
            let (predicted, observed) =
                pair.map(|(sample, observed)| (story.predict(sample), observed)).unwrap_or_default();
            let residual = |channel: usize| {
                (predicted[channel] - observed[channel]) / scale(index, channel, predicted[channel], observed[channel])
            };
            residuals.extend((0..3).map(residual).map(|residual| if residual.is_finite() { residual } else { 0.0 }));
        }
        residuals
    }

    /// Relative errors, which stay bounded however wrong the theory is, and so guide it from afar.
    fn rough_residuals(&self, theory: &Theory, numbers: &[f64]) -> Vec<f64> {
        self.residuals(theory, numbers, |index, channel, predicted, observed| {
            (predicted.abs() + observed.abs() + 1e-6) * (0.02 + self.witnesses[index].looseness[channel])
        })
    }

    pub fn cost(&self, theory: &Theory) -> f64 {
        fit::cost(&self.rough_residuals(theory, &theory.numbers))
    }

    /// `lead` with `suspect` added, at the numbers that come closest, and their cost.
    pub fn best_fit<'s>(&self, mut lead: Theory<'s>, suspect: &'s Suspect) -> (f64, Theory<'s>) {
        lead.suspects.push(suspect);
        let started = suspect
            .model
            .starts
            .iter()
            .map(|start| Theory { numbers: [&lead.numbers[..], start].concat(), ..lead.clone() });
        let closest = started.map(|theory| (self.cost(&theory), theory)).min_by(|a, b| a.0.total_cmp(&b.0));
        let (cost, mut theory) = closest.expect("a suspect has a start");
        if theory.numbers.is_empty() {
            return (cost, theory);
        }
        let cost = fit::least_squares(&mut theory.numbers, &|numbers| self.rough_residuals(&lead, numbers));
        (cost, theory)
    }

    /// The theory at the roundest numbers with which the oracle accepts the capture, if there are any.
    pub fn prove<'s>(&mut self, theory: &Theory<'s>) -> Option<Theory<'s>> {
        if theory.numbers.is_empty() {
            return self.holds(theory).then(|| theory.clone());
        }
        // A theory whose fit is nowhere near is not worth refining.
        let rough = self.rough_residuals(theory, &theory.numbers);
        if rough.iter().filter(|residual| residual.abs() > 2.0).count() > rough.len() / 8 {
            return None;
        }
        let (mut theory, called) = (theory.clone(), self.witnesses.len());
        let mut proven = None;
        for _ in 0..=MAX_RETRIALS {
            self.refine(&mut theory);
            let roundings = theory.roundings();
            let Some(rounded) = roundings.into_iter().find(|rounded| self.satisfies_witnesses(rounded)) else { break };
            match self.objection(&rounded) {
                Some(pixel) => self.call(pixel),
                None => {
                    proven = Some(rounded);
                    break;
                }
            }
        }
        // What one theory stumbled on would slow every other.
        self.witnesses.truncate(called);
        proven
    }

    /// Fits again with each error as a share of its own tolerance, leaning ever harder on the largest.
    fn refine(&self, theory: &mut Theory) {
        let story = Story::new(self.failure, theory.steps(&theory.numbers));
        let mut scales: Vec<[f64; 4]> = self.witnesses.iter().map(|witness| story.tolerance(witness.pixel)).collect();
        let (shape, tolerances) = (theory.clone(), scales.clone());
        for _ in 0..4 {
            fit::least_squares(&mut theory.numbers, &|numbers| {
                self.residuals(&shape, numbers, |index, channel, _, _| scales[index][channel])
            });
            let shares = self.residuals(&shape, &theory.numbers, |index, channel, _, _| tolerances[index][channel]);
            let worst = shares.iter().fold(0.0, |worst, share| share.abs().max(worst));
            if !(0.7..4.0).contains(&worst) {
                break;
            }
            shares.iter().enumerate().for_each(|(at, share)| scales[at / 3][at % 3] /= 1.0 + 4.0 * share * share);
        }
    }

    pub fn shows(&self, sign: &Sign) -> bool {
        let correct = Story::new(self.failure, Vec::new());
        let has_failed = |pixel: &[u32; 2]| correct.place(*pixel).is_some_and(|index| self.failure.failed[index]);
        let failed = Vec::from_iter(self.witnesses.iter().map(|witness| witness.pixel).filter(has_failed));
        let showing = match sign {
            Sign::Like(faults) => {
                let stories =
                    Vec::from_iter(faults.iter().map(|&fault| Story::new(self.failure, vec![Step::Render(fault)])));
                failed
                    .iter()
                    .filter(|&&[x, y]| stories.iter().any(|story| story.objection(y, x..x + 1).is_none()))
                    .count()
            }
            Sign::Speckled => failed.iter().filter(|&&pixel| self.is_speckled(&correct, pixel)).count(),
        };
        2 * showing > failed.len()
    }

    fn is_speckled(&self, correct: &Story, [x, y]: [u32; 2]) -> bool {
        let capture = self.failure.capture;
        let ratio = |[x, y]: [u32; 2]| {
            let sample =
                (x < capture.width && y < capture.height).then(|| self.failure.chain.oracle.sample(x, y))??;
            let sum = |color: [f64; 4]| color[..3].iter().sum::<f64>();
            Some(sum(correct.observed([x, y])?) / sum(correct.predict(&sample)))
        };
        let bend = |before, after| Some((ratio(before)? - 2.0 * ratio([x, y])? + ratio(after)?).abs());
        let bends = [bend([x.wrapping_sub(1), y], [x + 1, y]), bend([x, y.wrapping_sub(1)], [x, y + 1])];
        bends.into_iter().flatten().any(|bend| bend > SPECKLE)
    }

    pub fn holds(&self, theory: &Theory) -> bool {
        self.satisfies_witnesses(theory) && self.objection(theory).is_none()
    }

    fn satisfies_witnesses(&self, theory: &Theory) -> bool {
        let story = Story::new(self.failure, theory.steps(&theory.numbers));
        let pixels = || self.witnesses.iter().map(|witness| witness.pixel);
        theory.parts(&theory.numbers).all(|(suspect, numbers)| (suspect.model.is_plausible)(numbers))
            && pixels().all(|[x, y]| story.objection(y, x..x + 1).is_none())
            && pixels().filter_map(|pixel| story.place(pixel)).any(|index| self.failure.failed[index])
    }

    /// The first pixel of the capture that contradicts the theory.
    fn objection(&self, theory: &Theory) -> Option<[u32; 2]> {
        let (story, capture) = (Story::new(self.failure, theory.steps(&theory.numbers)), self.failure.capture);
        (0..capture.height)
            .into_par_iter()
            .step_by(self.failure.row_step())
            .find_map_first(|y| story.objection(y, 0..capture.width))
    }
}
