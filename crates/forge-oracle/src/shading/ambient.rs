//! Ambient and hemisphere lights.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2};

use glam::DVec3;

use super::cone::{cosine, subtended};
use super::environment::Reflection;
use super::errors::DIRECTION_ERROR;
use crate::geometry::NormalCone;
use crate::number::{Color, Interval, Real};

/// Irradiance, in view space.
#[derive(Default)]
pub(super) struct Ambient {
    pub uniform: Color,
    pub hemispheres: Vec<Hemisphere>,
}

pub(super) struct Hemisphere {
    pub up: DVec3,
    pub ground: Color,
    pub sky: Color,
}

impl Ambient {
    pub fn is_black(&self) -> bool {
        self.uniform == Color::ZERO && self.hemispheres.is_empty()
    }

    /// Over π, with each hemisphere's sky taking the share that `of_sky` gives it.
    fn mixed(&self, of_sky: impl Fn(DVec3) -> Interval) -> Interval<Color> {
        let one = |&Hemisphere { up, ground, sky }: &Hemisphere| {
            let ends = of_sky(up).map(|share| ground.lerp(sky, share));
            Interval::new(ends.value, ends.low.min(ends.high), ends.low.max(ends.high))
        };
        self.hemispheres.iter().map(one).fold(Interval::exact(self.uniform), |sum, one| sum + one) * FRAC_1_PI
    }

    /// The radiance of a white Lambert surface.
    pub fn diffuse(&self, normals: NormalCone) -> Interval<Color> {
        self.mixed(|up| cosine(normals, up, DIRECTION_ERROR) * 0.5 + 0.5)
    }

    /// What a specular lobe sees of it. `turning` is the most by which the mirror direction changes in one pixel.
    pub fn specular(&self, reflection: &Reflection, turning: f64) -> Interval<Color> {
        let &Reflection { normals, toward_eye, eye_error, roughness, .. } = reflection;
        let mirror = (-toward_eye).reflect(normals.axis);
        self.mixed(|up| {
            let share = |roughness: f64, error: f64, blur: f64| {
                let leaning = mirror.lerp(normals.axis, roughness.square().square());
                let cone =
                    NormalCone { axis: leaning.normalize_or(mirror), angle: subtended(error / leaning.length()) };
                cosine(cone, up, 0.0).map(|height| share_of_sky(height, roughness.square(), blur))
            };
            let mut range = share(roughness.value, 0.0, 0.0);
            for roughness in [roughness.low, roughness.value, roughness.high] {
                for blur in [0.0, turning * FRAC_1_SQRT_2] {
                    range.include(&share(roughness, 2.0 * normals.angle + eye_error, blur));
                }
            }
            range
        })
    }
}

/// three.js r188's share of a GGX lobe that is above the horizon, averaged over `blur` to either side of `height`.
fn share_of_sky(height: f64, alpha: f64, blur: f64) -> f64 {
    let spread = (2.0 * alpha / (1.0 + alpha)).square() * height.square().one_minus();
    let [above, below] = [height + blur, height - blur].map(|end| (end.square() + spread).sqrt());
    (0.5 + height / (above + below).max(2e-4)).saturate()
}
