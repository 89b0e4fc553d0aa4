//! Finds every surface that a correct rasteriser may show at a pixel.
//!
//! Snapping vertices moves the point that a pixel samples anywhere within a small box round its
//! centre. Each facet is clipped to that box exactly, so none is too small to be found.

use std::ops::Range;

use glam::{DVec2, DVec3, dvec2};

use super::facet::DEPTH_ERROR;
use super::{Polygon, Stage};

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
    depths: (f64, f64),
}

/// What a pixel may show.
pub(crate) struct Sight<'a> {
    pub pixel: DVec2,
    pub patches: &'a [Patch],
    /// The patch that the exact central ray hits.
    pub hit: Option<usize>,
    pub may_be_background: bool,
}

/// A facet cut down to the boxes of one row.
struct Span {
    facet: u32,
    polygon: Polygon,
    columns: (f64, f64),
}

/// One row of pixels, and the facets that cross it.
pub(crate) struct Scanline<'a> {
    stage: &'a Stage,
    /// The centre of its first pixel.
    first: DVec2,
    /// From the left.
    spans: Vec<Span>,
}

impl<'a> Scanline<'a> {
    /// Pixel centres are moved by `offset`.
    pub fn new(stage: &'a Stage, y: u32, offset: DVec2) -> Self {
        let first = dvec2(0.5, f64::from(y) + 0.5) + offset;
        let mut spans: Vec<Span> =
            stage.near_row(first.y as u32).iter().filter_map(|&facet| Span::new(stage, facet, first.y)).collect();
        spans.sort_by(|a, b| a.columns.0.total_cmp(&b.columns.0));
        Self { stage, first, spans }
    }

    pub fn pixel(&self, x: f64) -> DVec2 {
        self.first + dvec2(x, 0.0)
    }

    /// The row, cut wherever a facet starts or ends.
    pub fn runs(&self) -> Vec<Range<u32>> {
        let ends = self
            .spans
            .iter()
            .flat_map(|span| [(span.columns.0 - self.first.x).ceil(), (span.columns.1 - self.first.x).floor() + 1.0]);
        let width = self.stage.view.width;
        let mut cuts = Vec::from_iter(ends.map(|x| (x as u32).min(width)).chain([0, width]));
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    pub fn is_bare(&self, x: u32) -> bool {
        !self.spans.iter().any(|span| (span.columns.0..=span.columns.1).contains(&self.pixel(x.into()).x))
    }

    /// Calls `visit` for each of `columns`, from the left.
    pub fn scan(&self, columns: Range<u32>, mut visit: impl FnMut(u32, &Sight)) {
        let (stage, mut waiting) = (self.stage, self.spans.iter().peekable());
        let (mut active, mut patches) = (Vec::<&Span>::new(), Vec::new());
        for x in columns {
            let pixel = self.pixel(x.into());
            active.extend(std::iter::from_fn(|| waiting.next_if(|span| span.columns.0 <= pixel.x)));
            active.retain(|span| span.columns.1 >= pixel.x);
            patches.clear();
            patches.extend(active.iter().filter_map(|span| Patch::new(stage, span, pixel)));
            patches.sort_unstable_by_key(|patch| patch.facet);

            let horizon = hiding_depth(stage, &patches);
            patches.retain(|patch| patch.depths.0 <= horizon);
            let hit = central_hit(stage, &patches);
            visit(x, &Sight { pixel, patches: &patches, hit, may_be_background: horizon.is_infinite() });
        }
    }
}

impl Span {
    fn new(stage: &Stage, index: u32, row: f64) -> Option<Self> {
        let (view, facet) = (&stage.view, &stage.facets[index as usize]);
        if !(facet.rows.0..=facet.rows.1).contains(&row) {
            return None;
        }
        let body = &stage.bodies[facet.body];
        let polygon = (facet.polygon(body, view).clip(|point| view.below(row - body.shift, point)))
            .clip(|point| -view.below(row + body.shift, point));
        let (left, right) = polygon.extent(|point| view.project(point).x);
        (!polygon.is_empty()).then_some(Self {
            facet: index,
            polygon,
            columns: (left - body.shift, right + body.shift),
        })
    }
}

impl Patch {
    fn new(stage: &Stage, span: &Span, pixel: DVec2) -> Option<Self> {
        let (view, facet) = (&stage.view, &stage.facets[span.facet as usize]);
        let body = &stage.bodies[facet.body];
        let polygon = (span.polygon.clip(|point| view.right_of(pixel.x - body.shift, point)))
            .clip(|point| -view.right_of(pixel.x + body.shift, point));
        if polygon.is_empty() {
            return None;
        }
        let cast = |pixel| facet.cast(body, view, pixel).filter(|point| -point.z >= view.near / 2.0);
        let mut strays = Vec::new();
        if facet.is_clipped {
            // Clipping makes new vertices, which decide coverage, while the old ones may still decide interpolation.
            let corners = [dvec2(-1.0, -1.0), dvec2(1.0, -1.0), dvec2(1.0, 1.0), dvec2(-1.0, 1.0)];
            let is_cut = polygon.original_edges().next().is_some() || !polygon.points().all(|point| view.sees(point));
            let whole_box =
                is_cut.then(|| corners.into_iter().map(|corner| cast(pixel + corner * body.shift)).collect()).flatten();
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
        })
    }
}

