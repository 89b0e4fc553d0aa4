//! How much of a picture would show an error.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Choice;

const ERRORS: [f64; 3] = [0.01, 0.05, 0.25];
/// An object with fewer pixels that could show a gain is mostly edges, so little is expected of it.
const NOTABLE_PIXELS: u64 = 64;

/// Shares of the subject's pixels. One catches an error if no accepted surface holds its radiance, raised or lowered by that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Coverage {
    /// The pixels whose central ray sees a surface or the sky.
    pub subject_pixels: u64,
    /// The share that would catch an error of 1%.
    pub one_percent: f64,
    /// Of 5%.
    pub five_percent: f64,
    /// Of 25%.
    pub twenty_five_percent: f64,
    /// The share that is black, and so shows no gain.
    pub black: f64,
    /// The share that is held closely, but from which a curve or a ceiling takes an error of 5%.
    pub flattened: f64,
    /// The share at which a surface of another colour is accepted too.
    pub ambiguous: f64,
    /// Of the objects with under half of their pixels covered, the one with most that are not.
    pub weakest_object: Option<ObjectCoverage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ObjectCoverage {
    /// Its index in the scene's objects.
    pub object: usize,
    /// Those that show it, and are neither black nor flattened.
    pub pixels: u64,
    /// The share of them that would catch an error of 5%.
    pub five_percent: f64,
}

/// What one pixel of the subject can tell, whatever the capture holds.
#[derive(Clone, Copy)]
pub(super) struct PixelCoverage {
    /// For each of `ERRORS`.
    catches: [bool; 3],
    is_black: bool,
    is_flattened: bool,
    pub is_ambiguous: bool,
}

/// The least error that one pixel would catch.
#[derive(Clone, Copy)]
pub enum Catch {
    OnePercent,
    FivePercent,
    TwentyFivePercent,
    None,
    Black,
    Background,
}

impl PixelCoverage {
    pub fn least(self, is_subject: bool) -> Catch {
        match self.catches {
            _ if !is_subject => Catch::Background,
            _ if self.is_black => Catch::Black,
            [true, ..] => Catch::OnePercent,
            [_, true, _] => Catch::FivePercent,
            [.., true] => Catch::TwentyFivePercent,
            _ => Catch::None,
        }
    }

    /// `with_gain` gives what the capture would hold if the central surface were so many times too bright.
    pub fn measure(choices: &[Choice], with_gain: impl Fn(f64) -> [f64; 4]) -> Self {
        let rejects = |wrong: [f64; 4]| !choices.iter().any(|choice| choice.interval.holds(wrong));
        let is_rejected = |gain: f64| rejects(with_gain(gain));
        let exact = choices[0].interval.value;
        let is_black = exact[..3] == [0.0; 3];
        let mut catches = [false; 3];
        for (index, error) in ERRORS.into_iter().enumerate().filter(|_| choices[0].is_subject && !is_black) {
            // A larger error stays outside a single interval, though it may land in another.
            let follows = choices.len() == 1 && catches.contains(&true);
            catches[index] = follows || is_rejected(1.0 + error) && is_rejected(1.0 - error);
        }
        let is_flattened = choices[0].is_subject && !is_black && !catches[1] && {
            let error = ERRORS[1];
            let brighter = with_gain(1.0 + error);
            let is_damped = |channel: usize| brighter[channel] <= exact[channel] * (1.0 + error / 2.0);
            (0..3).all(is_damped) && rejects(scaled(exact, 1.0 - error))
        };
        Self { catches, is_black, is_flattened, is_ambiguous: Choice::is_ambiguous(choices) }
    }
}

/// Alpha is left alone.
pub(super) fn scaled([red, green, blue, alpha]: [f64; 4], gain: f64) -> [f64; 4] {
    [red * gain, green * gain, blue * gain, alpha]
}

#[derive(Default)]
pub(super) struct CoverageTally {
    pub subject_pixels: u64,
    catching: [u64; 3],
    black: u64,
    flattened: u64,
    ambiguous: u64,
    objects: BTreeMap<usize, ObjectTally>,
}

#[derive(Clone, Copy, Default)]
struct ObjectTally {
    pixels: u64,
    catching: u64,
}

impl CoverageTally {
    pub fn count(&mut self, object: Option<usize>, pixel: PixelCoverage) {
        self.subject_pixels += 1;
        self.catching.iter_mut().zip(pixel.catches).for_each(|(count, catches)| *count += u64::from(catches));
        self.black += u64::from(pixel.is_black);
        self.flattened += u64::from(pixel.is_flattened);
        self.ambiguous += u64::from(pixel.is_ambiguous);
        if let Some(object) = object.filter(|_| !pixel.is_black && !pixel.is_flattened) {
            self.add_to_object(object, ObjectTally { pixels: 1, catching: pixel.catches[1].into() });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.subject_pixels += other.subject_pixels;
        self.catching.iter_mut().zip(other.catching).for_each(|(count, more)| *count += more);
        self.black += other.black;
        self.flattened += other.flattened;
        self.ambiguous += other.ambiguous;
        other.objects.into_iter().for_each(|(object, more)| self.add_to_object(object, more));
    }

    fn add_to_object(&mut self, object: usize, more: ObjectTally) {
        let tally = self.objects.entry(object).or_default();
        tally.pixels += more.pixels;
        tally.catching += more.catching;
    }

    pub fn coverage(&self) -> Coverage {
        let share = |count: u64| count as f64 / self.subject_pixels.max(1) as f64;
        let weak = self.objects.iter().filter(|(_, own)| own.pixels >= NOTABLE_PIXELS && 2 * own.catching < own.pixels);
        let weakest = weak.max_by_key(|(_, own)| own.pixels - own.catching);
        Coverage {
            subject_pixels: self.subject_pixels,
            one_percent: share(self.catching[0]),
            five_percent: share(self.catching[1]),
            twenty_five_percent: share(self.catching[2]),
            black: share(self.black),
            flattened: share(self.flattened),
            ambiguous: share(self.ambiguous),
            weakest_object: weakest.map(|(&object, own)| ObjectCoverage {
                object,
                pixels: own.pixels,
                five_percent: own.catching as f64 / own.pixels as f64,
            }),
        }
    }
}
