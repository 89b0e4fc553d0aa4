//! Passes most pixels of a correct frame on a few exact samples, and leaves the rest to their whole intervals.
//!
//! A witness is a part of what a pixel's first candidate accepts, found from that pixel's own box. It is offered only
//! where one connected surface can show, so a pixel that it holds is right, and leans on no doubt.

use std::array::from_fn;
use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::candidate::Candidate;
use crate::estimate::Estimate;
use crate::footprint::{Centres, Footprint, Shades};
use crate::geometry::{CORNERS, Patch, Scanline, Shade, Sight, Sole};
use crate::oracle::Oracle;
use crate::rounding::with_part_of_allowance;

/// Pixels of one facet whose centres are shaded together, and which share one search for casters.
const STRETCH: usize = 32;
/// For fewer, a shadow ray from each is quicker than that search.
const LEAST_SEARCHED: usize = 16;
/// Of the allowance for a shader's arithmetic. The whole interval has the same centre, summed in another order.
const CENTRE_ALLOWANCE: f64 = 0.9;
/// The same for a hull of samples, which may read a table between the knots at which the whole interval does.
const HULL_ALLOWANCE: f64 = 0.25;

/// Has a capture, and is told what each pixel of one row may be.
pub trait Viewer {
    /// False asks for the pixel's candidates at once. It is called once for each pixel, from the left.
    fn wants_witness(&mut self, x: u32) -> bool;

    /// Whether a witness of that pixel must have the exact value, and not only a range.
    fn needs_value(&self, x: u32) -> bool;

    /// True ends the work on that pixel.
    fn accepts(&mut self, x: u32, witness: &Candidate) -> bool;

    /// Is given all that a pixel may show, as by [`Oracle::scan`], unless it accepted a witness.
    fn judge(&mut self, x: u32, candidates: &[Candidate]);
}

/// What some neighbouring pixels of one facet share.
struct Stretch {
    /// None if a shadow's edge may cross it, or if they were not sought.
    shades: Option<Shades>,
    /// All of each centre's witness but its radiance. None if the centres were not shaded.
    candidate: Option<Candidate>,
}

impl Oracle {
    /// Shows row `y` to `viewer`.
    #[doc(hidden)]
    pub fn show(&self, y: u32, viewer: &mut dyn Viewer) {
        let width = self.geometry.view.width;
        if !self.has_witnesses() {
            return self.scan(y, 0..width, |x, candidates| viewer.judge(x, candidates));
        }
        let line = self.scanline(y, 0..width);
        let soles = Vec::from_iter(line.soles());
        let background = Some(self.backdrop(line.pixel(0.0))).filter(|backdrop| !backdrop.is_subject);
        let (mut cursor, mut candidates, mut centres) = (line.cursor(), Vec::new(), Centres::default());
        let mut columns = 0..0;
        for alike in soles.chunk_by(Sole::eq).flat_map(|alike| alike.chunks(STRETCH)) {
            columns = columns.end..columns.end + alike.len() as u32;
            let mut stretch = None;
            for x in columns.clone() {
                let sole = viewer.wants_witness(x).then_some(alike[0]);
                let is_accepted = match sole {
                    Some(Sole::Background) => background.as_ref().is_some_and(|own| viewer.accepts(x, own)),
                    Some(Sole::Facet(facet)) => {
                        let Stretch { shades, candidate } =
                            stretch.get_or_insert_with(|| self.stretch(facet, &line, columns.clone(), &mut centres));
                        let on_centre = candidate.as_mut().is_some_and(|candidate| {
                            let radiance = centres.radiance[(x - columns.start) as usize];
                            candidate.radiance = Estimate(with_part_of_allowance(radiance, CENTRE_ALLOWANCE));
                            viewer.accepts(x, candidate)
                        });
                        on_centre || self.offer_in_box(viewer, facet, line.pixel(x.into()), *shades)
                    }
                    Some(Sole::Unsure) | None => false,
                };
                if is_accepted {
                    continue;
                }
                let sight = cursor.sight(x);
                if !(sole == Some(Sole::Unsure) && self.offer_on_sheet(viewer, &sight)) {
                    self.collect(&sight, &mut candidates);
                    viewer.judge(x, &candidates);
                }
            }
        }
    }

