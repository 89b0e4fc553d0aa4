//! `f64` as a number, and colours as three or four numbers side by side.

use glam::{DVec3, DVec4};

use super::{Exact, PerPoint, Real};

impl Real for f64 {
    type Exact = Self;

    #[inline(always)]
    fn value(self) -> Self {
        self
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn exactly(value: Self) -> Self {
        value
    }

    #[inline(always)]
    fn scaled(self, factor: Self) -> Self {
        self * factor
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        function(self)
    }

    #[inline(always)]
    fn piecewise(self, knot: f64, below: impl Fn() -> Self, above: impl Fn() -> Self) -> Self {
        if self <= knot { below() } else { above() }
    }
}

impl Exact for f64 {
    #[inline(always)]
    fn select_at_most(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self <= limit { then } else { otherwise }
    }

    #[inline(always)]
    fn any_below(self, limit: Self) -> bool {
        self < limit
    }
}

impl PerPoint for f64 {
    const COUNT: usize = 1;

    #[inline(always)]
    fn get(self, _: usize) -> f64 {
        self
    }

    #[inline(always)]
    fn set(&mut self, _: usize, value: f64) {
        *self = value;
    }

    #[inline(always)]
    fn least(self) -> f64 {
        self
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        self
    }

    #[inline(always)]
    fn floor(self) -> Self {
        f64::floor(self)
    }
}

macro_rules! by_channel {
    ($($Channels:ident),*) => {$(
        impl Real for $Channels {
            type Exact = Self;

            #[inline(always)]
            fn value(self) -> Self {
                self
            }

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self::splat(value)
            }

            #[inline(always)]
            fn exactly(value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn scaled(self, factor: Self) -> Self {
                self * factor
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                $Channels::min(self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                $Channels::max(self, other)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $Channels::abs(self)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                self.map(f64::sqrt)
            }

            #[inline(always)]
            fn rising(self, function: impl Fn(f64) -> f64) -> Self {
                self.map(function)
            }

            #[inline(always)]
            fn piecewise(self, knot: f64, below: impl Fn() -> Self, above: impl Fn() -> Self) -> Self {
                self.select_at_most(Self::splat(knot), below(), above())
            }
        }

        impl Exact for $Channels {
            #[inline(always)]
            fn select_at_most(self, limit: Self, then: Self, otherwise: Self) -> Self {
                Self::select(self.cmple(limit), then, otherwise)
            }

            #[inline(always)]
            fn any_below(self, limit: Self) -> bool {
                self.cmplt(limit).any()
            }
        }
    )*};
}
by_channel!(DVec3, DVec4);
