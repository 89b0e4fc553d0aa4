//! One row of an image: exact pixel by pixel, and in smooth stretches where that would be slow.

use std::ops::Range;

use glam::DVec3;

use crate::footprint::Footprint;
use crate::geometry::{Body, Patch, Scanline};
use crate::oracle::with_arithmetic;
use crate::paint::Reflectance;
use crate::scene::AlphaMode;
use crate::shading::light::Source;
use crate::stretch::{self, Stretch};
use crate::{Candidate, Estimate, Oracle};

/// Fewer pixels are as quick to judge one by one.
const SHORTEST_RUN: u32 = 6;

/// One row of an [`Oracle`]'s image.
pub struct Row<'a> {
    oracle: &'a Oracle,
    line: Scanline<'a>,
}

impl Oracle {
    /// Row `y`, counted from the top.
    pub fn row(&self, y: u32) -> Row<'_> {
        Row { oracle: self, line: self.scanline(y, 0..self.stage.view.width) }
    }
}

impl Row<'_> {
    /// As [`Oracle::scan`].
    pub fn scan(&self, columns: Range<u32>, mut visit: impl FnMut(u32, &[Candidate])) {
        let mut candidates = Vec::new();
        self.line.scan(columns, |x, sight| {
            self.oracle.collect(sight, &mut candidates);
            visit(x, &candidates);
        });
    }

    /// The parts of the row that show one face, or the background, and are shaded smoothly; from the left.
    ///
    /// `slack` is the share of a value that its storage may lose anyway, which allows a coarser fit.
    /// An oracle with faults or an overlay has none, nor has a textured, masked or blended surface.
    pub fn stretches(&self, slack: f64) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        let is_plain = |body: &Body| body.paint.plain_coat().is_some() && body.paint.alpha.mode == AlphaMode::Opaque;
        for run in self
            .line
            .runs()
            .into_iter()
            .filter(|_| !self.oracle.shader.model.is_faulty && self.oracle.overlay.is_none())
        {
            if self.line.bodies_at(run.start).next().is_none() {
                stretches.extend(self.oracle.stage.sky.is_none().then(|| Stretch::flat(run, self.oracle.background())));
            } else if self.line.bodies_at(run.start).all(is_plain) {
                self.cover(run, slack, &mut stretches);
            }
        }
        stretches
    }

    /// Facets are convex and their depth is linear on screen, so one that is alone at both ends of a run is alone between.
    fn cover(&self, run: Range<u32>, slack: f64, stretches: &mut Vec<Stretch>) {
        if run.len() < SHORTEST_RUN as usize {
            return;
        }
        let inward = || [0, 1, 2, 4].into_iter().take_while(|inset| 2 * inset + SHORTEST_RUN <= run.end - run.start);
        let first = inward().find_map(|inset| self.alone_at(run.start + inset));
        let last = inward().find_map(|inset| self.alone_at(run.end - 1 - inset));
        match first.zip(last) {
            Some(((first, patch), (last, other))) if patch.facet == other.facet => {
                self.fit(&patch, first..last + 1, slack, stretches)
            }
            _ => {
                let middle = run.start.midpoint(run.end);
                self.cover(run.start..middle, slack, stretches);
                self.cover(middle..run.end, slack, stretches);
            }
        }
    }

    fn alone_at(&self, x: u32) -> Option<(u32, Patch)> {
        let mut alone = None;
        self.line.scan(x..x + 1, |_, sight| {
            if let ([patch], Some(_), false) = (sight.patches, sight.hit, sight.may_be_background) {
                alone = Some((x, patch.clone()));
            }
        });
        alone
    }

    fn fit(&self, patch: &Patch, columns: Range<u32>, slack: f64, stretches: &mut Vec<Stretch>) {
        let Oracle { stage, shader, .. } = self.oracle;
        let facet = &stage.facets[patch.facet as usize];
        let body = &stage.bodies[facet.body];
        let point = |x: f64| facet.cast(body, &stage.view, self.line.pixel(x)).unwrap_or(DVec3::NAN);
        let footprint = |x: f64| Footprint::new(stage, shader, patch, self.line.pixel(x));
        let ends = [columns.start, columns.end - 1].map(f64::from);

        // However narrow a light's pool, cone or highlight is, the fit sees it if its middle is a node.
        let (mut nodes, first) = (ends.to_vec(), footprint(ends[0]));
        let mut seek = |miss: &dyn Fn(DVec3) -> DVec3, reach: f64| {
            let miss = |x| miss(point(x)).length_squared();
            let least = least(ends, miss);
            let is_reached = miss(least) <= reach * reach;
            nodes.extend(is_reached.then_some(least));
            is_reached
        };
        for lamp in shader.lamps.iter().filter(|_| !matches!(body.paint.reflectance, Reflectance::Unlit { .. })) {
            if let Source::Local { position, range, cone } = &lamp.source {
                if !seek(&|point| point - *position, range.map_or(f64::INFINITY, |range| 1.01 * range)) {
                    continue;
                }
                cone.iter().for_each(|cone| _ = seek(&|point| lamp.toward(point) + cone.axis, f64::INFINITY));
            }
            if matches!(body.paint.reflectance, Reflectance::Standard { .. }) {
                seek(&|point| first.off_mirror(lamp, point), f64::INFINITY);
            }
        }
        nodes.sort_by(f64::total_cmp);
        nodes.dedup();

        let shade = |columns: [f64; 8]| {
            let (points, mut radiance) = (columns.map(|x| footprint(x).point(point(x))), [Estimate::ZERO; 8]);
            shader.shade(&first.surface, &points, &stage.view, &mut radiance);
            radiance.map(with_arithmetic)
        };
        let surface = self.oracle.surface(&first, with_arithmetic(first.shade(point(ends[0]))));
        stretch::fit(&nodes, &shade, slack, surface, stretches);
    }
}

/// Where a function with one dip is least, to a hundredth of a pixel.
fn least([mut from, mut to]: [f64; 2], height: impl Fn(f64) -> f64) -> f64 {
    let falls = |x: f64| height(x + 0.005) < height(x - 0.005);
    if !falls(from) {
        return from;
    }
    if falls(to) {
        return to;
    }
    while to - from > 0.01 {
        let middle = from.midpoint(to);
        *if falls(middle) { &mut from } else { &mut to } = middle;
    }
    from
}
