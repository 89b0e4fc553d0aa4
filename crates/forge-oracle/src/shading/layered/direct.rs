//! The lobes of a layered material under one punctual light.

use std::f64::consts::FRAC_1_PI;

use super::{Stack, Tint, anisotropy, greatest, mix, sheen, tint};
use crate::convention::{
    AnisotropyVisibility, CoatLobe, DiffuseDimming, DiffuseWeight, Film, Multiscatter, SheenAlbedo,
};
use crate::number::{Color, Interval, Real, Triple};
use crate::shading::bounds::{Microfacet, scattering_across};
use crate::shading::brdf::{Angles, alpha, one_sided, shape};
use crate::shading::cone::Arrival;
use crate::shading::terms::Terms;

const NONE: Tint = Triple([Interval::exact(0.0); 3]);

/// Each lobe in 1/sr, after the layers above it have dimmed it.
pub(crate) struct LayeredLobes {
    pub diffuse: Color,
    pub specular: Color,
    pub multiscatter: Color,
    pub sheen: Color,
    /// It is lit at its own N·L.
    pub coat: Color,
    pub coat_n_dot_l: f64,
    /// What they add together.
    pub radiance: Interval<Color>,
}

impl Stack<'_> {
    pub(super) fn reflected(&self, arrival: &Arrival, terms: &Terms) -> LayeredLobes {
        let (layers, convention) = (&self.patch.layers, self.convention);
        let angles = arrival.angles(self.normals, self.eye, convention);
        let (share, mut lobes) = (arrival.share(angles.n_dot_l), [NONE; 4]);
        if share.high > 0.0 {
            let is_at_half = convention.coat_lobe == CoatLobe::Kelemen;
            let under_coat = self.under_coat(if is_at_half { angles.v_dot_h } else { self.coat_n_dot_v() });
            let left = self.under_sheen(self.sheen_albedo_for(&angles)).times(under_coat);
            let specular = self.fresnel_with_film(&angles) * self.density_seen(arrival, &angles);
            let sheen = match self.has_sheen() {
                true => tint(layers.sheen_color) * sheen::lobe(layers.sheen_roughness, &angles, convention),
                false => NONE,
            };
            lobes = [
                self.diffuse(&angles) * left,
                specular * left,
                self.multiscatter(specular, &angles, terms.subtexel_step) * left,
                sheen * (self.layering.through_coat[1])(under_coat),
            ];
        }
        let (mut coat, mut coat_n_dot_l) = (NONE, Interval::exact(0.0));
        if layers.coat.high > 0.0 {
            let angles = arrival.angles(self.coat_normals, self.eye, convention);
            (coat, coat_n_dot_l) = (self.coat(&angles, terms.subtexel_step), angles.n_dot_l);
        }
        let sum = lobes.into_iter().fold(NONE, |sum, lobe| sum + lobe) * share + coat * arrival.share(coat_n_dot_l);
        let [diffuse, specular, multiscatter, sheen] = lobes.map(|lobe| lobe.get(0).value);
        LayeredLobes {
            diffuse,
            specular,
            multiscatter,
            sheen,
            coat: coat.get(0).value,
            coat_n_dot_l: coat_n_dot_l.value,
            radiance: sum.get(0).map(|sum| sum * arrival.light.strength),
        }
    }

    fn sheen_albedo_for(&self, angles: &Angles<Interval>) -> Interval {
        let to_eye = self.sheen_albedo(angles.n_dot_v);
        match self.convention.sheen_albedo {
            SheenAlbedo::ThreeFit | SheenAlbedo::Integrated => to_eye.max(self.sheen_albedo(angles.n_dot_l)),
            SheenAlbedo::IntegratedAtView | SheenAlbedo::Constant => to_eye,
        }
    }

    fn diffuse(&self, angles: &Angles<Interval>) -> Tint {
        let dimming = self.convention.diffuse_dimming;
        let mut reflected = match self.convention.diffuse_weight {
            DiffuseWeight::None => NONE,
            DiffuseWeight::F0 => self.dielectric,
            DiffuseWeight::Fresnel => self.fresnel(self.dielectric, self.dimming_f90(0), angles.v_dot_h),
        };
        if dimming == DiffuseDimming::Greatest && self.convention.diffuse_weight != DiffuseWeight::None {
            reflected = self.film.map_or(reflected, |[film, _]| mix(reflected, film, self.film_share));
            reflected = Triple([greatest(reflected); 3]);
        }
        let shape = shape(self.convention.diffuse, self.patch.region.roughness, angles, self.convention);
        self.color * reflected.one_minus() * (self.metalness.one_minus() * shape * FRAC_1_PI)
    }

    /// The F90 by which the diffuse lobe is dimmed. `kind` chooses one of `Layering::f90`.
    pub(super) fn dimming_f90(&self, kind: usize) -> Interval {
        // three.js has only the one F90, of the dielectric and the metal mixed.
        let is_mixed = self.convention.diffuse_dimming == DiffuseDimming::PerChannel;
        (self.layering.f90[kind])(
            self.patch.layers.specular,
            if is_mixed { self.metalness } else { Interval::exact(0.0) },
        )
    }

    fn fresnel_with_film(&self, angles: &Angles<Interval>) -> Tint {
        let plain = self.fresnel(self.f0(), self.f90(self.layering.f90[0]), angles.v_dot_h);
        match (self.film, self.convention.film) {
            (None, _) => plain,
            (Some(_), Film::F0) => mix(plain, self.f0(), self.film_share),
            (Some([dielectric, metal]), _) => mix(plain, mix(dielectric, metal, self.metalness), self.film_share),
        }
    }

    /// The specular lobe's D · V.
    fn density_seen(&self, arrival: &Arrival, angles: &Angles<Interval>) -> Interval {
        let alpha = alpha(self.patch.region.roughness, angles, self.convention);
        let plain = || self.ggx(alpha, angles).times(self.smith(alpha, angles));
        let (Some(axes), Some(grain)) = (self.patch.axes, self.patch.layers.grain) else { return plain() };
        let alphas = [anisotropy::stretched(alpha, grain.strength), alpha];
        let half = axes.local(arrival.halfway(self.eye).0, angles.n_dot_h);
        let (light, eye) = (axes.local(arrival.toward, angles.n_dot_l), axes.local(self.eye, angles.n_dot_v));
        let density = one_sided(anisotropy::distribution(alphas, half), angles, self.convention);
        let seen = anisotropy::visibility(alphas, light, eye);
        let stretched = density.times(match self.convention.anisotropy_visibility {
            AnisotropyVisibility::Smith => seen,
            AnisotropyVisibility::Capped => seen.at_most(1.0),
        });
        if !grain.is_off {
            return stretched;
        }
        // The two differ only where an interpolated tangent is not square to the normal.
        let mut either = plain();
        either.include(&stretched);
        either
    }

    fn ggx(&self, alpha: Interval, angles: &Angles<Interval>) -> Interval {
        one_sided(Interval::ggx(alpha.square(), angles.sin_squared_h), angles, self.convention)
    }

    fn smith(&self, alpha: Interval, angles: &Angles<Interval>) -> Interval {
        Interval::smith_as_lit(alpha.square(), angles.n_dot_l, angles.n_dot_v, self.convention.visibility)
    }

    /// What Turquin's gain adds, as a share of one bounce.
    fn gain(&self, f0: Tint, roughness: Interval, angles: &Angles<Interval>, subtexel_step: f64) -> Tint {
        f0 * (Interval::albedo_across(roughness, angles.n_dot_v, self.convention.albedo, subtexel_step).recip() - 1.0)
    }

    fn multiscatter(&self, specular: Tint, angles: &Angles<Interval>, subtexel_step: f64) -> Tint {
        let roughness = self.patch.region.roughness;
        match self.convention.multiscatter {
            Multiscatter::None => NONE,
            Multiscatter::Gain => specular * self.gain(self.f0(), roughness, angles, subtexel_step),
            // It rises with F0 and with F90.
            form @ (Multiscatter::ThreeWebgpu | Multiscatter::ThreeWebgl) => {
                let ends = self.f0().get(0).zip(self.f90(self.layering.f90[0]), |f0, f90| (f0, f90));
                let at = |end| scattering_across(end, roughness, [angles.n_dot_v, angles.n_dot_l], form, subtexel_step);
                let mut range = at(ends.value);
                if ends.low != ends.high {
                    range.include(&at(ends.low));
                    range.include(&at(ends.high));
                }
                tint(range)
            }
        }
    }

    /// `angles` are about the coat's normal.
    fn coat(&self, angles: &Angles<Interval>, subtexel_step: f64) -> Tint {
        let roughness = self.patch.coat_roughness;
        let alpha = alpha(roughness, angles, self.convention);
        let fresnel = |cosine| self.fresnel(self.coat_f0(self.layering.coat_f0[0]), Interval::exact(1.0), cosine);
        let seen = match self.convention.coat_lobe {
            CoatLobe::Smith => fresnel(angles.v_dot_h) * self.smith(alpha, angles),
            CoatLobe::ViewFresnel => fresnel(angles.n_dot_v.at_most(1.0)) * self.smith(alpha, angles),
            // Kelemen and Szirmay-Kalos 2001.
            CoatLobe::Kelemen => {
                let gain = self.gain(self.coat_f0(self.layering.coat_f0[1]), roughness, angles, subtexel_step);
                fresnel(angles.v_dot_h) * (gain + Interval::exact(1.0))
                    / (angles.v_dot_h.square() * 4.0).at_least(1e-12)
            }
        };
        seen * self.ggx(alpha, angles).times(self.patch.layers.coat)
    }
}
