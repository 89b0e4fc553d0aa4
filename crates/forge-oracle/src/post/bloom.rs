//! Bloom: a bright pass and a separable blur at half size, added back to the scene.

use glam::{DVec4, I64Vec2};

use super::{Bounds, FILTER_ALLOWANCE, Image, luminance, taps};
use crate::number::{Interval, Real};
use crate::scene::Bloom;

/// From the middle out.
const KERNEL: [f64; 5] = [0.227027, 0.1945946, 0.1216216, 0.054054, 0.016216];

/// Every pixel of the result. `unit` is what a store between two passes may change a value by.
pub fn bloom(scene: Image, Bloom { threshold, intensity }: Bloom, unit: impl Fn(f64) -> f64) -> Vec<Bounds> {
    let texels = |size: I64Vec2| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| I64Vec2::new(x, y)));
    let half = (scene.size + 1) / 2;
    let pass = |shade: &dyn Fn(I64Vec2) -> Interval<DVec4>| {
        let slack = |end: DVec4| {
            FILTER_ALLOWANCE * end.abs() + end.map(|channel| if channel == 0.0 { 0.0 } else { unit(channel) })
        };
        Vec::from_iter(
            texels(half)
                .map(shade)
                .map(|Interval { value, low, high }| Interval::new(value, low - slack(low), high + slack(high))),
        )
    };
    let sum = |image: &[Interval<DVec4>], terms: &mut dyn Iterator<Item = (I64Vec2, f64)>| {
        terms.fold(Interval::exact(DVec4::ZERO), |total, (texel, weight)| {
            let texel = texel.clamp(I64Vec2::ZERO, half - 1);
            total + image[(texel.y * half.x + texel.x) as usize] * weight
        })
    };

    let bright = pass(&|texel| {
        let color: DVec4 =
            taps(2.0 * texel.as_dvec2() + 0.5).into_iter().map(|(texel, weight)| scene.at(texel) * weight).sum();
        Interval::around(1.0, FILTER_ALLOWANCE)
            .map(|doubt| if luminance(color) * doubt > threshold { color.with_w(0.0) } else { DVec4::ZERO })
    });
    let blurred = [I64Vec2::X, I64Vec2::Y].into_iter().fold(bright, |image, axis| {
        pass(&|texel| {
            sum(&image, &mut (-4..=4_i64).map(|apart| (texel + axis * apart, KERNEL[apart.unsigned_abs() as usize])))
        })
    });
    let added = |texel: I64Vec2| {
        let glow = sum(&blurred, &mut taps((texel.as_dvec2() + 0.5) / 2.0 - 0.5).into_iter());
        Bounds::of(
            (Interval::exact(scene.at(texel)) + glow * intensity).widened_by_share(DVec4::splat(FILTER_ALLOWANCE)),
        )
    };
    texels(scene.size).map(added).collect()
}