    fn cast(&self, facet: u32, pixel: DVec2) -> Option<DVec3> {
        self.geometry.facets[facet as usize].cast(self.geometry.body_of(facet), &self.geometry.view, pixel)
    }

    /// No caster is in a pixel's beam if none is in the wider one of its stretch, and one that spans that spans both.
    fn stretch(&self, facet: u32, line: &Scanline, columns: Range<u32>, centres: &mut Centres) -> Stretch {
        let (geometry, model) = (&*self.geometry, &self.model);
        let has_shadows = model.shader.lights.iter().any(|light| light.shadow.is_some());
        let is_worthwhile =
            if has_shadows { columns.len() >= LEAST_SEARCHED } else { geometry.body_of(facet).paint.is_uniform };
        if !is_worthwhile {
            return Stretch { shades: None, candidate: None };
        }
        let pixel = |x: u32| line.pixel(x.into());
        let ends = [columns.start, columns.end - 1].map(|x| self.cast(facet, pixel(x)).unwrap_or(DVec3::NAN));
        let patch = Patch::at_point(facet, ends[0]);
        let mut footprint = Footprint::unlit(geometry, model, &patch, pixel(columns.start), std::iter::empty());
        let shades = Some(footprint.shades(geometry, model, ends[0].midpoint(ends[1]), &ends))
            .filter(|shades| shades.iter().all(|shade| matches!(shade, Shade::Lit | Shade::Dark)));
        let candidate = (shades.is_some() && footprint.is_plain() && model.late_fog.is_none()).then(|| {
            footprint.receive(geometry, model, shades);
            footprint.centres(columns.map(pixel), centres);
            self.surface(&footprint, centres.radiance[0])
        });
        Stretch { shades, candidate }
    }

    /// For a pixel whose box is all on `facet`.
    fn offer_in_box(&self, viewer: &mut dyn Viewer, facet: u32, pixel: DVec2, shades: Option<Shades>) -> bool {
        let Some(centre) = self.cast(facet, pixel) else { return false };
        let reach = self.geometry.body_of(facet).shift;
        let places = || CORNERS.map(|corner| self.cast(facet, pixel + corner * reach).unwrap_or(centre));
        self.offer(viewer, &Patch::at_point(facet, centre), pixel, &places, shades)
    }

    /// It offers nothing unless all that the pixel may show is joined to the face on its central ray.
    fn offer_on_sheet(&self, viewer: &mut dyn Viewer, sight: &Sight) -> bool {
        let is_alone = !sight.may_be_background
            && sight.blended.is_empty()
            && (sight.patches.len() == 1 || self.central_sheet(sight).len() == sight.patches.len());
        let Some(patch) = sight.hit.filter(|_| is_alone).map(|hit| &sight.patches[hit]) else { return false };
        let centre = patch.middle();
        let places = || {
            let mut corners = patch.polygon.points();
            from_fn(|_| corners.next().unwrap_or(centre))
        };
        self.offer(viewer, &Patch::at_point(patch.facet, centre), sight.pixel, &places, None)
    }

    /// Whether `viewer` accepts a witness at the pixel's centre, or failing that one among `places`.
    ///
    /// Those are corners of its patch, which the whole interval samples too.
    fn offer(
        &self,
        viewer: &mut dyn Viewer,
        point: &Patch,
        pixel: DVec2,
        places: &dyn Fn() -> [DVec3; 4],
        shades: Option<Shades>,
    ) -> bool {
        let mut footprint = Footprint::unlit(&self.geometry, &self.model, point, pixel, std::iter::empty());
        footprint.receive(&self.geometry, &self.model, shades);
        let x = pixel.x as u32;
        let at_point = footprint.witness_at_point(viewer.needs_value(x));
        let mut accepts =
            |radiance| viewer.accepts(x, &self.surface(&footprint, with_part_of_allowance(radiance, HULL_ALLOWANCE)));
        at_point.is_some_and(&mut accepts) || accepts(footprint.witness_among(places()))
    }
}
