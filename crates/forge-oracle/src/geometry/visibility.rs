//! Finds every surface that a correct rasteriser may show at a pixel.
//!
//! Snapping vertices moves the point that a pixel samples anywhere within a small box round its
//! centre. Each facet is clipped to that box exactly, so none is too small to be found.

use std::ops::Range;

use glam::{DVec2, DVec3, dvec2};

use super::facet::{DEPTH_ERROR, MAX_SHIFT};
use super::{Geometry, Polygon, Sheet, sheets};
use crate::number::Interval;
use crate::paint::Binding;
use crate::scene::AlphaMode;

pub(crate) const CORNERS: [DVec2; 4] = [dvec2(-1.0, -1.0), dvec2(1.0, -1.0), dvec2(1.0, 1.0), dvec2(-1.0, 1.0)];

/// The part of one facet inside a pixel's box.
#[derive(Clone)]
pub(crate) struct Patch {
    pub facet: u32,
    pub polygon: Polygon,
    /// Where the central ray meets the facet's plane, which may be off the facet.
    pub centre: Option<DVec3>,
    /// Other parts of the facet's plane that may be shaded instead, if the facet is clipped.
    pub strays: Vec<Polygon>,
    /// Least and greatest value that the depth buffer may be offered.
    pub depths: (f64, f64),
    /// Whether a mask may cut it out, and whether it does so at the centre.
    cut_out: (bool, bool),
    /// With several samples a pixel, the facet's plane round the pixel's centre, which is what is shaded for any of them.
    elsewhere: Option<Box<Patch>>,
    /// That plane is so nearly edge-on that what is extrapolated there has no bound.
    pub is_unbounded: bool,
}

/// What a pixel may show.
pub(crate) struct Sight<'a> {
    pub pixel: DVec2,
    pub patches: &'a [Patch],
    /// The patch that the exact central ray hits.
    pub hit: Option<usize>,
    pub may_be_background: bool,
    /// Those of blended surfaces, in the order of drawing.
    pub blended: &'a [Patch],
}

/// A facet cut down to the boxes of one row.
pub(super) struct Span {
    pub facet: u32,
    pub polygon: Polygon,
    pub columns: (f64, f64),
    /// None of its patches offers less to the depth buffer.
    nearest: f64,
}

/// One row of pixels, and the facets that cross it.
pub(crate) struct Scanline<'a> {
    pub(super) geometry: &'a Geometry,
    binding: Binding,
    /// The centre of its first pixel.
    first: DVec2,
    /// From a pixel's sample to where it is shaded.
    to_centre: DVec2,
    /// From the left.
    pub(super) spans: Vec<Span>,
}

/// Moves along a row from the left, and may skip pixels.
pub(crate) struct Cursor<'a> {
    line: &'a Scanline<'a>,
    waiting: &'a [Span],
    active: Vec<&'a Span>,
    patches: Vec<Patch>,
}

impl<'a> Scanline<'a> {
    /// Pixel centres are moved by `offset`. Only `columns` can be scanned.
    pub fn new(geometry: &'a Geometry, (y, columns): (u32, Range<u32>), offset: DVec2, binding: Binding) -> Self {
        let first = dvec2(0.5, f64::from(y) + 0.5) + offset;
        let reach = (first.x + f64::from(columns.start) - 1.0, first.x + f64::from(columns.end));
        let mut spans: Vec<Span> =
            geometry.near(first.y, reach).filter_map(|facet| Span::new(geometry, facet, first.y)).collect();
        spans.sort_by(|a, b| a.columns.0.total_cmp(&b.columns.0));
        Self { geometry, binding, first, to_centre: DVec2::ZERO, spans }
    }

    /// Coverage and depth are tested at `offset` from each pixel's centre, and shading is done at the centre.
    pub fn of_samples(geometry: &'a Geometry, y: u32, offset: DVec2, binding: Binding) -> Self {
        Self { to_centre: -offset, ..Self::new(geometry, (y, 0..geometry.view.width), offset, binding) }
    }

    pub fn pixel(&self, x: f64) -> DVec2 {
        self.first + dvec2(x, 0.0)
    }

    /// Calls `visit` for each of `columns`, which ascend.
    pub fn scan(&self, columns: impl Iterator<Item = u32>, mut visit: impl FnMut(u32, &Sight)) {
        let mut cursor = self.cursor();
        columns.for_each(|x| visit(x, &cursor.sight(x)));
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { line: self, waiting: &self.spans, active: Vec::new(), patches: Vec::new() }
    }
}

