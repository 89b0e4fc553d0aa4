//! A standard material with layers. From the top they are the clear coat, the sheen, and the base.
//!
//! Radiance is not monotonic in their inputs, so each is an interval, and one bound covers a whole patch.

mod anisotropy;
mod direct;
mod film;
mod sheen;
mod surrounding;

use glam::DVec3;

use super::bounds::Microfacet;
use super::cone::Toward;
use super::microfacet::{DIELECTRIC_REFLECTANCE, f90};
use super::{Region, Shader, Surface};
use crate::convention::{Convention, Film};
use crate::geometry::NormalCone;
use crate::number::{Color, Interval, Real, Rgb, Triple};
use crate::surface::{LayerInputs, SurfaceInputs};
pub(crate) use anisotropy::Axes;
pub(crate) use direct::LayeredLobes;

/// A colour with a range in each channel.
type Tint = Rgb<Interval>;

/// The steps that join the layers, any of which may be replaced by another function.
#[derive(Clone, Copy)]
pub(crate) struct Layering {
    /// What is done to a dielectric's F0, before the specular factor.
    pub limit_f0: fn(Interval) -> Interval,
    /// F90 under a punctual light and under an environment, from the specular factor and metalness.
    pub f90: [fn(Interval, Interval) -> Interval; 2],
    /// The coat's F0 in its lobe and in its gain, from the base's.
    pub coat_f0: [fn(Interval) -> Interval; 2],
    /// The coat's normals, from its own and the base's. It is asked only of a coat with no map.
    pub coat_normals: fn(NormalCone, NormalCone) -> NormalCone,
    /// What is left of emission, and of sheen, from the share that the coat lets through.
    pub through_coat: [fn(Interval) -> Interval; 2],
    /// What is left of the base, from the share that sheen lets through.
    pub through_sheen: fn(Interval) -> Interval,
}

impl Layering {
    pub const CORRECT: Self = Self {
        limit_f0: |f0| f0.at_most(1.0),
        f90: [|specular, metalness| (specular.one_minus() * metalness.one_minus()).one_minus(); 2],
        coat_f0: [|_| Interval::exact(DIELECTRIC_REFLECTANCE); 2],
        coat_normals: |own, _| own,
        through_coat: [|share| share; 2],
        through_sheen: |share| share,
    };
}

/// A patch of such a material. Each cone's axis is the exact normal.
#[derive(Clone, Copy)]
pub(crate) struct Layered {
    pub region: Region,
    pub inputs: Interval<SurfaceInputs>,
    pub layers: LayerInputs,
    pub coat_normals: NormalCone,
    /// After its floor and the surface's curvature.
    pub coat_roughness: Interval,
    pub axes: Option<Axes>,
}

/// What the lobes of a patch share, whichever light they reflect.
struct Stack<'a> {
    patch: &'a Layered,
    convention: &'a Convention,
    layering: &'a Layering,
    eye: Toward,
    normals: NormalCone,
    coat_normals: NormalCone,
    color: Tint,
    metalness: Interval,
    /// The dielectric's F0.
    dielectric: Tint,
    /// What the film reflects at N·V, over the dielectric and over the metal.
    film: Option<[Tint; 2]>,
    film_share: Interval,
}

fn tint(color: Interval<Color>) -> Tint {
    Triple([0, 1, 2].map(|channel| color.map(|color| color[channel])))
}

fn greatest(Triple([red, green, blue]): Tint) -> Interval {
    red.max(green).max(blue)
}

/// It is linear in each argument, so it is extreme at their ends.
fn mix(Triple(from): Tint, Triple(to): Tint, share: Interval) -> Tint {
    Triple([0, 1, 2].map(|channel| {
        let at = |share: f64| from[channel] * (1.0 - share) + to[channel] * share;
        let mut range = at(share.value);
        range.include(&at(share.low));
        range.include(&at(share.high));
        range
    }))
}

impl<'a> Stack<'a> {
    fn new(shader: &'a Shader, surface: &Surface, patch: &'a Layered) -> Self {
        let (convention, layering, layers) = (&shader.terms.convention, &shader.terms.layering, &patch.layers);
        let widened = |cone: NormalCone| NormalCone { angle: cone.angle + surface.normal_error, ..cone };
        let plain = tint(layers.specular_color).0.map(|color| (layering.limit_f0)(color * layers.plain_f0));
        let mut stack = Self {
            patch,
            convention,
            layering,
            eye: shader.eye_from(surface, &patch.region),
            normals: widened(patch.region.normals),
            coat_normals: widened(patch.coat_normals),
            color: tint(patch.inputs.map(|inputs| inputs.color)),
            metalness: patch.inputs.map(|inputs| inputs.metalness),
            dielectric: Triple(plain) * layers.specular,
            film: None,
            film_share: layers.film,
        };
        if layers.film.high > 0.0 {
            stack.lay_film();
        }
        stack
    }

