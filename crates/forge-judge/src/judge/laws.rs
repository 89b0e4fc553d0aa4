//! The intervals of a case with laws, which follow from the capture's own pixels and so hold for any BRDF.

use std::array::from_fn;

use forge_case::case::Case;
use forge_case::case::law::Law;
use forge_oracle::{Candidate, Role};
use rayon::prelude::*;

use super::band::GROSS_ERROR;
use super::choice::{Choice, Objects};
use super::coverage::scaled;
use super::given::Given;
use super::{Accepted, Chain};
use crate::capture::Capture;

/// An allowance for a shader's arithmetic, as a share of its result. GGX's own cancellation takes a quarter of it at roughness 0.25.
const ARITHMETIC_ALLOWANCE: f64 = 1.0 / 4096.0;
/// An allowance round black, for the small amounts that keep a shader from dividing by zero.
const ABSOLUTE_ALLOWANCE: f64 = 1e-6;
/// Black obeys every law, so a lit surface must reflect at least this share of what the oracle's does.
const LEAST_REFLECTED: f64 = 1.0 / 1024.0;

/// A capture, as its own witness.
struct Witness<'a> {
    chain: &'a Chain<'a>,
    capture: &'a Capture,
    /// Pixels by which a rasteriser may move the point that it shades.
    subpixel_step: f64,
}

pub(super) fn given(case: &Case, chain: &Chain, capture: &Capture, subpixel_step: f64) -> Given {
    let witness = Witness { chain, capture, subpixel_step };
    let row = |y: u32| {
        let mut pixels = Vec::new();
        chain.oracle.scan(y, 0..capture.width, |x, candidates| {
            let law = case.laws.iter().find(|law| law.covers([x, y])).filter(|_| candidates[0].is_subject);
            let interval = witness.interval([x, y], law, candidates);
            let objects = Objects::of(&candidates[0]);
            pixels.push(vec![Choice { interval, role: Role::Central, objects, is_subject: law.is_some() }]);
        });
        pixels
    };
    let pixels: Vec<Vec<Choice>> = (0..capture.height).into_par_iter().flat_map_iter(row).collect();
    let tells = |own: &Choice| own.is_subject && !own.interval.holds(scaled(own.interval.value, 1.0 + GROSS_ERROR));
    let is_sensitive = pixels.iter().flatten().any(tells);
    Given { domain: case.color_domain, pixels, is_sensitive, is_rasterised: true, budget: case.budget }
}

/// The names of those in which some pixel `failed`.
pub(super) fn broken(case: &Case, failed: &[bool]) -> Vec<String> {
    let wrong = || {
        (0..).zip(failed).filter(|(_, failed)| **failed).map(|(at, _)| [at % case.scene.width, at / case.scene.width])
    };
    let broken = case.laws.iter().filter(|law| wrong().any(|pixel| law.covers(pixel)));
    Vec::from_iter(std::collections::BTreeSet::from_iter(broken.map(|law| law.name.clone())))
}

impl Witness<'_> {
    fn interval(&self, pixel: [u32; 2], law: Option<&Law>, candidates: &[Candidate]) -> Accepted {
        let by_oracle = self.chain.carry(&candidates[0]);
        let Some(law) = law else {
            let is_background = candidates.iter().all(|candidate| !candidate.is_subject);
            let anything = Accepted::new(self.at(pixel.map(i64::from)), [-ABSOLUTE_ALLOWANCE; 4], [f32::MAX.into(); 4]);
            return if is_background { by_oracle } else { anything };
        };
        let by_law = self.by_law(pixel, law);
        let brightness = |color: [f64; 4]| color[..3].iter().sum::<f64>();
        // The law then says nothing, and the capture is wrong by the oracle too.
        let is_unlit = brightness(by_law.value) < LEAST_REFLECTED * brightness(by_oracle.low);
        if is_unlit { by_oracle } else { by_oracle.with_color(by_law.color()) }
    }

    fn by_law(&self, pixel: [u32; 2], law: &Law) -> Accepted {
        let (mut value, mut slack) = ([0.0; 4], self.slack(pixel.map(i64::from)));
        for term in &law.equals {
            let source = term.source(pixel);
            let (observed, unstored) = (self.at(source), self.slack(source));
            let stored = self.stored(Accepted::exact(observed));
            for channel in 0..3 {
                value[channel] += term.weight * observed[channel];
                slack[channel] +=
                    term.weight.abs() * (unstored[channel] + (stored.high[channel] - observed[channel]).max(0.0));
            }
        }
        self.stored(Accepted::new(value, from_fn(|at| value[at] - slack[at]), from_fn(|at| value[at] + slack[at])))
    }

    /// How far a pixel may be from the renderer's exact value at its centre, before it is stored.
    fn slack(&self, [x, y]: [i64; 2]) -> [f64; 4] {
        let own = self.at([x, y]);
        let neighbours = [[-1, 0], [1, 0], [0, -1], [0, 1]].map(|[across, down]| self.at([x + across, y + down]));
        from_fn(|channel| {
            let [left, right, up, down] = neighbours.map(|other| (other[channel] - own[channel]).abs());
            let slope = left.max(right) + up.max(down);
            self.subpixel_step * slope + ARITHMETIC_ALLOWANCE * own[channel].abs() + ABSOLUTE_ALLOWANCE
        })
    }

    fn stored(&self, interval: Accepted) -> Accepted {
        self.chain.stores.iter().fold(interval, |interval, store| interval.stored(store.format))
    }

    /// The nearest pixel of the image. A channel that is not finite fails where it is, and is 0 here.
    fn at(&self, [x, y]: [i64; 2]) -> [f64; 4] {
        let Capture { width, height, pixels, .. } = self.capture;
        let [x, y] = [(x, width), (y, height)].map(|(at, &side)| at.clamp(0, i64::from(side) - 1) as usize);
        pixels[y * *width as usize + x].map(|channel| if channel.is_finite() { channel.into() } else { 0.0 })
    }
}
