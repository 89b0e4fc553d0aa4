//! The first witness of each pixel of a run: its centre, at the darkest and the brightest that its textures give.

use glam::DVec3;

use super::run::{CENTRE_ALLOWANCE, HULL_ALLOWANCE, Run, Scratch, witness};
use crate::estimate::Estimate;
use crate::geometry::{Obstacles, Receiver};
use crate::number::{Interval, Real};
use crate::paint::Effort;
use crate::shading::{ExactPoint, SurfacePoint, roughness};
use crate::surface::ShadingModel;

/// It holds no pixel.
const NO_WITNESS: Estimate = Estimate(Interval::exact(DVec3::NAN));

impl Run<'_> {
    /// One for each of its columns.
    pub fn at_centres<'s>(&self, Scratch { points, lit, radiance }: &'s mut Scratch) -> &'s [Estimate] {
        points.clear();
        radiance.clear();
        let obstacles = self.obstacles();
        let is_plain = self.body.paint.is_uniform && !self.is_surrounded();
        let unsettled = match obstacles {
            None => {
                radiance.resize(self.columns.len(), NO_WITNESS);
                return radiance;
            }
            Some(obstacles) if is_plain && obstacles.is_empty() => {
                self.plain_centres(points, radiance);
                Vec::new()
            }
            Some(mut obstacles) => self.centres(&mut obstacles, points, radiance),
        };
        self.model.shader.lit_exactly(&self.surface, points, lit);

        let ends = if self.body.paint.is_uniform { 1 } else { 2 };
        let allowance = if is_plain { CENTRE_ALLOWANCE } else { HULL_ALLOWANCE };
        for ((Estimate(unlit), lit), points) in radiance.iter_mut().zip(lit.chunks(ends)).zip(points.chunks(ends)) {
            let leaving = *unlit + Interval::between(lit[0], lit[ends - 1]);
            *unlit = witness(self.fogged(leaving, points[0].point.position), allowance).0;
        }
        unsettled.into_iter().for_each(|at| radiance[at] = NO_WITNESS);
        radiance
    }

    /// For each light that has any. None if they cannot be found.
    fn obstacles(&self) -> Option<Vec<Obstacles<'_>>> {
        let mut all = Vec::new();
        for map in self.shadow_maps() {
            let ends = [self.columns.start, self.columns.end - 1].map(|x| self.cast(self.pixel(x)));
            let receiver = Receiver::new((self.facet, self.body), &self.normals, ends[0].midpoint(ends[1]), &ends);
            all.extend(Some(Obstacles::new(self.geometry, map, &receiver, ends)?).filter(|own| !own.is_empty()));
        }
        Some(all)
    }

    fn is_curved(&self) -> bool {
        self.surface.model == ShadingModel::Standard
            && self.normals.is_smooth()
            && self.model.shader.terms.convention.curvature_roughness
    }

    /// The unmapped normal, and the roughness that its change across `quad` adds.
    #[inline(always)]
    fn curving(&self, quad: [DVec3; 3]) -> (DVec3, f64) {
        let normal = |point: DVec3| self.normals.weighted(self.interpolant.weights(point));
        let own = normal(quad[0]);
        if !self.is_curved() {
            return (own, 0.0);
        }
        (own, roughness::added([own, normal(quad[1]), normal(quad[2])], self.view, &self.model.shader.terms.convention))
    }

    #[inline(always)]
    fn roughness(&self, own: f64, added: f64) -> f64 {
        match self.surface.model {
            ShadingModel::Standard => {
                (own.at_least(self.model.shader.terms.convention.roughness_floor) + added).at_most(1.0)
            }
            ShadingModel::Unlit | ShadingModel::Lambert => 1.0,
        }
    }

    /// As [`Self::centres`], where nothing differs from pixel to pixel but position and normal.
    fn plain_centres(&self, points: &mut Vec<ExactPoint>, unlit: &mut Vec<Estimate>) {
        let (inputs, is_curved) = (&self.surface.inputs, self.is_curved());
        points.extend(self.columns.clone().map(|x| {
            let quad = if is_curved { self.quad(self.pixel(x)) } else { [self.cast(self.pixel(x)); 3] };
            let (normal, added) = self.curving(quad);
            let roughness = Interval::exact(self.roughness(inputs.roughness, added));
            let point = SurfacePoint { position: quad[0], normal, roughness };
            ExactPoint { point, color: inputs.color, metalness: inputs.metalness, shadows: 0 }
        }));
        unlit.resize(points.len(), Estimate(Interval::exact(self.surface.model.given_off(inputs))));
    }

    /// Adds each pixel's points to be lit, and what leaves it whatever the punctual lights do.
    ///
    /// It returns the places in the run of those whose shadows the exact rays do not settle.
    fn centres(
        &self,
        obstacles: &mut [Obstacles],
        points: &mut Vec<ExactPoint>,
        unlit: &mut Vec<Estimate>,
    ) -> Vec<usize> {
        let mut unsettled = Vec::new();
        for x in self.columns.clone() {
            let quad @ [position, ..] = self.quad(self.pixel(x));
            let (inputs, (unmapped, added)) = (self.inputs(quad, Effort::Quick), self.curving(quad));
            let normal =
                self.frame.as_ref().map_or(unmapped, |frame| frame.normal(position, inputs.value.normal_texel));
            let mut leaving = inputs.map(|inputs| self.surface.model.given_off(&inputs));
            if self.is_surrounded() {
                let directions = (normal, self.view.toward_eye(position));
                let roughness = self.roughness(inputs.value.roughness, added);
                leaving = leaving + self.model.shader.surrounding_at(&self.surface, &inputs, directions, roughness);
            }
            let shadows = self.shadows(obstacles, position);
            unsettled.extend(shadows.is_none().then_some(unlit.len()));
            unlit.push(Estimate(leaving));

            let point = |color, metalness, roughness| ExactPoint {
                point: SurfacePoint { position, normal, roughness: Interval::exact(self.roughness(roughness, added)) },
                color,
                metalness,
                shadows: shadows.unwrap_or_default(),
            };
            // Away from its highlights, a smooth metal is the darker.
            let Interval { low, high, .. } = &inputs;
            points.push(point(low.color, high.metalness, low.roughness));
            if !self.body.paint.is_uniform {
                points.push(point(high.color, low.metalness, high.roughness));
            }
        }
        unsettled
    }

    /// As in [`ExactPoint`]. None if a ray settles nothing.
    #[inline(always)]
    fn shadows(&self, obstacles: &mut [Obstacles], position: DVec3) -> Option<u8> {
        obstacles.iter_mut().try_fold(0, |shadows, obstacles| {
            let receiver = Receiver::new((self.facet, self.body), &self.normals, position, &[position]);
            Some(shadows | u8::from(obstacles.block(&receiver)?) << obstacles.map.slot)
        })
    }
}
