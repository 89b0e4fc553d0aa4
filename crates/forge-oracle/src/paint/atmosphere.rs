//! A. J. Preetham, P. Shirley and B. Smits, "A Practical Analytic Model for Daylight" (1999), with a glow and a night.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec3, DVec4, dvec3};

use crate::number::{Interval, Real};
use crate::rounding::ROUNDING;
use crate::scene::{Atmosphere, Light};

/// The slope and intercept, in turbidity, of Perez's A to E; for Y, x and y.
const DISTRIBUTIONS: [[(f64, f64); 5]; 3] = [
    [(0.1787, -1.4630), (-0.3554, 0.4275), (-0.0227, 5.3251), (0.1206, -2.5771), (-0.0670, 0.3703)],
    [(-0.0193, -0.2592), (-0.0665, 0.0008), (-0.0004, 0.2125), (-0.0641, -0.8989), (-0.0033, 0.0452)],
    [(-0.0167, -0.2608), (-0.0950, 0.0092), (-0.0079, 0.2102), (-0.0441, -1.6537), (-0.0109, 0.0529)],
];
/// The zenith's x and y: for turbidity squared, turbidity and 1, a cubic in the sun's zenith angle from its highest power.
const ZENITH_CHROMATICITY: [[[f64; 4]; 3]; 2] = [
    [[0.00165, -0.00374, 0.00208, 0.0], [-0.02902, 0.06377, -0.03202, 0.00394], [0.11693, -0.21196, 0.06052, 0.25885]],
    [[0.00275, -0.00610, 0.00316, 0.0], [-0.04214, 0.08970, -0.04153, 0.00515], [0.15346, -0.26756, 0.06669, 0.26688]],
];
/// IEC 61966-2-1.
const SRGB_FROM_XYZ: [DVec3; 3] =
    [dvec3(3.2406, -1.5372, -0.4986), dvec3(-0.9689, 1.8758, 0.0415), dvec3(0.0557, -0.2040, 1.0570)];
const NIGHT: [DVec3; 2] = [dvec3(0.008, 0.012, 0.024), dvec3(0.0015, 0.004, 0.016)];
const CEILING: f64 = 65504.0;
/// An allowance for the error of an input. The model cancels at low turbidity, so the effect is found by nudging that.
const INPUT_ALLOWANCE: f64 = 64.0 * ROUNDING;
/// An allowance for six exponentials, a tangent and two arc cosines, of the brightest channel since the change to sRGB cancels.
const DAYLIGHT_ALLOWANCE: f64 = 1024.0 * ROUNDING;

pub(crate) struct Daylight {
    air: Atmosphere,
    sun: DVec3,
    color: DVec3,
    illuminance: f64,
}

impl Daylight {
    pub fn of(light: Light) -> Option<Self> {
        let Light::Directional { color, intensity, direction, atmosphere, .. } = light else { return None };
        Some(Self {
            air: atmosphere?,
            sun: -DVec3::from(direction).normalize(),
            color: color.into(),
            illuminance: intensity,
        })
    }

    /// Without the disc.
    pub fn sky(&self, view: DVec3) -> Interval<DVec4> {
        let value = self.radiance(view, self.air.turbidity);
        let error = (self.radiance(view, self.air.turbidity * (1.0 + INPUT_ALLOWANCE)) - value).abs()
            + DAYLIGHT_ALLOWANCE * value.max_element();
        Interval {
            value: value.extend(1.0),
            low: (value - error).max(DVec3::ZERO).extend(1.0),
            high: (value + error).extend(1.0),
        }
    }

    /// Its range over the directions within `spread` of `view`.
    pub fn disc(&self, view: DVec3, spread: f64) -> Interval<DVec4> {
        let radius = self.air.sun_angular_radius;
        if self.sun.y <= 0.0 || radius < 1e-12 {
            return Interval::exact(Default::default());
        }
        // 1 − cos, in a form that does not cancel.
        let versine = |angle: f64| 2.0 * libm::sin(angle / 2.0).square();
        let share = |chord: f64| smoothstep(-versine(1.5 * radius), -versine(radius), -chord * chord / 2.0);
        let at =
            |chord: f64| (self.color * self.illuminance * share(chord.max(0.0)) / (TAU * versine(radius))).extend(0.0);
        let (chord, spread) = (view.distance(self.sun), spread + INPUT_ALLOWANCE);
        Interval { value: at(chord), low: at(chord + spread), high: at(chord - spread) }
    }

