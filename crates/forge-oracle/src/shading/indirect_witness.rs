//! Parts of what ambient light and the environment may add to a pixel, from a few directions and with no integral.

use glam::DVec3;

use super::energy::{Arriving, open_to_reflection};
use super::environment::Reflection;
use super::{Shader, Surface, dfg};
use crate::convention::AlbedoSource;
use crate::geometry::NormalCone;
use crate::number::{Color, Interval, Real};
use crate::surface::{ShadingModel, SurfaceInputs};

impl Shader {
    /// `lean` is the share of the way from the mirror direction to the normal at which the environment is read.
    fn arriving_at(&self, normal: DVec3, toward_eye: DVec3, roughness: f64, lean: f64) -> Interval<Arriving> {
        let normals = NormalCone { axis: normal, angle: 0.0 };
        let reflection =
            Reflection { normals, toward_eye, eye_error: 0.0, roughness: Interval::exact(roughness), f0: Color::ZERO };
        let of_environment = self.indirect.environment.as_ref().map(|environment| {
            let reflected = (-toward_eye).reflect(normal).lerp(normal, lean).normalize_or(normal);
            [environment.diffuse_at(normal, &self.terms.convention), environment.specular_at(reflected, roughness)]
        });
        self.with_ambient(of_environment, &reflection, 0.0)
    }

    /// A part of [`Self::surrounding`]: the darkest inputs under the least light, and the brightest under the most.
    pub fn surrounding_at(
        &self,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        (normal, toward_eye): (DVec3, DVec3),
        roughness: f64,
    ) -> Interval<Color> {
        let light = self.arriving_at(normal, toward_eye, roughness, roughness.square().square());
        if surface.model == ShadingModel::Lambert {
            return on_lambert(inputs, light);
        }
        let (form, facing) = (self.occlusion(surface), normal.dot(toward_eye));
        let n_dot_v = self.n_dot_v(Interval::exact(facing));
        let albedo = match self.terms.convention.albedo {
            AlbedoSource::ThreeTable => dfg::filtered(roughness, n_dot_v.value),
            _ => super::albedo::split(roughness, n_dot_v.value),
        };
        let open = open_to_reflection(inputs.value.occlusion, facing, roughness, form);
        let at = |end: &SurfaceInputs, light| self.leaving_exactly(end, albedo, light, [open], form)[0];
        Interval::between(at(&inputs.low, light.low), at(&inputs.high, light.high))
    }

    /// A larger part, over each of `normals`, the ends of `roughness`, and the least and the most that engines lean.
    pub fn surrounding_among(
        &self,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        (normals, toward_eye): (&[DVec3], DVec3),
        roughness: Interval,
    ) -> Interval<Color> {
        let mut light = self.arriving_at(normals[0], toward_eye, roughness.value, 0.0);
        let mut facing = Interval::exact(normals[0].dot(toward_eye));
        for &normal in normals {
            for (roughness, lean) in [(roughness.low, 0.0), (roughness.high, roughness.high.square())] {
                let other = self.arriving_at(normal, toward_eye, roughness, lean);
                light.low = light.low.zip(other.low, Color::min);
                light.high = light.high.zip(other.high, Color::max);
            }
            facing.include(&Interval::exact(normal.dot(toward_eye)));
        }
        match surface.model {
            ShadingModel::Lambert => on_lambert(inputs, light),
            _ => self.leaving_under(surface, inputs, light, facing, roughness),
        }
    }
}

fn on_lambert(inputs: &Interval<SurfaceInputs>, light: Interval<Arriving>) -> Interval<Color> {
    light.zip(*inputs, |light, inputs| (light.ambient + light.diffuse) * inputs.color)
}
