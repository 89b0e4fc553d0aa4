//! The two forms in which public signatures give an [`Interval`]. They only wrap it: nothing is computed in them.

use std::ops::{Add, Mul};

use glam::{DVec3, DVec4};

use crate::number::Interval;

/// An exact RGB value, and the interval in which a correct renderer's value lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate(pub(crate) Interval<DVec3>);

impl Estimate {
    /// `value`, somewhere from `low` to `high`.
    pub fn new(value: [f64; 3], low: [f64; 3], high: [f64; 3]) -> Self {
        Interval::new(value, low, high).into()
    }

    /// The exact value.
    #[inline]
    pub fn value(&self) -> [f64; 3] {
        self.0.value.into()
    }

    /// The least acceptable value of each channel.
    #[inline]
    pub fn low(&self) -> [f64; 3] {
        self.0.low.into()
    }

    /// The greatest acceptable value of each channel.
    #[inline]
    pub fn high(&self) -> [f64; 3] {
        self.0.high.into()
    }
}

impl From<Interval<[f64; 3]>> for Estimate {
    fn from(color: Interval<[f64; 3]>) -> Self {
        Self(color.map(DVec3::from))
    }
}

impl From<Estimate> for Interval<[f64; 3]> {
    fn from(Estimate(color): Estimate) -> Self {
        color.map(DVec3::into)
    }
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// Scales by a colour with no negative channel.
impl Mul<DVec3> for Estimate {
    type Output = Self;

    fn mul(self, scale: DVec3) -> Self {
        Self(self.0.times(Interval::exact(scale)))
    }
}

/// An exact RGBA value, and the least and greatest that a correct renderer may give for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is as in an interval")]
pub struct Bounds {
    pub value: [f64; 4],
    pub low: [f64; 4],
    pub high: [f64; 4],
}

impl Bounds {
    pub(crate) fn of(color: Interval<DVec4>) -> Self {
        let Interval { value, low, high } = color.map(DVec4::into);
        Self { value, low, high }
    }
}

impl From<Bounds> for Interval<[f64; 4]> {
    fn from(Bounds { value, low, high }: Bounds) -> Self {
        Self { value, low, high }
    }
}