    fn lay_film(&mut self) {
        let LayerInputs { film_ior, film_thickness, .. } = self.patch.layers;
        let over = |base| film::reflectance(base, film_ior, film_thickness, self.n_dot_v(), self.convention.fresnel);
        self.film = Some(match self.convention.film {
            Film::Fresnel | Film::FresnelAsF0 => [over(self.dielectric), over(self.color)],
            Film::MixedFresnel | Film::F0 => [over(self.bare_f0()); 2],
        });
        if film_thickness.low < film::THINNEST {
            // Some engines leave out a film of no thickness.
            self.film_share.low = 0.0;
        }
    }

    fn n_dot_v(&self) -> Interval {
        self.eye.n_dot_v(self.normals, self.convention).at_most(1.0)
    }

    fn bare_f0(&self) -> Tint {
        mix(self.dielectric, self.color, self.metalness)
    }

    /// With the film's reflectance, if the convention puts it there.
    fn f0(&self) -> Tint {
        match self.film {
            Some([film, _]) if self.convention.film == Film::F0 => mix(self.bare_f0(), film, self.film_share),
            _ => self.bare_f0(),
        }
    }

    /// `step` is one of [`Layering::f90`].
    fn f90(&self, step: fn(Interval, Interval) -> Interval) -> Interval {
        let cavity =
            self.bare_f0().get(0).zip(self.metalness, |f0, metalness| f90(f0.into(), metalness, self.convention.f90));
        step(self.patch.layers.specular, self.metalness).min(cavity)
    }

    fn fresnel(&self, f0: Tint, f90: Interval, cosine: Interval) -> Tint {
        mix(f0, Triple([f90; 3]), Interval::grazing(cosine, self.convention.fresnel))
    }

    /// `step` is one of [`Layering::coat_f0`].
    fn coat_f0(&self, step: fn(Interval) -> Interval) -> Tint {
        Triple(self.f0().0.map(step))
    }

    /// The share of the light beneath the coat that leaves, where Fresnel's term is taken at `cosine`.
    fn under_coat(&self, cosine: Interval) -> Interval {
        let grazing = Interval::grazing(cosine, self.convention.fresnel);
        let reflected = grazing * (1.0 - DIELECTRIC_REFLECTANCE) + DIELECTRIC_REFLECTANCE;
        (self.patch.layers.coat * reflected).one_minus().saturate()
    }

    fn coat_n_dot_v(&self) -> Interval {
        self.eye.n_dot_v(self.coat_normals, self.convention).at_most(1.0)
    }

    fn has_sheen(&self) -> bool {
        self.patch.layers.sheen_color.high != DVec3::ZERO
    }

    fn sheen_albedo(&self, cosine: Interval) -> Interval {
        match self.has_sheen() {
            true => sheen::albedo(self.patch.layers.sheen_roughness, cosine, self.convention),
            false => Interval::exact(0.0),
        }
    }

    /// The share of the base's light that sheen of that albedo leaves.
    fn under_sheen(&self, albedo: Interval) -> Interval {
        let taken = greatest(tint(self.patch.layers.sheen_color)) * albedo;
        (self.layering.through_sheen)(taken.one_minus().at_least(0.0))
    }
}

impl Shader {
    /// What leaves a patch before fog. `surface` has its indirect light already.
    pub fn leaving_layers(&self, surface: &Surface, patch: &Layered) -> Interval<Color> {
        let stack = Stack::new(self, surface, patch);
        let left = (stack.layering.through_coat[0])(stack.under_coat(stack.coat_n_dot_v()));
        let emitted = patch.inputs.map(|inputs| inputs.emission).times(left.map(Color::splat));
        let lit = self.arrivals(surface, &patch.region).map(|arrival| stack.reflected(&arrival, &self.terms).radiance);
        let sum = lit.fold(surface.indirect + emitted, |sum, radiance| sum + radiance);
        // A film's F0 may be negative under an environment, and an engine may stop the result at 0.
        Interval { high: sum.high.max(Color::ZERO), ..sum }
    }

    /// What the light with that index in the scene adds. None if it is out of range.
    pub fn layered_lobes(&self, surface: &Surface, patch: &Layered, light: usize) -> Option<LayeredLobes> {
        let arrival = self.arrivals(surface, &patch.region).find(|arrival| arrival.light.index == light)?;
        Some(Stack::new(self, surface, patch).reflected(&arrival, &self.terms))
    }
}
