//! One form of one fault: what it does, which of its numbers are fitted, and how it is reported.

use std::f64::consts::{FRAC_1_PI, PI};

use forge_oracle::Fault;
use serde_json::{Value, json};

use super::super::Cause;
use super::story::Step;

pub const GAINS: [(f64, &str); 6] = [
    (PI, "π: a Lambert term lacks its 1/π, or intensities are scaled as in three.js before r155"),
    (FRAC_1_PI, "1/π: something is divided by π twice"),
    (4.0 * PI, "4π: candela are converted to lumens"),
    (0.25 * FRAC_1_PI, "1/(4π): candela are taken for lumens"),
    (2.0, "2: a light or a pass is added twice"),
    (0.5, "1/2: a sum is averaged, or a blend is half applied"),
];

type StepOf = Box<dyn Fn(&[f64]) -> Step + Sync>;

/// One form of one fault.
pub struct Suspect {
    pub id: &'static str,
    pub hint: &'static str,
    /// What tells this form from the others.
    pub form: Value,
    /// Of the numbers to fit.
    pub names: &'static [&'static str],
    /// Where a fit may start. A fault with no numbers has one, which is empty.
    pub starts: Vec<Vec<f64>>,
    /// Values to try before any decimal.
    pub famous: &'static [f64],
    /// Numbers too near to the right ones would fit many small errors that are not this fault.
    pub is_plausible: fn(&[f64]) -> bool,
    /// A fault of which this is a more general form.
    pub implied_by: Option<&'static str>,
    pub may_pair: bool,
    /// It mostly widens intervals, so it would absorb any small error.
    pub is_vague: bool,
    pub step: StepOf,
}

impl Suspect {
    pub fn new(id: &'static str, step: Step, hint: &'static str) -> Self {
        Self::fitted(id, &[], [[]], move |_| step, hint)
    }

    pub fn render(id: &'static str, fault: Fault, hint: &'static str) -> Self {
        Self::new(id, Step::Render(fault), hint)
    }

    pub fn fitted<const N: usize>(
        id: &'static str,
        names: &'static [&'static str; N],
        starts: impl IntoIterator<Item = [f64; N]>,
        step: impl Fn(&[f64]) -> Step + Sync + 'static,
        hint: &'static str,
    ) -> Self {
        let (starts, step) = (starts.into_iter().map(Vec::from).collect(), Box::new(step));
        Self {
            id,
            hint,
            form: json!({}),
            names,
            starts,
            famous: &[],
            is_plausible: |_| true,
            implied_by: None,
            may_pair: true,
            is_vague: false,
            step,
        }
    }

    pub fn form(self, form: Value) -> Self {
        Self { form, ..self }
    }

    pub fn only(self, is_plausible: fn(&[f64]) -> bool) -> Self {
        Self { is_plausible, ..self }
    }

    pub fn alone(self) -> Self {
        Self { may_pair: false, ..self }
    }

    pub fn is_fitted(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn cause(&self, numbers: &[f64], with: Option<String>) -> Cause {
        let fitted = self.names.iter().zip(numbers).map(|(name, number)| ((*name).to_owned(), json!(number)));
        let famous = GAINS.iter().find(|gain| self.id == "gain" && numbers == [gain.0]);
        let hint = famous.map_or(self.hint.into(), |gain| format!("the factor is {}", gain.1));
        Cause {
            id: self.id.into(),
            parameters: fitted.chain(self.form.as_object().cloned().unwrap_or_default()).collect(),
            hint,
            with,
        }
    }
}
