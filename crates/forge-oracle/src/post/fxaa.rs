//! T. Lottes' FXAA 3.11, quality preset 39.
//!
//! It branches on luma, and a comparison within rounding of a tie may go either way, so each way is followed.

use glam::{I64Vec2, dvec3};

use super::{Bounds, FILTER_ALLOWANCE, Image, place};
use crate::number::{Interval, Real};

const STRIDES: [f64; 12] = [1.0, 1.0, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 2.0, 2.0, 4.0, 8.0];

/// Every result that one pixel may have, the exact one first.
pub fn fxaa(toned: Image, pixel: [u32; 2]) -> Vec<Bounds> {
    let (mut outcomes, mut waiting) = (Vec::new(), vec![Vec::new()]);
    while let Some(script) = waiting.pop() {
        let (scripted, mut walk) =
            (script.len(), Walk { toned, texel: place(pixel), flips: script, ties: 0, doubt: 0.0 });
        let outcome = walk.result();
        outcomes.extend((!outcomes.contains(&outcome)).then_some(outcome));
        waiting.extend((scripted..walk.ties).map(|tie| [&walk.flips[..tie], &[true]].concat()));
    }
    outcomes
}

struct Walk<'a> {
    toned: Image<'a>,
    texel: I64Vec2,
    /// For each near tie, whether it is taken the wrong way.
    flips: Vec<bool>,
    ties: usize,
    /// How far a sum of lumas may be off.
    doubt: f64,
}

impl Walk<'_> {
    fn is_less(&mut self, one: f64, other: f64) -> bool {
        if (one - other).abs() > self.doubt {
            return one < other;
        }
        self.ties += 1;
        self.flips.resize(self.flips.len().max(self.ties), false);
        (one < other) != self.flips[self.ties - 1]
    }

    fn luma(&self, offset: I64Vec2) -> f64 {
        self.toned.at(self.texel + offset).truncate().dot(dvec3(0.299, 0.587, 0.114)).max(0.0).sqrt()
    }

    fn result(&mut self) -> Bounds {
        let grid = [-1, 0, 1].map(|y| [-1, 0, 1].map(|x| self.luma(I64Vec2::new(x, y))));
        let (own, [[_, north, _], [west, middle, east], [_, south, _]]) = (self.toned.at(self.texel), grid);
        self.doubt = FILTER_ALLOWANCE * grid.as_flattened().iter().copied().fold(0.0, f64::max);
        let [least, most] = [f64::min, f64::max].map(|pick| [north, south, west, east].into_iter().fold(middle, pick));
        if self.is_less(most - least, (0.125 * most).max(0.0312)) || most == least {
            return Bounds::of(Interval::exact(own));
        }

        let bend = |at: &dyn Fn(usize, usize) -> f64| -> f64 {
            [1.0, 2.0, 1.0]
                .into_iter()
                .enumerate()
                .map(|(line, weight)| weight * (at(line, 0) + at(line, 2) - 2.0 * at(line, 1)).abs())
                .sum()
        };
        let is_upright = self.is_less(bend(&|column, row| grid[row][column]), bend(&|row, column| grid[row][column]));
        let (along, normal) = if is_upright { (I64Vec2::Y, I64Vec2::X) } else { (I64Vec2::X, I64Vec2::Y) };
        let across = if self.is_less((self.luma(-normal) - middle).abs(), (self.luma(normal) - middle).abs()) {
            normal
        } else {
            -normal
        };
        let (level, gradient) = (self.luma(across).midpoint(middle), (self.luma(across) - middle).abs());

        let [behind, ahead] = [-along, along].map(|way| self.search(way, across, level, gradient / 4.0));
        let (distance, end) = if behind.0 < ahead.0 { behind } else { ahead };
        let is_good_span = self.is_less(end, 0.0) != self.is_less(middle, level);
        let by_edge = if is_good_span { 0.5 - distance / (behind.0 + ahead.0) } else { 0.0 };

        let low_pass = (grid.as_flattened().iter().sum::<f64>() - middle + north + south + west + east) / 12.0;
        let contrast = ((low_pass - middle).abs() / (most - least)).saturate();
        let by_speck = 0.75 * (contrast * contrast * (3.0 - 2.0 * contrast)).square();
        let other = self.toned.at(self.texel + across).with_w(own.w);
        let error = (other - own).abs() * self.doubt / (most - least) + FILTER_ALLOWANCE * own.abs().max(other.abs());
        Bounds::of(Interval::around(own.lerp(other, by_edge.max(by_speck)), error))
    }

    /// How far the edge runs one way, and by how much the last luma that was read differs from its `level`.
    fn search(&mut self, way: I64Vec2, across: I64Vec2, level: f64, change: f64) -> (f64, f64) {
        let (mut distance, mut end) = (STRIDES[0], 0.0);
        for stride in &STRIDES[1..] {
            let stops = [distance.floor(), distance.ceil()].map(|whole| way * whole as i64);
            end = stops.into_iter().map(|stop| self.luma(stop) + self.luma(stop + across)).sum::<f64>() / 4.0 - level;
            if !self.is_less(end.abs(), change) {
                break;
            }
            distance += stride;
        }
        (distance, end)
    }
}
