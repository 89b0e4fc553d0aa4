//! The temporal resolve.

use glam::{DVec2, DVec3, DVec4, I64Vec2, dvec2, dvec3};

use super::{Bounds, FILTER_ALLOWANCE, Image, luminance, place, taps};
use crate::number::{Interval, Real};
use crate::rounding::ROUNDING;

/// The first eight points of Halton's sequence in bases 2 and 3, as sixteenths and ninths.
const HALTON: [(u8, u8); 8] = [(8, 3), (4, 6), (12, 1), (2, 4), (10, 7), (6, 2), (14, 5), (1, 8)];

/// Pixels by which the scene is moved right and down, when history holds `age` frames.
pub fn jitter(age: u32) -> [f64; 2] {
    let (sixteenths, ninths) = HALTON[age as usize % HALTON.len()];
    [f64::from(sixteenths) / 16.0 - 0.5, f64::from(ninths) / 9.0 - 0.5]
}

/// One frame's resolve.
#[derive(Clone, Copy)]
pub struct Resolve<'a> {
    scene: Image<'a>,
    motion: Image<'a>,
    age: u32,
    history: Option<[Image<'a>; 2]>,
}

impl<'a> Resolve<'a> {
    /// `history` is the last frame's result and its payload, unless they are not to be used. They have had `age` frames.
    pub fn new([scene, motion]: [Image<'a>; 2], history: Option<[Image<'a>; 2]>, age: u32) -> Self {
        Self { scene, motion, age, history }
    }

    /// The first is the exact result. There are more where history is read within rounding of a texel's edge.
    pub fn at(&self, pixel: [u32; 2]) -> Vec<Bounds> {
        let (texel, size) = (place(pixel), self.scene.size.as_dvec2());
        let magnitude = self.scene.block(texel).into_iter().map(DVec4::abs).fold(DVec4::ZERO, DVec4::max);
        let current = bilinear(&self.scene, texel.as_dvec2() + DVec2::from(jitter(self.age)));
        let alone = Bounds::of(Interval::around(current, FILTER_ALLOWANCE * magnitude));
        let Some(([history, motion_before], payload)) = self.history.zip(nearest(&self.motion, texel)) else {
            return vec![alone];
        };

        let travel = dvec2(payload.x, payload.y) * size;
        let (there, doubt) = (texel.as_dvec2() + 0.5 - travel, 4.0 * ROUNDING * (size + travel.abs()));
        let (past, taps) = (bilinear(&history, there - 0.5), history.block(there.floor().as_i64vec2()));
        let brightest_tap = taps.into_iter().map(|tap| tap.truncate().abs().max_element()).fold(0.0, f64::max);
        let (past, brightest) =
            (self.clamped(past.truncate(), texel).extend(current.w), magnitude.truncate().max_element());
        // An error in history shows only as far as the clamp lets it. YCoCg spreads each channel's over all three.
        let drift = brightest_tap * (FILTER_ALLOWANCE + 4.0 * ROUNDING * travel.abs().element_sum());
        let error = DVec3::splat(4.0 * FILTER_ALLOWANCE * brightest + 3.0 * drift.min(2.0 * brightest))
            .extend(FILTER_ALLOWANCE * magnitude.w);

        let outcome = |there: DVec2| {
            let is_on_screen = there.cmpge(DVec2::ZERO).all() && there.cmple(size).all();
            match nearest(&motion_before, there.floor().as_i64vec2()).filter(|before| is_on_screen && before.z > 0.0) {
                Some(before) => Bounds::of(Interval::around(
                    current.lerp(past, self.weight(current, past, payload, before.z)),
                    error,
                )),
                None => alone,
            }
        };
        let mut outcomes = Vec::from_iter(
            [DVec2::ZERO, DVec2::ONE, DVec2::NEG_ONE, dvec2(1.0, -1.0), dvec2(-1.0, 1.0)]
                .map(|way| outcome(there + way * doubt)),
        );
        outcomes.dedup();
        outcomes
    }

    fn weight(&self, current: DVec4, past: DVec4, payload: DVec4, depth_before: f64) -> f64 {
        let (now, then) = (luminance(current), luminance(past));
        let change = ((then - now).abs() / now.max(then).max(0.2)).saturate();
        let mean_so_far = if self.age < 8 { f64::from(self.age) / f64::from(self.age + 1) } else { 1.0 };
        let trust = [
            payload.w,
            64.0 * dvec2(payload.x, payload.y).length(),
            (payload.z - depth_before).abs() / (0.01 * payload.z).max(0.01),
        ];
        (0.88 + 0.09 * (1.0 - change).square()).min(mean_so_far)
            * trust.into_iter().map(|doubt| 1.0 - doubt.saturate()).fold(1.0, f64::min)
    }

    /// Into the neighbours' box, cut down to 1.25 standard deviations about their mean.
    fn clamped(&self, color: DVec3, texel: I64Vec2) -> DVec3 {
        let encode =
            |rgb: DVec3| dvec3(rgb.x + 2.0 * rgb.y + rgb.z, 2.0 * (rgb.x - rgb.z), 2.0 * rgb.y - rgb.x - rgb.z) / 4.0;
        let block = self.scene.block(texel).map(|neighbour| encode(neighbour.truncate()));
        let mean = block.iter().sum::<DVec3>() / 9.0;
        let deviation =
            (block.iter().map(|neighbour| (neighbour - mean) * (neighbour - mean)).sum::<DVec3>() / 9.0).map(f64::sqrt);
        let least = block.into_iter().fold(DVec3::INFINITY, DVec3::min).max(mean - 1.25 * deviation);
        let most = block.into_iter().fold(DVec3::NEG_INFINITY, DVec3::max).min(mean + 1.25 * deviation);
        let [y, orange, green] = encode(color).max(least).min(most).to_array();
        dvec3(y - green + orange, y + green, y - green - orange).max(DVec3::ZERO)
    }
}

fn bilinear(image: &Image, point: DVec2) -> DVec4 {
    taps(point).into_iter().map(|(texel, weight)| image.at(texel) * weight).sum()
}

/// Of equals, the first.
fn nearest(payloads: &Image, texel: I64Vec2) -> Option<DVec4> {
    payloads
        .block(texel)
        .into_iter()
        .filter(|payload| payload.z >= 0.0)
        .reduce(|best, next| if next.z < best.z { next } else { best })
}
