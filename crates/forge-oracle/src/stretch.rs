//! Radiance along part of a row as a quartic, with a margin that lies inside the exact interval.

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use crate::oracle::ABSOLUTE_ERROR;
use crate::{Candidate, Estimate};

/// Pixels between the nodes that a fit starts from, at most.
const COARSEST_STEP: f64 = 64.0;
/// With nodes closer than this, the pixels are left to be judged one by one.
const FINEST_STEP: f64 = 0.5;
/// The share of the nodes' narrowest margin that is taken to hold between them.
const TRUSTED: f64 = 0.8;

/// Pixels of a row whose radiance follows one polynomial. What is within its margin is within the exact interval.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stretch {
    /// The pixels.
    pub columns: Range<u32>,
    /// For red, green and blue, from the constant term up, in pixels from the first.
    pub coefficients: [[f64; 3]; 5],
    /// Each channel's margin is this share of its value, plus `absolute`.
    pub relative: [f64; 3],
    /// It may be negative.
    pub absolute: [f64; 3],
    surface: Candidate,
}

impl Stretch {
    pub(crate) fn flat(columns: Range<u32>, surface: Candidate) -> Self {
        let Estimate { value, low, high } = surface.radiance;
        let coefficients = from_fn(|power| if power == 0 { value.into() } else { [0.0; 3] });
        Self { columns, coefficients, relative: [0.0; 3], absolute: (value - low).min(high - value).into(), surface }
    }

    /// What one of its pixels shows, with the margin as its range.
    pub fn at(&self, x: u32) -> Candidate {
        let (along, mut candidate) = (f64::from(x - self.columns.start), self.surface);
        let value = self.coefficients.iter().rev().fold(DVec3::ZERO, |sum, &term| sum * along + DVec3::from(term));
        let margin = value.abs() * DVec3::from(self.relative) + DVec3::from(self.absolute);
        candidate.radiance = Estimate::point(value).widened(margin);
        candidate
    }
}

/// Shades eight places along the row.
type Shade<'a> = &'a dyn Fn([f64; 8]) -> [Estimate; 8];

/// Adds stretches from the first of `knots` to the last, wherever a quartic is close enough. None crosses a knot.
///
/// `surface` is what the first shows.
pub(crate) fn fit(knots: &[f64], shade: Shade, slack: f64, surface: Candidate, stretches: &mut Vec<Stretch>) {
    let (mut fitter, mut last) = (Fitter { shade, slack, surface, stretches }, surface.radiance);
    for (from, to) in knots.iter().zip(&knots[1..]) {
        let pieces = ((to - from) / (8.0 * COARSEST_STEP)).ceil();
        let length = (to - from) / pieces;
        for piece in 0..pieces as u32 {
            let (start, step) = (from + length * f64::from(piece), length / 8.0);
            let later = shade(from_fn(|node| start + step * (node + 1) as f64));
            if step >= FINEST_STEP {
                fitter.refine(start, step, &from_fn(|node| if node == 0 { last } else { later[node - 1] }));
            }
            last = later[7];
        }
    }
}

struct Fitter<'a> {
    shade: Shade<'a>,
    slack: f64,
    surface: Candidate,
    stretches: &'a mut Vec<Stretch>,
}

impl Fitter<'_> {
    /// Tests the quartic through the five even nodes at the four between them. They are `step` apart.
    ///
    /// Four times the worst miss is allowed for, since a kink, such as the edge of a shadowed side, can hide between nodes.
    fn refine(&mut self, start: f64, step: f64, nodes: &[Estimate; 9]) {
        let guess = Quartic::through(from_fn(|at| nodes[2 * at].value));
        let misses = (0..4).map(|gap| (guess.shifted(gap as f64 + 0.5)[0] - nodes[2 * gap + 1].value).abs());
        let error = 2.0 * misses.fold(DVec3::ZERO, DVec3::max);

        let margin = |node: &Estimate| (node.value - node.low).min(node.high - node.value);
        let is_close = |node: &Estimate| error.cmple(0.4 * margin(node) + self.slack * node.value.abs()).all();
        if !nodes.iter().all(is_close) {
            return self.split(start, step / 2.0, nodes);
        }
        for half in [0, 4] {
            let (start, nodes) = (start + step * half as f64, &nodes[half..half + 5]);
            let share = |node: &Estimate| {
                (margin(node) - ABSOLUTE_ERROR).max(DVec3::ZERO) / node.value.abs().max(DVec3::splat(f64::MIN_POSITIVE))
            };
            let first = (start.ceil() as u32).max(self.stretches.last().map_or(0, |last| last.columns.end));
            let terms = Quartic::through(from_fn(|at| nodes[at].value)).shifted((f64::from(first) - start) / step);
            let mut scale = step;
            let stretch = Stretch {
                columns: first..(start + 4.0 * step + 1e-6) as u32 + 1,
                coefficients: terms.map(|term| {
                    scale /= step;
                    (term * scale).into()
                }),
                relative: (TRUSTED * nodes.iter().map(share).fold(DVec3::ONE, DVec3::min)).into(),
                absolute: (TRUSTED * ABSOLUTE_ERROR - 2.0 * error).into(),
                surface: self.surface,
            };
            self.stretches.extend((!stretch.columns.is_empty()).then_some(stretch));
        }
    }

    /// Puts a node between each two, which leaves them `step` apart, and tries each half.
    fn split(&mut self, start: f64, step: f64, nodes: &[Estimate; 9]) {
        if step < FINEST_STEP {
            return;
        }
        let starts = [start, start + 8.0 * step];
        let between = (self.shade)(from_fn(|gap| starts[gap / 4] + step * (gap % 4 * 2 + 1) as f64));
        for (start, half) in starts.into_iter().zip([0, 4]) {
            self.refine(start, step, &from_fn(|at| if at % 2 == 0 { &nodes[..] } else { &between }[half + at / 2]));
        }
    }
}

/// Coefficients, from the constant term up.
struct Quartic([DVec3; 5]);

impl Quartic {
    /// At 0, 1, 2, 3 and 4, by Newton's forward differences.
    fn through(mut values: [DVec3; 5]) -> Self {
        for order in 1..5 {
            (order..5).rev().for_each(|at| values[at] = (values[at] - values[at - 1]) / order as f64);
        }
        for node in (1..4).rev() {
            (node..4).for_each(|power| values[power] -= values[power + 1] * node as f64);
        }
        Self(values)
    }

    /// The coefficients about another origin, so the first is the value there.
    fn shifted(&self, origin: f64) -> [DVec3; 5] {
        let mut terms = self.0;
        for done in 0..4 {
            (done..4).rev().for_each(|power| terms[power] += terms[power + 1] * origin);
        }
        terms
    }
}
