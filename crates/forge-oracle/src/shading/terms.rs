//! The terms that a scene is shaded with: a convention's, of which any may be replaced by another function.

use std::panic::{RefUnwindSafe, UnwindSafe};

use glam::DVec3;

use super::attenuation::{Attenuation, Fading};
use super::brdf::{Angles, Lobe};
use super::fog::Path;
use super::layered::Layering;
use crate::convention::Convention;
use crate::geometry::View;
use crate::number::{Color, Interval, PerPoint, Rgb, Triple};
use crate::scene::{Fog, Medium};
use crate::surface::LobeInputs;

/// From the distance to a light, and how it fades.
pub(crate) type AttenuationTerm =
    Box<dyn Fn(Interval, Fading) -> Attenuation<f64> + Send + Sync + RefUnwindSafe + UnwindSafe>;
pub(crate) type LobeTerm =
    Box<dyn Fn(&LobeInputs<Interval>, &Angles<Interval>) -> Rgb<Interval> + Send + Sync + RefUnwindSafe + UnwindSafe>;
/// For each light, whether it is drawn at a point in view space.
pub(crate) type LightListTerm = Box<dyn Fn(DVec3) -> Vec<bool> + Send + Sync + RefUnwindSafe + UnwindSafe>;
/// From a ray, and the metres by which its end may be misplaced.
pub(crate) type FogOpacityTerm = Box<dyn Fn(&Path, f64) -> Interval + Send + Sync + RefUnwindSafe + UnwindSafe>;
/// From what is drawn, its radiance, and the fog's colour and opacity.
pub(crate) type FogBlendTerm =
    Box<dyn Fn(Medium, Interval<DVec3>, DVec3, Interval) -> Interval<DVec3> + Send + Sync + RefUnwindSafe + UnwindSafe>;

/// A replacement is called for one point at a time, so it needs no vector code.
pub(crate) struct Terms {
    pub convention: Convention,
    /// Texels by which a lookup in a table may be off.
    pub subtexel_step: f64,
    pub attenuation: Option<AttenuationTerm>,
    pub lobes: Vec<(Lobe, LobeTerm)>,
    pub lobe_gains: Vec<(Lobe, f64)>,
    pub layering: Layering,
    pub light_list: Option<LightListTerm>,
    /// The ray to a point in view space.
    pub fog_path: fn(DVec3, &View) -> Path,
    pub fog_opacity: Option<FogOpacityTerm>,
    pub fog_blend: Option<FogBlendTerm>,
}

impl Terms {
    /// With nothing replaced.
    pub fn new(convention: Convention, fog: Option<Fog>, subtexel_step: f64) -> Self {
        Self {
            convention,
            subtexel_step,
            attenuation: None,
            lobes: Vec::new(),
            lobe_gains: Vec::new(),
            layering: Layering::CORRECT,
            light_list: None,
            fog_path: Path::finder(fog.unwrap_or_default().kind, convention.fog_distance),
            fog_opacity: None,
            fog_blend: None,
        }
    }

    #[inline(always)]
    pub fn attenuation<P: PerPoint>(&self, distance: Interval<P>, fading: Fading) -> Attenuation<P> {
        let Some(replacement) = &self.attenuation else { return Attenuation::at(distance, fading, &self.convention) };
        let mut all = Attenuation { falloff: distance, window: distance };
        for point in 0..P::COUNT {
            let one = replacement(distance.get(point), fading);
            all.falloff.set(point, one.falloff);
            all.window.set(point, one.window);
        }
        all
    }

    /// Calls `visit` with each of `lobes` and its reflectance, in order.
    #[inline(always)]
    pub fn for_each_lobe<P: PerPoint>(
        &self,
        lobes: &[Lobe],
        inputs: &LobeInputs<Interval<P>>,
        angles: &Angles<Interval<P>>,
        mut visit: impl FnMut(Lobe, Rgb<Interval<P>>),
    ) {
        let mut previous = Rgb::constant(Color::ZERO, inputs.roughness);
        for &lobe in lobes {
            previous = match self.lobes.iter().find(|(replaced, _)| *replaced == lobe) {
                None => lobe.reflectance(inputs, angles, previous, &self.convention, self.subtexel_step),
                Some((_, replacement)) => Self::point_by_point(replacement, inputs, angles),
            };
            match self.lobe_gains.iter().find(|(scaled, _)| *scaled == lobe) {
                None => visit(lobe, previous),
                Some(&(_, gain)) => visit(lobe, previous.times(Rgb::constant(Color::splat(gain), inputs.roughness))),
            }
        }
    }

    #[inline(always)]
    fn point_by_point<P: PerPoint>(
        replacement: &LobeTerm,
        inputs: &LobeInputs<Interval<P>>,
        angles: &Angles<Interval<P>>,
    ) -> Rgb<Interval<P>> {
        let mut all = Rgb::constant(Color::ZERO, inputs.roughness);
        for point in 0..P::COUNT {
            let angles = Angles {
                n_dot_l: angles.n_dot_l.get(point),
                n_dot_v: angles.n_dot_v.get(point),
                n_dot_h: angles.n_dot_h.get(point),
                light_size: angles.light_size.get(point),
                v_dot_h: angles.v_dot_h.get(point),
                sin_squared_h: angles.sin_squared_h.get(point),
                are_wide: angles.are_wide,
            };
            let Triple([red, green, blue]) = inputs.color;
            let inputs = LobeInputs {
                color: Triple([red.get(point), green.get(point), blue.get(point)]),
                metalness: inputs.metalness.get(point),
                roughness: inputs.roughness.get(point),
            };
            let one = replacement(&inputs, &angles);
            for channel in 0..3 {
                all.0[channel].set(point, one.0[channel]);
            }
        }
        all
    }
}
