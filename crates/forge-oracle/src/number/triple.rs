//! Directions and colours of any number type.

use std::ops::{Add, Div, Mul, Sub};

use glam::DVec3;

use super::{Exact, Interval, PerPoint, Real};

/// A direction, a position or a colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triple<T>(pub [T; 3]);

/// Linear red, green and blue.
pub(crate) type Rgb<T> = Triple<T>;

/// Linear red, green and blue that are exact, and the same for all the points that are shaded together.
pub(crate) type Color = DVec3;

macro_rules! by_axis {
    ($($Operator:ident $operate:ident),*) => {$(
        impl<T: Real> $Operator for Triple<T> {
            type Output = Self;

            #[inline(always)]
            fn $operate(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$operate(x), self.0[1].$operate(y), self.0[2].$operate(z)])
            }
        }

        impl<T: Real> $Operator<T> for Triple<T> {
            type Output = Self;

            #[inline(always)]
            fn $operate(self, other: T) -> Self {
                self.$operate(Self([other; 3]))
            }
        }
    )*};
}
by_axis!(Add add, Sub sub, Mul mul, Div div);

impl<T: Real> Triple<T> {
    /// `value`, in the type of `like`.
    #[inline(always)]
    pub fn constant(value: DVec3, like: T) -> Self {
        Self([like.constant(value.x), like.constant(value.y), like.constant(value.z)])
    }

    /// `color`, with no range round it.
    #[inline(always)]
    pub fn exactly(Triple([red, green, blue]): Rgb<T::Exact>) -> Self {
        Self([T::exactly(red), T::exactly(green), T::exactly(blue)])
    }

    /// `color · factor`.
    #[inline(always)]
    pub fn scaled(Triple([red, green, blue]): Rgb<T::Exact>, factor: T) -> Self {
        Self([factor.scaled(red), factor.scaled(green), factor.scaled(blue)])
    }

    #[inline(always)]
    pub fn sum(self) -> T {
        self.0[0] + self.0[1] + self.0[2]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        (self * other).sum()
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let Self([a, b, c]) = self;
        Self([b * z - y * c, c * x - z * a, a * y - x * b])
    }

    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn one_minus(self) -> Self {
        Self([self.0[0].one_minus(), self.0[1].one_minus(), self.0[2].one_minus()])
    }
}

impl From<DVec3> for Triple<f64> {
    #[inline(always)]
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array())
    }
}

impl From<Triple<f64>> for DVec3 {
    #[inline(always)]
    fn from(Triple(parts): Triple<f64>) -> Self {
        Self::from_array(parts)
    }
}

impl<T: Exact> Triple<Interval<T>> {
    #[inline(always)]
    pub fn around(Triple(value): Triple<T>, Triple(error): Triple<T>) -> Self {
        let around = Interval::around;
        Self([around(value[0], error[0]), around(value[1], error[1]), around(value[2], error[2])])
    }

    /// As [`Interval::include`].
    #[inline(always)]
    pub fn include(&mut self, other: &Self) {
        for channel in 0..3 {
            self.0[channel].include(&other.0[channel]);
        }
    }

    /// As [`Interval::times`].
    #[inline(always)]
    pub fn times(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0].times(x), self.0[1].times(y), self.0[2].times(z)])
    }
}

impl<T: PerPoint> Triple<Interval<T>> {
    #[inline(always)]
    pub fn get(&self, point: usize) -> Interval<DVec3> {
        let Self([x, y, z]) = self;
        let [x, y, z] = [x.get(point), y.get(point), z.get(point)];
        Interval::new(
            DVec3::new(x.value, y.value, z.value),
            DVec3::new(x.low, y.low, z.low),
            DVec3::new(x.high, y.high, z.high),
        )
    }
}
