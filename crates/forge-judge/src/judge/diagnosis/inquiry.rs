//! Fits a theory's numbers on a few pixels, and then holds it to the whole capture.

use std::cell::Cell;

use forge_oracle::Sample;

use super::story::Story;
use super::theory::Theory;
use super::{Failure, fit, spread};
use crate::faults::{Sign, Step, Suspect};

/// Of the failed pixels, and again of all pixels.
const WITNESSES: usize = 24;
/// The work of building an oracle for a misread scene, in lights shaded: for the scene, and for each of its faces.
const BUILDING: [u64; 2] = [100, 3];
/// Checks of the whole capture that one theory may fail before it is dropped.
const MAX_RETRIALS: usize = 4;

/// The second difference of observed over expected, which no vignette or wrong formula reaches between neighbours.
const SPECKLE: f64 = 0.03;

struct Witness {
    pixel: [u32; 2],
    /// None at an edge and under a blended surface.
    sample: Option<Sample>,
    /// At an edge it is no use in a fit.
    is_at_edge: bool,
    /// Of a correct renderer, as a share of each channel's value.
    looseness: [f64; 3],
}

pub struct Inquiry<'a> {
    failure: &'a Failure<'a>,
    /// Those that failed come first, since they are the quickest to refute a theory.
    witnesses: Vec<Witness>,
    /// Lights shaded in fitting. A clock would make the result vary.
    effort: Cell<u64>,
    /// Whether the picture says so little that any one number could be made to fit it.
    pub is_thin: bool,
}

impl<'a> Inquiry<'a> {
    pub fn new(failure: &'a Failure<'a>) -> Self {
        let width = failure.picture.capture.width as usize;
        let anywhere =
            spread(WITNESSES, failure.failed.len()).map(|index| [(index % width) as u32, (index / width) as u32]);
        let correct = failure.story(Vec::new());
        let witnesses =
            failure.wrong_pixels(WITNESSES).into_iter().chain(anywhere).map(|pixel| Witness::new(&correct, pixel));
        Self { failure, witnesses: witnesses.collect(), effort: Cell::new(0), is_thin: false }
    }

    fn call(&mut self, pixel: [u32; 2]) {
        self.witnesses.push(Witness::new(&self.failure.story(Vec::new()), pixel));
    }

    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    fn story(&self, theory: &Theory, numbers: &[f64]) -> Story<'a> {
        let story = self.failure.story(theory.steps(numbers));
        let building = story.built_faces().map_or(0, |faces| BUILDING[0] + BUILDING[1] * faces as u64);
        self.effort.set(self.effort.get() + building);
        story
    }

    /// For each channel of each witness that has a sample: predicted minus observed, over `scale`.
    fn residuals(&self, theory: &Theory, numbers: &[f64], scale: impl Fn(usize, usize, f64, f64) -> f64) -> Vec<f64> {
        let story = self.story(theory, numbers);
        self.effort.set(
            self.effort.get() + (self.witnesses.len() * (self.failure.picture.case.scene.lights.len() + 1)) as u64,
        );
        let mut residuals = Vec::with_capacity(3 * self.witnesses.len());
        for (index, witness) in self.witnesses.iter().enumerate() {
            let observed = story.observed(witness.pixel).filter(|_| !witness.is_at_edge);
            let pair = observed.map(|observed| (story.predict(witness.pixel, witness.sample.as_ref()), observed));
            let (predicted, observed) = pair.unwrap_or_default();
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
            let fits = |rounded: &Theory| !(self.is_thin && rounded.is_free()) && self.satisfies_witnesses(rounded);
            let Some(rounded) = roundings.into_iter().find(fits) else { break };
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
        let story = self.story(theory, &theory.numbers);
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
        let correct = self.failure.story(Vec::new());
        let has_failed = |pixel: &[u32; 2]| correct.place(*pixel).is_some_and(|index| self.failure.failed[index]);
        let failed = Vec::from_iter(self.witnesses.iter().map(|witness| witness.pixel).filter(has_failed));
        let showing = match sign {
            Sign::Like(faults) => {
                let stories = Vec::from_iter(faults.iter().map(|&fault| self.failure.story(vec![Step::Render(fault)])));
                failed.iter().filter(|&&pixel| stories.iter().any(|story| story.allows(pixel))).count()
            }
            Sign::Speckled => failed.iter().filter(|&&pixel| self.is_speckled(&correct, pixel)).count(),
        };
        2 * showing > failed.len()
    }

    fn is_speckled(&self, correct: &Story, [x, y]: [u32; 2]) -> bool {
        let capture = self.failure.picture.capture;
        let ratio = |[x, y]: [u32; 2]| {
            let sample =
                (x < capture.width && y < capture.height).then(|| self.failure.picture.chain.oracle.sample(x, y))??;
            let sum = |color: [f64; 4]| color[..3].iter().sum::<f64>();
            Some(sum(correct.observed([x, y])?) / sum(correct.predict([x, y], Some(&sample))))
        };
        let bend = |before, after| Some((ratio(before)? - 2.0 * ratio([x, y])? + ratio(after)?).abs());
        let bends = [bend([x.wrapping_sub(1), y], [x + 1, y]), bend([x, y.wrapping_sub(1)], [x, y + 1])];
        bends.into_iter().flatten().any(|bend| bend > SPECKLE)
    }

    pub fn holds(&self, theory: &Theory) -> bool {
        self.satisfies_witnesses(theory) && self.objection(theory).is_none()
    }

    fn satisfies_witnesses(&self, theory: &Theory) -> bool {
        let story = self.story(theory, &theory.numbers);
        let pixels = || self.witnesses.iter().map(|witness| witness.pixel);
        theory.parts(&theory.numbers).all(|(suspect, numbers)| (suspect.model.is_plausible)(numbers))
            && pixels().all(|pixel| story.allows(pixel))
            && pixels().filter_map(|pixel| story.place(pixel)).any(|index| self.failure.failed[index])
    }

    /// The first pixel of the capture that contradicts the theory.
    fn objection(&self, theory: &Theory) -> Option<[u32; 2]> {
        self.story(theory, &theory.numbers).first_objection()
    }
}

impl Witness {
    fn new(correct: &Story, pixel: [u32; 2]) -> Self {
        let sample = correct.picture.chain.oracle.sample(pixel[0], pixel[1]);
        let is_at_edge = sample.is_none() && correct.central(pixel).1 > 1;
        let value = if is_at_edge { [0.0; 4] } else { correct.predict(pixel, sample.as_ref()) };
        let tolerance = correct.tolerance(pixel);
        let looseness = [0, 1, 2].map(|channel| (tolerance[channel] / value[channel].abs().max(1e-30)).min(0.3));
        Self { pixel, sample, is_at_edge, looseness }
    }
}