/// The buffer depth behind which nothing can be seen; infinite if the background may show.
///
/// Patches joined by shared edges form a sheet. A sheet with no free edge in the box covers the
/// pixel however its vertices are snapped. `patches` is sorted by facet.
fn hiding_depth(stage: &Stage, patches: &[Patch]) -> f64 {
    let is_solid =
        |patch: &Patch| stage.facets[patch.facet as usize].faces_eye && patch.depths.0 >= 0.0 && patch.depths.1 <= 1.0;
    if let [only] = patches {
        let covers = is_solid(only) && only.polygon.original_edges().next().is_none();
        return if covers { only.depths.1 } else { f64::INFINITY };
    }

    let mut horizon = f64::INFINITY;
    let (mut reached, mut frontier) = (vec![false; patches.len()], Vec::new());
    for seed in 0..patches.len() {
        if std::mem::replace(&mut reached[seed], true) {
            continue;
        }
        let mut farthest = f64::NEG_INFINITY;
        frontier.push(&patches[seed]);
        while let Some(patch) = frontier.pop() {
            farthest = farthest.max(if is_solid(patch) { patch.depths.1 } else { f64::INFINITY });
            for edge in patch.polygon.original_edges() {
                let neighbour = stage.facets[patch.facet as usize].neighbours[edge];
                match neighbour.and_then(|facet| patches.binary_search_by_key(&facet, |patch| patch.facet).ok()) {
                    Some(next) if !std::mem::replace(&mut reached[next], true) => frontier.push(&patches[next]),
                    Some(_) => {}
                    None => farthest = f64::INFINITY,
                }
            }
        }
        horizon = horizon.min(farthest);
    }
    horizon
}

/// The nearest front face on the central ray. Of coplanar faces the last wins, as it does in three.js.
fn central_hit(stage: &Stage, patches: &[Patch]) -> Option<usize> {
    let mut nearest: Option<(usize, f64)> = None;
    for (index, patch) in patches.iter().enumerate() {
        let facet = &stage.facets[patch.facet as usize];
        let Some(point) = patch.centre.filter(|_| facet.faces_eye) else { continue };
        let depth = -point.z;
        let is_whole = patch.polygon.original_edges().next().is_none();
        if (stage.view.near..=stage.view.far).contains(&depth)
            && nearest.is_none_or(|(_, best)| depth <= best * (1.0 + 1e-12))
            && (is_whole || facet.holds(&stage.bodies[facet.body], point))
        {
            nearest = Some((index, depth));
        }
    }
    nearest.map(|(index, _)| index)
}