    fn radiance(&self, view: DVec3, turbidity: f64) -> DVec3 {
        let (height, cos_gamma) = (view.y.max(0.0), view.dot(self.sun).clamp(-1.0, 1.0));
        let (gamma, sun_zenith) = (libm::acos(cos_gamma), libm::acos(self.sun.y.clamp(-1.0, 1.0)).min(FRAC_PI_2));
        let [luminance, x, y] = DISTRIBUTIONS.map(|terms| {
            let [a, b, c, d, e] = terms.map(|(slope, intercept)| slope * turbidity + intercept);
            let perez = |cos_theta: f64, gamma: f64| {
                let indicatrix = 1.0 + c * libm::exp(d * gamma) + e * libm::cos(gamma).square();
                ((1.0 + a * libm::exp(b / cos_theta.max(0.01))) * indicatrix).max(1e-5)
            };
            perez(height, gamma) / perez(1.0, sun_zenith)
        });
        let slope = libm::tan((4.0 / 9.0 - turbidity / 120.0) * (PI - 2.0 * sun_zenith));
        let overhead = ((4.0453 * turbidity - 4.9710) * slope - 0.2155 * turbidity + 2.4192).max(0.0);
        let [zenith_x, zenith_y] =
            ZENITH_CHROMATICITY.map(|rows| horner(rows.map(|row| horner(row, sun_zenith)), turbidity));

        let (forward, Atmosphere { rayleigh, mie_coefficient, mie_directional_g, .. }) = (cos_gamma.max(0.0), self.air);
        let scatter = rayleigh + 40.0 * mie_coefficient * (0.25 + libm::pow(forward, 2.0 + 30.0 * mie_directional_g));
        let (luminance, x, y) = (overhead * luminance * self.illuminance * 0.01 * scatter, zenith_x * x, zenith_y * y);
        let xyz = dvec3(x, y, 1.0 - x - y) / y.max(1e-4) * luminance;
        let day = DVec3::from(SRGB_FROM_XYZ.map(|row| row.dot(xyz).clamp(0.0, CEILING)))
            * DVec3::ONE.lerp(self.color, 0.08 + 0.32 * forward.square().square());
        NIGHT[0]
            .lerp(NIGHT[1], libm::pow(height, 0.35))
            .lerp(day, smoothstep(-0.12, 0.02, self.sun.y))
            .min(DVec3::splat(CEILING))
    }
}

fn horner<const TERMS: usize>(highest_first: [f64; TERMS], at: f64) -> f64 {
    highest_first.into_iter().fold(0.0, |sum, term| sum * at + term)
}

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let along = ((value - from) / (to - from)).saturate();
    along * along * (3.0 - 2.0 * along)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn daylight(sun: DVec3) -> Daylight {
        let air = Atmosphere { mie_coefficient: 0.0, sun_angular_radius: 0.01, ..Atmosphere::default() };
        Daylight { air, sun, color: DVec3::ONE, illuminance: 100.0 }
    }

    #[test]
    fn the_zenith_has_the_papers_luminance() {
        // At turbidity 2 and 60°, χ is 0.42778 × 60° = 25.667°, and 3.1196 tan χ + 1.9882 is 3.4873 kcd/m².
        let overhead = daylight(dvec3(0.75_f64.sqrt(), 0.5, 0.0)).sky(DVec3::Y).value.truncate();
        assert_relative_eq!(overhead.dot(dvec3(0.2126, 0.7152, 0.0722)), 3.4873, max_relative = 2e-4);
        assert!(overhead.z > overhead.y && overhead.y > overhead.x);
    }

    #[test]
    fn the_core_of_the_disc_gives_the_suns_illuminance_and_sets_with_it() {
        let solid_angle = PI * 0.01 * 0.01;
        assert_relative_eq!(daylight(DVec3::Y).disc(DVec3::Y, 0.0).value.x * solid_angle, 100.0, max_relative = 1e-4);
        assert_eq!(daylight(DVec3::Y).disc(dvec3(0.016, 1.0, 0.0).normalize(), 0.0).high.x, 0.0);
        assert_eq!(daylight(DVec3::X).disc(DVec3::X, 0.0).high.x, 0.0);
    }
}
