//! A layered material under ambient light and the environment.

use arrayvec::ArrayVec;
use glam::BVec3;

use super::{Layered, Stack, Tint, film, greatest, mix, tint};
use crate::convention::{CoatLobe, DiffuseDimming, Film, Occlusion};
use crate::geometry::NormalCone;
use crate::number::{Color, Interval, Real, Triple};
use crate::shading::cone::cosine;
use crate::shading::energy::{self, Arriving, Leaving, Reflectivity, open_to_reflection};
use crate::shading::environment::Reflection;
use crate::shading::errors::DIRECTION_ERROR;
use crate::shading::microfacet::DirectionalAlbedo;
use crate::shading::{Shader, Surface};
use crate::surface::SurfaceInputs;

const UNBOUNDED: Color = Color::splat(f32::MAX as f64);

impl Stack<'_> {
    fn reflection(&self, normals: NormalCone, roughness: Interval) -> Reflection {
        let (toward_eye, eye_error) = (self.eye.direction, self.eye.error + 2.0 * DIRECTION_ERROR);
        Reflection { normals, toward_eye, eye_error, roughness, f0: self.f0().get(0).value }
    }

    fn facing(&self, normals: NormalCone) -> Interval {
        cosine(normals, self.eye.direction, self.eye.error + 2.0 * DIRECTION_ERROR)
    }

    /// Radians by which an engine may bend the normal, to stretch a reflection. glTF's goes part of the way to this.
    fn bend(&self) -> f64 {
        let (Some(axes), Some(grain)) = (self.patch.axes, self.patch.layers.grain) else { return 0.0 };
        let across = axes.both[1];
        let bent = across.cross(self.eye.direction).cross(across).normalize_or(self.normals.axis);
        let kept = (1.0 - grain.strength.high * (1.0 - self.patch.region.roughness.low)).square().square();
        libm::acos(bent.lerp(self.normals.axis, kept).normalize_or(bent).dot(self.normals.axis).clamp(-1.0, 1.0))
    }

    fn reflectivity(&self) -> Interval<Reflectivity> {
        let as_f0 = |film: Tint| Triple(film.0.map(|channel| film::as_f0(channel, self.n_dot_v())));
        let bare = [self.dielectric, self.color];
        let [dielectric, metal] = [0, 1].map(|side| match (self.film, self.convention.film) {
            (None, _) => bare[side],
            (Some(film), Film::Fresnel | Film::MixedFresnel) => mix(bare[side], as_f0(film[side]), self.film_share),
            (Some(film), Film::FresnelAsF0) => mix(bare[side], film[side], self.film_share),
            (Some(_), Film::F0) => self.f0(),
        });
        let mut dimming = if self.convention.film == Film::F0 { self.dielectric } else { dielectric };
        if self.convention.diffuse_dimming == DiffuseDimming::Greatest {
            dimming = Triple([greatest(dimming); 3]);
        }
        let dimming = dimming.get(0).zip(self.dimming_f90(1), |f0, f90| (f0, f90));
        let ends = dielectric.get(0).zip(metal.get(0), |dielectric, metal| (dielectric, metal));
        ends.zip(
            self.f90(self.layering.f90[1]).zip(dimming, |f90, dimming| (f90, dimming)),
            |(dielectric, metal), (f90, dimming)| Reflectivity { dielectric, metal, f90, dimming },
        )
    }

    /// The diffuse lobe falls as reflectivity rises, and the specular one rises, so each has its own hull.
    fn base(&self, shader: &Shader, light: Interval<Arriving>, occlusion: Occlusion) -> Interval<Color> {
        let (inputs, roughness, facing) = (self.patch.inputs, self.patch.region.roughness, self.facing(self.normals));
        let (reflectivity, f0) = (self.reflectivity(), self.bare_f0().get(0));
        let ends = [(inputs.low, light.low, facing.low, f0.low), (inputs.high, light.high, facing.high, f0.high)];
        let Interval { low, high, .. } = reflectivity;
        // A side that has no share in the mix cannot show its pole.
        let sides = [
            (self.metalness.low < 1.0, [low.dielectric, high.dielectric]),
            (self.metalness.high > 0.0, [low.metal, high.metal]),
        ];
        let f0_ends = ArrayVec::<Color, 4>::from_iter(sides.into_iter().filter(|side| side.0).flat_map(|side| side.1));
        let open_at = |(inputs, _, facing, _): (SurfaceInputs, _, f64, _), roughness| {
            open_to_reflection(inputs.occlusion, facing, roughness, occlusion)
        };
        let exact_end = (inputs.value, light.value, facing.value, f0.value);
        let exact_open = open_at(exact_end, roughness.value);
        let opens = ends.map(|end| [roughness.low, roughness.high].map(|roughness| open_at(end, roughness)));
        let under = |albedo: DirectionalAlbedo<f64>| {
            let lobes = |(inputs, light, _, f0): (SurfaceInputs, _, _, _), reflectivity, open| {
                let leaving = energy::leaving(&inputs, reflectivity, albedo, light, self.convention);
                let Leaving { diffuse, specular } = leaving.occluded(&inputs, f0, open, occlusion);
                [diffuse, specular].map(Interval::exact)
            };
            let mut range = lobes(exact_end, reflectivity.value, exact_open);
            for corner in 0..16 {
                let pick = |bit: usize| corner >> bit & 1;
                let mut end = ends[pick(0)];
                end.0.metalness = ends[pick(1)].0.metalness;
                let other = lobes(end, [reflectivity.low, reflectivity.high][pick(2)], opens[pick(0)][pick(3)]);
                (0..2).for_each(|lobe| range[lobe].include(&other[lobe]));
            }
            let Interval { value, low, high } = range[0] + range[1];
            // Across the pole of that series, the ends of a range of F0 bound nothing.
            let has_pole = f0_ends.iter().fold(BVec3::FALSE, |any, &f0| any | energy::diverges(f0, albedo));
            Interval::new(value, Color::select(has_pole, -UNBOUNDED, low), Color::select(has_pole, UNBOUNDED, high))
        };
        let (exact, extremes) = shader.albedos(roughness, shader.n_dot_v(facing));
        let mut range = under(exact);
        extremes.into_iter().for_each(|albedo| range.include(&under(albedo)));
        range
    }

    /// `turning` is the most by which the mirror direction changes from one pixel to the next.
    fn coat_reflection(&self, shader: &Shader, turning: f64, occlusion: Occlusion) -> Tint {
        let (roughness, facing) = (self.patch.coat_roughness, self.facing(self.coat_normals));
        let f0 = self.coat_f0(self.layering.coat_f0[0]);
        let reflection = Reflection { f0: f0.get(0).value, ..self.reflection(self.coat_normals, roughness) };
        let light = shader.arriving(&reflection, turning).map(|light| light.specular);
        let under = |DirectionalAlbedo { scale, bias }: DirectionalAlbedo<f64>| match self.convention.coat_lobe {
            CoatLobe::Smith | CoatLobe::Kelemen => f0 * Interval::exact(scale) + Interval::exact(bias),
            CoatLobe::ViewFresnel => {
                self.fresnel(f0, Interval::exact(1.0), self.coat_n_dot_v()) * Interval::exact(scale + bias)
            }
        };
        let (exact, extremes) = shader.albedos(roughness, shader.n_dot_v(facing));
        let mut share = under(exact);
        extremes.into_iter().for_each(|albedo| share.include(&under(albedo)));
        // Only r188 follows the coat's roughness.
        let form = if occlusion == Occlusion::MultiBounce { occlusion } else { Occlusion::Plain };
        share * tint(light) * self.open_to(facing, roughness, form).times(self.patch.layers.coat)
    }

    fn open_to(&self, facing: Interval, roughness: Interval, form: Occlusion) -> Interval {
        let open = self.patch.inputs.map(|inputs| inputs.occlusion);
        let at = |roughness: f64| open.zip(facing, |open, facing| open_to_reflection(open, facing, roughness, form));
        let mut range = at(roughness.value);
        range.include(&at(roughness.low));
        range.include(&at(roughness.high));
        range
    }

    /// The light that sheen reflects: irradiance in three.js, and a blurred reflection in Babylon.js.
    fn light_on_sheen(&self, shader: &Shader, light: Interval<Arriving>, occlusion: Occlusion) -> Tint {
        let roughness = self.patch.layers.sheen_roughness;
        let mut arriving = light.map(|light| light.diffuse);
        if let Some(environment) = &shader.indirect.environment {
            arriving.include(&environment.specular(&self.reflection(self.normals, roughness), self.convention));
        }
        if self.convention.ambient_specular {
            arriving = arriving + light.map(|light| light.ambient);
        }
        let form = if occlusion == Occlusion::Squared { occlusion } else { Occlusion::Plain };
        tint(arriving) * self.open_to(self.facing(self.normals), roughness, form)
    }
}