impl Cursor<'_> {
    /// `x` is not left of the last that was asked for.
    pub fn sight(&mut self, x: u32) -> Sight<'_> {
        let (&Scanline { geometry, binding, to_centre, .. }, pixel) = (self.line, self.line.pixel(x.into()));
        let reached = self.waiting.iter().take_while(|span| span.columns.0 <= pixel.x).count();
        self.active.extend(self.waiting[..reached].iter().filter(|span| span.columns.1 >= pixel.x));
        self.waiting = &self.waiting[reached..];
        self.active.retain(|span| span.columns.1 >= pixel.x);
        if reached > 0 {
            self.active.sort_by(|one, other| one.nearest.total_cmp(&other.nearest));
        }

        // From the front, so that what one facet hides by itself is neither clipped nor read.
        let (patches, mut hidden_beyond) = (&mut self.patches, f64::INFINITY);
        patches.clear();
        for span in &self.active {
            let is_blended = geometry.body_of(span.facet).paint.alpha.is_blended();
            if span.nearest > hidden_beyond && !is_blended {
                continue;
            }
            let Some(mut patch) = Patch::new(geometry, span, pixel) else { continue };
            if patch.depths.0 > hidden_beyond && !is_blended {
                continue;
            }
            patch.shade_at(geometry, pixel, to_centre);
            if patch.mask(geometry, pixel + to_centre, binding) {
                if !is_blended && patch.covers(geometry) {
                    hidden_beyond = hidden_beyond.min(patch.depths.1);
                }
                patches.push(patch);
            }
        }
        patches.sort_unstable_by_key(|patch| patch.facet);

        // Blended surfaces are drawn last, so their facets come last.
        let is_blended = |patch: &Patch| geometry.body_of(patch.facet).paint.alpha.is_blended();
        let opaque = |patches: &[Patch]| patches.partition_point(|patch| !is_blended(patch));
        let horizon = hiding_depth(geometry, &patches[..opaque(patches)]);
        patches.retain(|patch| patch.depths.0 <= horizon || is_blended(patch));
        let (patches, blended) = patches.split_at(opaque(patches));
        let hit = central_hit(geometry, patches);
        let may_be_background = horizon.is_infinite() || hit.is_none();
        Sight { pixel: pixel + to_centre, patches, hit, may_be_background, blended }
    }
}

impl Span {
    fn new(geometry: &Geometry, index: u32, row: f64) -> Option<Self> {
        let (view, facet) = (&geometry.view, &geometry.facets[index as usize]);
        if !(facet.rows.0..=facet.rows.1).contains(&row) {
            return None;
        }
        let body = &geometry.bodies[facet.body];
        let polygon = (facet.polygon(body, view).clip(|point| view.below(row - body.shift, point)))
            .clip(|point| -view.below(row + body.shift, point));
        let (left, right) = polygon.extent(|point| view.project(point).x);
        let nearest = match facet.is_clipped {
            // It may be shaded beyond its own edges.
            true => f64::MIN,
            false => view.buffer_depth(polygon.extent(|point| -point.z).0 - body.position_error) - 2.0 * DEPTH_ERROR,
        };
        let columns = (left - body.shift, right + body.shift);
        (!polygon.is_empty()).then_some(Self { facet: index, polygon, columns, nearest })
    }
}

