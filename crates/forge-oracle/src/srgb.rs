//! The sRGB transfer function, and the power that some engines use in its place.

use glam::DVec3;

use crate::convention::Encoding;
use crate::estimate::Estimate;
use crate::number::Interval;
pub(crate) use crate::picture::decode_srgb as decode;
use crate::rounding::{ABSOLUTE_ALLOWANCE, ROUNDING, pow_error};

/// three.js rounds the standard's 1/2.4.
const THREE_EXPONENT: f64 = 0.41666;
const STANDARD_EXPONENT: f64 = 1.0 / 2.4;
/// The linear value up to which the curve is a straight line.
const TOE_END: f64 = 0.0031308;

fn encode_with(linear: f64, exponent: f64) -> f64 {
    if linear <= TOE_END { 12.92 * linear } else { 1.055 * libm::pow(linear, exponent) - 0.055 }
}

/// Encodes one linear channel as three.js r184 does.
pub fn encode(linear: f64) -> f64 {
    encode_with(linear, THREE_EXPONENT)
}

/// Encodes a colour and its interval, accepting either three's exponent or the standard's.
pub fn carry(linear: Estimate) -> Estimate {
    Estimate(encode_interval(linear.0))
}

fn encode_interval(linear: Interval<DVec3>) -> Interval<DVec3> {
    let bound = |channel: f64, side: f64| {
        let by_three = encode(channel);
        let by_standard = encode_with(channel, STANDARD_EXPONENT);
        let outermost = side * (side * by_three).max(side * by_standard);
        // The power is 0.055 above the result, which is never more than 2.4 times the result.
        let error = 2.4 * outermost.abs() * (pow_error(channel, STANDARD_EXPONENT) + 4.0 * ROUNDING);
        outermost + side * error.max(ABSOLUTE_ALLOWANCE)
    };
    Interval {
        value: linear.value.map(encode),
        low: linear.low.map(|channel| bound(channel, -1.0)),
        high: linear.high.map(|channel| bound(channel, 1.0)),
    }
}

/// Encodes with other numbers than sRGB's above the toe.
pub(crate) fn with_power_segment(linear: Interval<DVec3>, [scale, exponent, offset]: [f64; 3]) -> Interval<DVec3> {
    let bound = |channel: f64, side: f64| {
        let (curve, offset) =
            if channel <= TOE_END { (12.92 * channel, 0.0) } else { (scale * libm::pow(channel, exponent), offset) };
        // As in sRGB itself, the exponent may be rounded to five places.
        let error = pow_error(channel, exponent) + 4.0 * ROUNDING + 1e-5 * libm::log(channel.max(TOE_END)).abs();
        curve - offset + side * (curve.abs() * error).max(ABSOLUTE_ALLOWANCE)
    };
    Interval {
        value: linear.value.map(|channel| bound(channel, 0.0)),
        low: linear.low.map(|low| bound(low, -1.0)),
        high: linear.high.map(|high| bound(high, 1.0)),
    }
}

/// The plain power of 1/2.2 that often stands in for sRGB.
fn encode_power(linear: Interval<DVec3>) -> Interval<DVec3> {
    let power = |channel: f64| Encoding::Power22.encode(channel);
    let bound = |channel: f64, side: f64| power(channel) * (1.0 + side * pow_error(channel, 1.0 / 2.2));
    Interval {
        value: linear.value.map(power),
        low: linear.low.map(|low| bound(low, -1.0)),
        high: linear.high.map(|high| bound(high, 1.0)),
    }
}

impl Encoding {
    /// Encodes one linear channel.
    pub fn encode(self, linear: f64) -> f64 {
        match self {
            Self::Srgb => encode(linear),
            Self::Power22 => libm::pow(linear.max(0.0), 1.0 / 2.2),
        }
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(self, encoded: f64) -> f64 {
        match self {
            Self::Srgb if encoded <= 12.92 * TOE_END => encoded / 12.92,
            Self::Srgb => libm::pow((encoded + 0.055) / 1.055, 1.0 / THREE_EXPONENT),
            Self::Power22 => libm::pow(encoded.max(0.0), 2.2),
        }
    }

    pub(crate) fn carry(self, linear: Interval<DVec3>) -> Interval<DVec3> {
        match self {
            Self::Srgb => encode_interval(linear),
            Self::Power22 => encode_power(linear),
        }
    }
}