impl Shader {
    /// What ambient light and the environment add, after occlusion. `turning` is as in `Spread`.
    pub fn surrounding_layers(&self, surface: &Surface, patch: &Layered, turning: f64) -> Interval<Color> {
        let (stack, occlusion) = (Stack::new(self, surface, patch), self.occlusion(surface));
        let mut light = self.arriving(&stack.reflection(stack.normals, patch.region.roughness), turning);
        if patch.axes.is_some() {
            let bent = NormalCone { angle: stack.normals.angle + stack.bend(), ..stack.normals };
            let stretched = self.arriving(&stack.reflection(bent, patch.region.roughness), turning);
            light = light.zip(stretched, |light, stretched| Arriving { specular: stretched.specular, ..light });
        }
        let (sheen_albedo, under_coat) = (stack.sheen_albedo(stack.n_dot_v()), stack.under_coat(stack.coat_n_dot_v()));
        let mut sum = tint(stack.base(self, light, occlusion)) * stack.under_sheen(sheen_albedo).times(under_coat);
        if stack.has_sheen() {
            let share = sheen_albedo.times((stack.layering.through_coat[1])(under_coat));
            sum = sum + tint(patch.layers.sheen_color) * stack.light_on_sheen(self, light, occlusion) * share;
        }
        if patch.layers.coat.high > 0.0 {
            sum = sum + stack.coat_reflection(self, turning, occlusion);
        }
        sum.get(0)
    }
}
