//! How far f32 arithmetic may be from exact.

use std::f64::consts::LN_2;

use crate::number::{Exact, Interval, Real};

/// Largest relative error of one correctly rounded f32 operation, 2⁻²⁴.
pub(crate) const ROUNDING: f64 = 1.0 / 16_777_216.0;

/// An allowance round black, where a relative error is none. Shaders keep a `pow` or a division from zero by such amounts.
pub(crate) const ABSOLUTE_ALLOWANCE: f64 = 1e-7;

/// An allowance for the relative error of the alpha that a shader writes.
pub(crate) const ALPHA_ALLOWANCE: f64 = 8.0 * ROUNDING;

/// An allowance for the well-conditioned part of a shader, as a share of its result: a hundred roundings and a few powers.
const SHADER_ALLOWANCE: f64 = 2e-5;

/// Widens a shader's result by the arithmetic that no other term accounts for.
pub(crate) fn with_shader_allowance<T: Exact>(result: Interval<T>) -> Interval<T> {
    widened(result, SHADER_ALLOWANCE)
}

/// For a witness, which takes only `part` of the allowance so as to stay inside its pixel's whole interval.
pub(crate) fn with_part_of_allowance<T: Exact>(result: Interval<T>, part: f64) -> Interval<T> {
    widened(result, part * SHADER_ALLOWANCE)
}

fn widened<T: Exact>(result: Interval<T>, share: f64) -> Interval<T> {
    let like = result.value;
    result.widened_by_share(like.constant(share)).widened(like.constant(ABSOLUTE_ALLOWANCE))
}

/// Relative error of f32 `pow`, from the accuracy that WGSL requires of `log2` and `exp2`.
pub(crate) fn pow_error<T: Real>(base: T, exponent: f64) -> T {
    let log = base.at_least(f32::MIN_POSITIVE.into()).rising(libm::log2).abs();
    let log_error = log * (6.0 * ROUNDING) + 8.0 * ROUNDING;
    log_error * (LN_2 * exponent) + (log * (2.0 * exponent) + 3.0) * (2.0 * ROUNDING)
}
