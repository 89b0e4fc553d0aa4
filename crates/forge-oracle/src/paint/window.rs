//! The few texels round a small box, decoded once and filtered at each of the box's extremes.

use glam::{DVec2, DVec4, I64Vec2};

use crate::number::Interval;
use crate::picture::Codes;

const MAX_SIDE: usize = 4;

pub(super) struct Window {
    /// The texel at its top left.
    first: I64Vec2,
    sides: [usize; 2],
    /// The box, from the centre of that texel.
    bounds: [DVec2; 2],
}

/// Between which two texels of a window a coordinate is, and the second's share.
#[derive(Clone, Copy)]
struct Stop {
    before: usize,
    after: usize,
    share: f64,
}

impl Window {
    /// `bounds` is in texels. None if it reads too many.
    pub fn new(bounds: [DVec2; 2]) -> Option<Self> {
        let first = (bounds[0] - 0.5).floor();
        let bounds = [bounds[0] - 0.5 - first, bounds[1] - 0.5 - first];
        let sides = [bounds[1].x as u32 as usize, bounds[1].y as u32 as usize].map(|last| last.saturating_add(2));
        (sides[0].max(sides[1]) <= MAX_SIDE).then(|| Self { first: first.as_i64vec2(), sides, bounds })
    }

    fn stop(&self, axis: usize, place: f64) -> Stop {
        let before = place as u32;
        let after = (before as usize + 1).min(self.sides[axis] - 1);
        Stop { before: before as usize, after, share: place - f64::from(before) }
    }

    /// A bilinear filter is at its extremes on the box's edges or at texel centres. There is one for each texel.
    fn extreme(&self, axis: usize, texel: usize) -> Stop {
        self.stop(axis, (texel as f64).clamp(self.bounds[0][axis], self.bounds[1][axis]))
    }

    /// The codes of its texels, if they are all alike.
    pub fn only(&self, codes: impl Fn(I64Vec2) -> Codes) -> Option<Codes> {
        let (first, [across, down]) = (codes(self.first), self.sides.map(|side| side as i64));
        let is_like = |x, y| (x, y) == (0, 0) || codes(self.first + I64Vec2::new(x, y)) == first;
        (0..down).all(|y| (0..across).all(|x| is_like(x, y))).then_some(first)
    }

    /// The bilinear value at `at` with its range over the box, and then the range of the texels themselves.
    pub fn bilinear(&self, at: DVec2, texel: impl Fn(I64Vec2) -> Interval<DVec4>) -> [Interval<DVec4>; 2] {
        let [mut values, mut lows, mut highs] = [[[DVec4::ZERO; MAX_SIDE]; MAX_SIDE]; 3];
        let mut texels = Interval::new(DVec4::ZERO, DVec4::INFINITY, DVec4::NEG_INFINITY);
        let mut range = texels;
        for y in 0..self.sides[1] {
            for x in 0..self.sides[0] {
                let one = texel(self.first + I64Vec2::new(x as i64, y as i64));
                (values[y][x], lows[y][x], highs[y][x]) = (one.value, one.low, one.high);
                texels.include(&one);
            }
        }
        let place = at - 0.5 - self.first.as_dvec2();
        range.value = mix(&values, self.stop(0, place.x), self.stop(1, place.y));
        for y in 0..self.sides[1] {
            for x in 0..self.sides[0] {
                let (across, down) = (self.extreme(0, x), self.extreme(1, y));
                range.include(&Interval::new(range.value, mix(&lows, across, down), mix(&highs, across, down)));
            }
        }
        [range, texels]
    }
}

#[inline(always)]
fn mix(texels: &[[DVec4; MAX_SIDE]; MAX_SIDE], across: Stop, down: Stop) -> DVec4 {
    let (upper, lower) = (&texels[down.before], &texels[down.after]);
    let upper = upper[across.before].lerp(upper[across.after], across.share);
    let lower = lower[across.before].lerp(lower[across.after], across.share);
    upper.lerp(lower, down.share)
}
