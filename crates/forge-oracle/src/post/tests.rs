use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::scene::Bloom;

const SIDE: u32 = 24;

fn grey(level: impl Fn(u32, u32) -> f32) -> Vec<[f32; 4]> {
    (0..SIDE * SIDE).map(|at| level(at % SIDE, at / SIDE)).map(|level| [level, level, level, 1.0]).collect()
}

#[test]
fn jitter_is_haltons_sequence_about_the_centre() {
    let radical_inverse = |index: u32, base: u32| {
        (0..4).map(|digit| f64::from(index / base.pow(digit) % base) / f64::from(base.pow(digit + 1))).sum::<f64>()
    };
    for age in 0..16 {
        assert_relative_eq!(
            jitter(age)[..],
            [2, 3].map(|base| radical_inverse(age % 8 + 1, base) - 0.5)[..],
            epsilon = 1e-12
        );
    }
}

#[test]
fn bloom_spreads_a_bright_block_without_gaining_or_losing_light() {
    let scene = grey(|x, y| if (x / 2, y / 2) == (6, 6) { 8.0 } else { 0.5 });
    let result = bloom(Image::new(SIDE, &scene), Bloom { threshold: 1.0, intensity: 0.5 }, |_| 0.0);
    let added: f64 = result.iter().zip(&scene).map(|(bloomed, plain)| bloomed.value[0] - f64::from(plain[0])).sum();
    assert_relative_eq!(added, 0.5 * 4.0 * 8.0, max_relative = 1e-5);
    assert_eq!(result[0].value, [0.5, 0.5, 0.5, 1.0]);
}

#[test]
fn fxaa_turns_a_stair_into_a_ramp() {
    // Steps of eight pixels. Beside a riser the ends are 1 and 8.5 away, and in the middle of a tread 4 and 5.
    let scene = grey(|x, y| f32::from(y >= 12 - x / 8));
    let blend = |x| 1.0 - fxaa(Image::new(SIDE, &scene), [x, 11])[0].value[0];
    assert_relative_eq!(blend(8), 0.5 - 1.0 / 9.5, epsilon = 1e-12);
    assert_relative_eq!(blend(11), 0.5 - 4.0 / 9.0, epsilon = 1e-12);
    assert_eq!(fxaa(Image::new(SIDE, &scene), [8, 20]), [Image::new(SIDE, &scene).exactly([8, 20])]);
}

#[test]
fn history_weighs_as_the_mean_of_its_frames_until_something_doubts_it() {
    let (scene, history) = (grey(|x, _| (x % 2) as f32), grey(|_, _| 0.25));
    let resolved = |payload: [f32; 4], age| {
        let (now, before) = (vec![payload; scene.len()], vec![[0.0, 0.0, 3.0, 0.0]; scene.len()]);
        let [scene, now, history, before] = [&scene, &now, &history, &before].map(|pixels| Image::new(SIDE, pixels));
        Resolve::new([scene, now], Some([history, before]), age).at([12, 12])[0].value[0]
    };
    // The fourth frame's jitter is 3/8 of a pixel towards a white column.
    assert_relative_eq!(resolved([0.0, 0.0, 3.0, 0.0], 3), (0.375 + 3.0 * 0.25) / 4.0, epsilon = 1e-12);
    for doubted in [[0.0, 0.0, 3.0, 1.0], [0.0, 0.0, 3.04, 0.0], [1.0 / 64.0, 0.0, 3.0, 0.0], [0.0, 0.0, -1.0, 0.0]] {
        assert_relative_eq!(resolved(doubted, 3), 0.375, epsilon = 1e-12);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

    #[test]
    fn no_history_takes_a_grey_pixel_outside_its_neighbours(levels in prop::collection::vec(0.0..4.0_f32, 64), past in 0.0..100.0_f32, age in 1..20_u32) {
        let (scene, history, motion) = (grey(|x, y| levels[(y % 8 * 8 + x % 8) as usize]), grey(|_, _| past), vec![[0.001, 0.0, 3.0, 0.0]; (SIDE * SIDE) as usize]);
        let [scene, history, motion] = [&scene, &history, &motion].map(|pixels| Image::new(SIDE, pixels));
        for pixel in (0..SIDE).map(|at| [at, 5]) {
            let [least, most] = [f64::min, f64::max].map(|pick| scene.block(place(pixel)).map(|texel| texel.x).into_iter().reduce(pick).unwrap());
            for outcome in Resolve::new([scene, motion], Some([history, motion]), age).at(pixel).into_iter().chain(fxaa(scene, pixel)) {
                prop_assert!((least - 1e-9..=most + 1e-9).contains(&outcome.value[0]));
            }
        }
    }
}
