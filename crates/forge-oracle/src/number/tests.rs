use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Interval, Real};

/// Uses every operation, with arguments of either sign.
fn formulas<T: Real>(x: T, y: T) -> [T; 9] {
    [
        x * y - x,
        x.scaled(y.value().constant(-1.5)) + y.scaled(y.value().constant(0.5)),
        (x + y) / (y.abs() + 0.5),
        x * -2.0 + y / -3.0,
        x.square().min(y).max(-x),
        x.abs().sqrt().one_minus().saturate(),
        x.pow(2.2) - (y.square() + 1.0).recip(),
        x.piecewise(0.5, || y, || y * x + 3.0),
        (x - 4.0).small_exp2(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_formula_on_intervals_holds_it_on_any_numbers_inside_them(
        [x, y] in [-2.0..2.0, -2.0..2.0],
        [x_error, y_error] in [0.0..1.0, 0.0..1.0],
        [x_share, y_share] in [-1.0..1.0, -1.0..1.0],
    ) {
        let ranges = formulas(Interval::around(x, x_error), Interval::around(y, y_error));
        prop_assert_eq!(ranges.map(|range| range.value), formulas::<f64>(x, y));
        for (range, inside) in ranges.into_iter().zip(formulas::<f64>(x + x_error * x_share, y + y_error * y_share)) {
            prop_assert!((range.low..=range.high).contains(&inside), "{inside} is outside {range:?}");
        }
    }
}

#[test]
fn the_series_for_a_power_of_two_is_as_close_as_it_says() {
    for power in (0..=1300).map(|hundredths| f64::from(-hundredths) / 100.0) {
        assert!((power.small_exp2() / libm::exp2(power) - 1.0).abs() < 1e-13, "{power}");
    }
}
