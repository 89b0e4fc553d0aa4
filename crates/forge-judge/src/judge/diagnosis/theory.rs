//! Suspects, with a value for each of their numbers.

use serde_json::{Value, json};

use super::super::Cause;
use crate::faults::{Step, Suspect};

/// A fitted number within this share of a famous one is tried as that.
const NEARLY: f64 = 0.02;

/// Some suspects, and their numbers end to end.
#[derive(Clone, Default)]
pub struct Theory<'s> {
    pub suspects: Vec<&'s Suspect>,
    pub numbers: Vec<f64>,
}

impl<'s> Theory<'s> {
    pub fn parts<'n>(&self, mut numbers: &'n [f64]) -> impl Iterator<Item = (&'s Suspect, &'n [f64])> {
        self.suspects
            .clone()
            .into_iter()
            .map(move |suspect| (suspect, numbers.split_off(..suspect.model.names.len()).unwrap_or_default()))
    }

    pub fn steps(&self, numbers: &[f64]) -> Vec<Step> {
        self.parts(numbers).map(|(suspect, numbers)| (suspect.model.step)(numbers)).collect()
    }

    pub fn halves(&self) -> Vec<Self> {
        self.parts(&self.numbers)
            .map(|(suspect, numbers)| Self { suspects: vec![suspect], numbers: numbers.into() })
            .collect()
    }

    /// Whether any of its numbers could have been made to fit.
    pub fn is_free(&self) -> bool {
        self.parts(&self.numbers)
            .any(|(suspect, numbers)| !numbers.is_empty() && famous_hint(suspect, numbers).is_none())
    }

    pub fn causes(&self) -> Vec<Cause> {
        let causes = self.parts(&self.numbers).map(|(suspect, numbers)| cause(suspect, &suspect.model.form, numbers));
        Cause::joined(causes.collect())
    }

    /// Its causes, and for one suspect each other way to say the same of this picture.
    pub fn wordings(&self) -> Vec<Vec<Cause>> {
        let synonyms = if let [only] = self.suspects[..] { &only.model.synonyms[..] } else { &[] };
        let others = synonyms.iter().map(|form| vec![cause(self.suspects[0], form, &self.numbers)]);
        [self.causes()].into_iter().chain(others).collect()
    }

    /// The same with rounder numbers: famous ones first, and then the roundest.
    pub fn roundings(&self) -> Vec<Self> {
        let rounded = |prefers_famous: bool, places: i32| {
            let part = |(suspect, numbers): (&Suspect, &[f64])| {
                let is_near = |famous: &f64| matches!(numbers, [only] if (only / famous - 1.0).abs() < NEARLY);
                let famous = suspect.model.famous.iter().map(|&(famous, _)| famous).find(is_near);
                famous.filter(|_| prefers_famous).map_or_else(|| to_places(numbers, places), |famous| vec![famous])
            };
            Vec::from_iter(self.parts(&self.numbers).flat_map(part))
        };
        let mut all = Vec::<Self>::new();
        for numbers in [true, false].into_iter().flat_map(|famous| (0..8).map(move |places| rounded(famous, places))) {
            if all.iter().all(|known| known.numbers != numbers) {
                all.push(Self { numbers, ..self.clone() });
            }
        }
        all
    }
}

/// To so many places after the first of the largest, so that a number which is nearly 0 becomes 0.
fn to_places(numbers: &[f64], places: i32) -> Vec<f64> {
    let largest = numbers.iter().fold(1e-30, |largest, number| number.abs().max(largest));
    let places = (places - libm::log10(largest).floor() as i32).max(0) as usize;
    numbers.iter().map(|&number| format!("{number:.places$}").parse().unwrap_or(number) + 0.0).collect()
}

fn famous_hint(suspect: &Suspect, numbers: &[f64]) -> Option<&'static str> {
    suspect.model.famous.iter().find(|(value, _)| numbers == [*value]).map(|&(_, hint)| hint)
}

fn cause(suspect: &Suspect, form: &Value, numbers: &[f64]) -> Cause {
    let fitted = suspect.model.names.iter().zip(numbers).map(|(name, number)| ((*name).to_owned(), json!(number)));
    Cause {
        id: suspect.id.into(),
        parameters: fitted.chain(form.as_object().cloned().unwrap_or_default()).collect(),
        hint: famous_hint(suspect, numbers).unwrap_or(&suspect.hint).into(),
        with: None,
    }
}
