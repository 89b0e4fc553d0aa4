//! Least squares for a fault's few numbers, by Gauss-Newton with numerical slopes.

const MAX_ROUNDS: usize = 12;

/// Improves `numbers`, and returns their cost. `residuals` has the same length for any numbers.
pub fn least_squares(numbers: &mut Vec<f64>, residuals: &dyn Fn(&[f64]) -> Vec<f64>) -> f64 {
    let mut current = residuals(numbers);
    for _ in 0..MAX_ROUNDS {
        let slope = |index: usize| {
            let (mut moved, step) = (numbers.clone(), 1e-6 * numbers[index].abs().max(1e-2));
            moved[index] += step;
            residuals(&moved).iter().zip(&current).map(|(after, before)| (after - before) / step).collect()
        };
        let slopes: Vec<Vec<f64>> = (0..numbers.len()).map(slope).collect();
        let step = solve(&slopes, &current);
        if step.iter().zip(&*numbers).all(|(step, number)| step.abs() <= 1e-8 * number.abs()) {
            break;
        }
        let tried = [1.0, 0.5, 0.1].into_iter().map(|share| {
            let moved: Vec<f64> = numbers.iter().zip(&step).map(|(number, step)| number - share * step).collect();
            (residuals(&moved), moved)
        });
        let before = cost(&current);
        let Some(better) = tried.into_iter().find(|(residuals, _)| cost(residuals) < before) else { break };
        (current, *numbers) = better;
        if cost(&current) > 0.98 * before {
            break;
        }
    }
    cost(&current)
}

pub fn cost(residuals: &[f64]) -> f64 {
    dot(residuals, residuals)
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// The normal equations, by Gauss-Jordan. A number that changes nothing stays where it is.
fn solve(slopes: &[Vec<f64>], residuals: &[f64]) -> Vec<f64> {
    let size = slopes.len();
    let row = |slope: &Vec<f64>| slopes.iter().map(|other| dot(slope, other)).chain([dot(slope, residuals)]).collect();
    let mut rows: Vec<Vec<f64>> = slopes.iter().map(row).collect();
    (0..size).for_each(|index| rows[index][index] = rows[index][index] * (1.0 + 1e-9) + 1e-12);
    for pivot in 0..size {
        let leading: Vec<f64> = rows[pivot].iter().map(|value| value / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&leading).for_each(|(value, lead)| *value -= factor * lead);
        }
        rows[pivot] = leading;
    }
    rows.iter().map(|row| if row[size].is_finite() { row[size] } else { 0.0 }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_gain_and_an_exponent_are_recovered_and_an_idle_number_is_left(gain in 0.3..4.0, exponent in 0.5..3.0) {
            let curve = |numbers: &[f64], x: u32| numbers[0] * libm::pow(f64::from(x) / 4.0, -numbers[1]);
            let mut numbers = vec![1.0, 2.0, 7.0];
            least_squares(&mut numbers, &|numbers| (1..12).map(|x| curve(numbers, x) / curve(&[gain, exponent], x) - 1.0).collect());
            prop_assert!((numbers[0] - gain).abs() < 1e-5 && (numbers[1] - exponent).abs() < 1e-5 && numbers[2] == 7.0);
        }
    }
}
