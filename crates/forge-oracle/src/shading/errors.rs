//! How far f32 may move the directions, lengths and cosines that shading starts from.

use crate::rounding::ROUNDING;

/// Radians by which f32 may turn a unit vector that was stored, transformed and normalised.
pub(super) const DIRECTION_ERROR: f64 = 8.0 * ROUNDING;
/// Relative error of 1 / |v|: half of a dot product's three roundings, and the 2 ULP that WGSL allows `inverseSqrt`.
const INVERSE_LENGTH_ERROR: f64 = (1.5 + 4.0) * ROUNDING;
/// Relative error of |v|, which WGSL lets a driver find from that by a division of 2.5 ULP.
pub(super) const LENGTH_ERROR: f64 = INVERSE_LENGTH_ERROR + 5.0 * ROUNDING;
/// Absolute error of a cosine near 1: two vectors that were scaled by their inverse lengths, and their dot product.
pub(super) const COSINE_ERROR: f64 = 2.0 * (INVERSE_LENGTH_ERROR + ROUNDING) + 3.0 * ROUNDING;
/// Absolute error of 1 − (N·H)²: twice the cosine's, and three roundings in GGX's denominator.
pub(super) const SINE_SQUARED_ERROR: f64 = 2.0 * COSINE_ERROR + 3.0 * ROUNDING;
