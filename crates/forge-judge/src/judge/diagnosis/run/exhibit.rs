//! Tries on one picture the causes that were found in others.

use forge_case::case::traits::Traits;
use rayon::prelude::*;

use super::super::story::Story;
use super::super::theory::Theory;
use super::super::{Failure, Picture, spread};
use super::ONLY;
use crate::faults::{self, Step, Suspect};
use crate::judge::Cause;

/// How many pixels stand for a picture, where a cause is not claimed to explain it.
const WITNESSES: usize = 96;

pub struct Hearing<'a> {
    picture: &'a Picture<'a>,
    traits: &'a Traits,
    suspects: Vec<Suspect>,
}

impl<'a> Hearing<'a> {
    pub fn new<'c>(picture: &'a Picture<'a>, traits: &'a Traits, causes: impl Iterator<Item = &'c Cause>) -> Self {
        let ids = std::collections::BTreeSet::from_iter(causes.map(|cause| &*cause.id));
        Self { picture, traits, suspects: faults::suspects_among(&picture.context(), |id| ids.contains(id)) }
    }

    /// Those of `causes` that could touch this picture.
    fn theory(&self, causes: &[Cause]) -> Theory<'_> {
        let mut theory = Theory::default();
        for cause in causes {
            let mut parameters = cause.parameters.clone();
            if parameters.remove(ONLY).is_some_and(|only| !self.traits.contains(only.as_str().unwrap_or_default())) {
                continue;
            }
            let mut forms = self.suspects.iter().filter(|suspect| suspect.id == cause.id);
            if let Some((suspect, numbers)) = forms.find_map(|own| Some((own, own.model.numbers_in(&parameters)?))) {
                theory.suspects.push(suspect);
                theory.numbers.extend(numbers);
            }
        }
        theory
    }

    fn steps(&self, causes: &[Cause]) -> Vec<Step> {
        let theory = self.theory(causes);
        theory.steps(&theory.numbers)
    }

    fn story(&self, causes: &[Cause]) -> Story<'a> {
        Story::new(self.picture, self.steps(causes))
    }

    fn witnesses(&self) -> impl Iterator<Item = [u32; 2]> {
        let width = self.picture.capture.width as usize;
        spread(WITNESSES, self.picture.capture.pixels.len()).map(move |at| [(at % width) as u32, (at / width) as u32])
    }

    pub fn applies(&self, causes: &[Cause]) -> bool {
        !self.theory(causes).suspects.is_empty()
    }

    pub fn is_free(&self, causes: &[Cause]) -> bool {
        self.theory(causes).is_free()
    }

    /// A pixel that contradicts `causes`, from among `first` and a few others.
    pub fn quick_objection(&self, causes: &[Cause], first: Option<[u32; 2]>) -> Option<[u32; 2]> {
        let story = self.story(causes);
        first.into_iter().chain(self.witnesses()).find(|&pixel| !story.allows(pixel))
    }

    /// The same from the whole picture.
    pub fn objection(&self, causes: &[Cause]) -> Option<[u32; 2]> {
        self.quick_objection(causes, None).or_else(|| self.story(causes).first_objection())
    }

    /// Whether the picture of one set of causes is not that of the other.
    pub fn tells_apart(&self, one: &[Cause], other: &[Cause]) -> bool {
        let [one, other] = [one, other].map(|causes| self.story(causes));
        let differs =
            |pixel| one.place(pixel) != other.place(pixel) || !one.expects(pixel).holds(other.expects(pixel).value);
        self.witnesses().any(differs)
    }

    /// `causes` explain the picture. This leaves out each without which the rest still do.
    pub fn needed_of(&self, causes: &[Cause]) -> Vec<Cause> {
        let mut needed = causes.to_vec();
        for index in (0..causes.len()).rev() {
            let cause = needed.remove(index);
            let applies = self.applies(std::slice::from_ref(&cause));
            if needed.is_empty() || applies && self.objection(&needed).is_some() {
                needed.insert(index, cause);
            }
        }
        needed
    }

    /// Each further fault with which `known` would explain the picture. `wrong` is a pixel that they do not.
    pub fn search(&self, known: &[Cause], wrong: [u32; 2]) -> Vec<Vec<Cause>> {
        let (story, capture) = (self.story(known), self.picture.capture);
        let mut failed = vec![false; capture.pixels.len()];
        let rows = failed.par_chunks_mut(capture.width as usize).enumerate().step_by(self.picture.row_step());
        rows.for_each(|(y, row)| {
            story.objections(y as u32, 0..capture.width).into_iter().for_each(|x| row[x as usize] = true)
        });
        failed[(wrong[1] * capture.width + wrong[0]) as usize] = true;
        Failure { picture: self.picture, known: self.steps(known), failed: &failed, worst: wrong }
            .further_explanations()
    }
}