impl Patch {
    fn new(geometry: &Geometry, span: &Span, pixel: DVec2) -> Option<Self> {
        let (view, facet) = (&geometry.view, &geometry.facets[span.facet as usize]);
        let body = &geometry.bodies[facet.body];
        let mut polygon = span.polygon.clip(|point| view.right_of(pixel.x - body.shift, point));
        polygon.cut(|point| -view.right_of(pixel.x + body.shift, point));
        if polygon.is_empty() {
            return None;
        }
        let cast = |pixel| facet.cast(body, view, pixel).filter(|point| -point.z >= view.near / 2.0);
        let mut strays = Vec::new();
        if facet.is_clipped {
            // Clipping makes new vertices, which decide coverage, while the old ones may still decide interpolation.
            let is_cut = polygon.original_edges().next().is_some() || !polygon.points().all(|point| view.sees(point));
            let whole_box =
                is_cut.then(|| CORNERS.into_iter().map(|corner| cast(pixel + corner * body.shift)).collect()).flatten();
            let drifts = facet.drifts.iter().filter(|drift| drift.overlaps(&polygon));
            strays.extend(drifts.filter_map(|drift| drift.apply(whole_box.as_ref().unwrap_or(&polygon), view)));
            strays.extend(whole_box);
        }
        let depths = strays.iter().map(|polygon| polygon.extent(|point| -point.z));
        let (nearest, farthest) = depths.fold(polygon.extent(|point| -point.z), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        Some(Self {
            facet: span.facet,
            polygon,
            strays,
            centre: cast(pixel),
            depths: (
                view.buffer_depth(nearest - body.position_error) - DEPTH_ERROR,
                view.buffer_depth(farthest + body.position_error) + DEPTH_ERROR,
            ),
            cut_out: (false, false),
            elsewhere: None,
            is_unbounded: false,
        })
    }

    fn shade_at(&mut self, geometry: &Geometry, sample: DVec2, to_centre: DVec2) {
        if to_centre == DVec2::ZERO {
            return;
        }
        let (view, facet, body) = (&geometry.view, &geometry.facets[self.facet as usize], geometry.body_of(self.facet));
        let cast = |pixel| facet.cast(body, view, pixel).filter(|point| -point.z >= view.near / 2.0);
        // Off a triangle some barycentric weights are negative, and amplify the snap. A quad's triangles are twice as steep as it is.
        let shift = body.shift + (facet.corner_count() - 2) as f64 * facet.distortion.dot(to_centre.abs());
        let around = |pixel: DVec2| {
            let whole_box: Polygon =
                CORNERS.into_iter().map(|corner| cast(pixel + corner * shift)).collect::<Option<_>>()?;
            let strays = facet.drifts.iter().filter_map(|drift| drift.apply(&whole_box, view)).collect();
            Some(Box::new(Self { polygon: whole_box, centre: cast(pixel), strays, ..self.clone() }))
        };
        let elsewhere = around(sample + to_centre).filter(|_| shift <= MAX_SHIFT);
        (self.is_unbounded, self.elsewhere) = (elsewhere.is_none(), elsewhere);
    }

    pub fn as_shaded(&self) -> &Self {
        self.elsewhere.as_deref().unwrap_or(self)
    }

    /// Notes what a mask does to it. False if that cuts all of it out.
    fn mask(&mut self, geometry: &Geometry, pixel: DVec2, binding: Binding) -> bool {
        let (facet, body) = (&geometry.facets[self.facet as usize], geometry.body_of(self.facet));
        if body.paint.alpha.mode != AlphaMode::Mask {
            return true;
        }
        let shaded = self.as_shaded();
        let alpha =
            body.paint.uniform_inputs(binding).map(|inputs| Interval::exact(inputs.alpha)).unwrap_or_else(|| {
                let site = facet.site((body, &geometry.view), (pixel, shaded.middle()), shaded.corners(), binding);
                body.paint.color(&site, binding).map(|color| color.w)
            });
        let cutoff = body.paint.alpha.cutoff;
        // The product and the cut-off are each rounded, and renderers differ on an alpha that equals it.
        let doubt = 1e-6 * cutoff;
        self.cut_out = (alpha.low < cutoff + doubt, alpha.value < cutoff);
        alpha.high >= cutoff - doubt
    }

    pub fn middle(&self) -> DVec3 {
        self.centre.unwrap_or_else(|| self.polygon.centroid())
    }

    /// Of every place that may be shaded.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.strays.iter().chain([&self.polygon]).flat_map(Polygon::points)
    }

    /// The view depth at which the central ray hits it, if that does.
    pub fn hit_depth(&self, geometry: &Geometry) -> Option<f64> {
        let facet = &geometry.facets[self.facet as usize];
        let point = self.centre.filter(|point| {
            facet.faces_eye && !self.cut_out.1 && (geometry.view.near..=geometry.view.far).contains(&-point.z)
        })?;
        (self.polygon.original_edges().next().is_none() || facet.holds(&geometry.bodies[facet.body], point))
            .then_some(-point.z)
    }

    /// Whether the central ray hits both, no further apart than f32 may misplace them.
    pub fn is_coplanar_with(&self, other: &Self, geometry: &Geometry) -> bool {
        let error = geometry.body_of(self.facet).position_error + geometry.body_of(other.facet).position_error;
        self.hit_depth(geometry).zip(other.hit_depth(geometry)).is_some_and(|(own, other)| (own - other).abs() <= error)
    }

    /// Whether their facets share an edge.
    pub fn adjoins(&self, other: &Self, geometry: &Geometry) -> bool {
        geometry.facets[self.facet as usize].neighbours.contains(&Some(other.facet))
    }

    /// Whether it fills the box by itself.
    fn covers(&self, geometry: &Geometry) -> bool {
        self.is_solid(geometry) && self.polygon.original_edges().next().is_none()
    }

    pub(super) fn is_solid(&self, geometry: &Geometry) -> bool {
        geometry.facets[self.facet as usize].faces_eye
            && !self.cut_out.0
            && self.depths.0 >= 0.0
            && self.depths.1 <= 1.0
    }
}

/// The buffer depth behind which nothing can be seen; infinite if the background may show.
fn hiding_depth(geometry: &Geometry, patches: &[Patch]) -> f64 {
    if let [only] = patches {
        return if only.covers(geometry) { only.depths.1 } else { f64::INFINITY };
    }
    let farthest =
        |sheet: Sheet| sheet.patches.iter().map(|&index| patches[index].depths.1).fold(f64::NEG_INFINITY, f64::max);
    sheets(geometry, patches).into_iter().filter(|sheet| sheet.covers).map(farthest).fold(f64::INFINITY, f64::min)
}

/// The nearest front face on the central ray. Of coplanar faces the last wins, as it does in three.js.
fn central_hit(geometry: &Geometry, patches: &[Patch]) -> Option<usize> {
    let hits = patches.iter().enumerate().filter_map(|(index, patch)| Some((index, patch.hit_depth(geometry)?)));
    hits.reduce(|nearest, next| if next.1 <= nearest.1 * (1.0 + 1e-12) { next } else { nearest })
        .map(|(index, _)| index)
}
