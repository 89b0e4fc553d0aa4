//! One form of one fault: what it does to the picture, and which of its numbers are fitted.

use forge_oracle::Fault;
use serde_json::{Map, Value, json};

use super::Step;

type Condition = Box<dyn Fn(&[f64]) -> bool + Sync>;
type StepOf = Box<dyn Fn(&[f64]) -> Step + Sync>;

/// What the wrong pixels themselves must show of a fault that only says where anything may happen.
pub enum Sign {
    /// Most are as they would be with one of these faults alone.
    Like(Vec<Fault>),
    /// Their error jumps from one pixel to the next.
    Speckled,
}

pub struct Model {
    /// What tells this form from the others.
    pub form: Value,
    /// Other forms, which do just the same to this scene.
    pub synonyms: Vec<Value>,
    /// Of the numbers to fit.
    pub names: &'static [&'static str],
    /// Where a fit may start. A fault with no numbers has one, which is empty.
    pub starts: Vec<Vec<f64>>,
    /// Values to try before any decimal, each with a hint of its own.
    pub famous: &'static [(f64, &'static str)],
    /// Numbers too near to the right ones would fit many small errors that are not this fault.
    pub is_plausible: Condition,
    /// A fault of which this is a more general form.
    pub implied_by: Option<&'static str>,
    /// It is not tried once a fault with no fitted number has been named, unless the error is too faint to tell them apart.
    pub is_generic: bool,
    pub may_pair: bool,
    /// It mostly widens intervals, so it would absorb any small error.
    pub is_vague: bool,
    /// With a sign, it is tried only where nothing else fits.
    pub sign: Option<Sign>,
    pub step: StepOf,
}

impl Model {
    pub(super) fn new(step: Step) -> Self {
        Self::fitted(&[], [[]], move |_| step.clone())
    }

    pub(super) fn of(fault: Fault) -> Self {
        Self::new(Step::Render(fault))
    }

    pub fn fitted<const N: usize>(
        names: &'static [&'static str; N],
        starts: impl IntoIterator<Item = [f64; N]>,
        step: impl Fn(&[f64]) -> Step + Sync + 'static,
    ) -> Self {
        Self {
            form: json!({}),
            synonyms: Vec::new(),
            names,
            starts: starts.into_iter().map(Vec::from).collect(),
            famous: &[],
            is_plausible: Box::new(|_| true),
            implied_by: None,
            is_generic: false,
            may_pair: true,
            is_vague: false,
            sign: None,
            step: Box::new(step),
        }
    }

    pub(super) fn form(self, form: Value) -> Self {
        Self { form, ..self }
    }

    pub(super) fn only(self, is_plausible: impl Fn(&[f64]) -> bool + Sync + 'static) -> Self {
        Self { is_plausible: Box::new(is_plausible), ..self }
    }

    /// It is never named as one of a pair.
    pub(super) fn alone(self) -> Self {
        Self { may_pair: false, ..self }
    }

    pub(super) fn shown_by(self, sign: Sign) -> Self {
        Self { sign: Some(sign), ..self.alone() }
    }

    /// Its numbers, if `parameters` are of this form.
    pub fn numbers_in(&self, parameters: &Map<String, Value>) -> Option<Vec<f64>> {
        let mut form = parameters.clone();
        let numbers = self.names.iter().map(|name| form.remove(*name)?.as_f64()).collect::<Option<_>>()?;
        let form = Value::from(form);
        (self.form == form || self.synonyms.contains(&form)).then_some(numbers)
    }

    pub fn is_fitted(&self) -> bool {
        !self.names.is_empty()
    }
}
