//! Groups the patches in a pixel's box into connected sheets.

use glam::DVec2;

use super::{Geometry, Patch};

/// Pixels by which two faces that only touch may seem to overlap in f64.
const TOUCHING: f64 = 1e-7;

/// Patches joined by shared edges.
pub(crate) struct Sheet {
    /// Indices of patches, ascending.
    pub patches: Vec<usize>,
    /// With no free edge in the box, it covers the pixel however its vertices are snapped.
    pub covers: bool,
}

/// In the order of their first patches. `patches` is sorted by facet.
pub(crate) fn sheets(geometry: &Geometry, patches: &[Patch]) -> Vec<Sheet> {
    let (mut reached, mut sheets) = (vec![false; patches.len()], Vec::new());
    for seed in 0..patches.len() {
        if std::mem::replace(&mut reached[seed], true) {
            continue;
        }
        let (mut sheet, mut next) = (Sheet { patches: vec![seed], covers: true }, 0);
        while let Some(patch) = sheet.patches.get(next).map(|&index| &patches[index]) {
            sheet.covers &= patch.is_solid(geometry);
            for edge in patch.polygon.original_edges() {
                let neighbour = geometry.facets[patch.facet as usize].neighbours[edge];
                match neighbour.and_then(|facet| patches.binary_search_by_key(&facet, |patch| patch.facet).ok()) {
                    Some(joined) if !std::mem::replace(&mut reached[joined], true) => sheet.patches.push(joined),
                    Some(_) => {}
                    None => sheet.covers = false,
                }
            }
            next += 1;
        }
        sheet.patches.sort_unstable();
        sheets.push(sheet);
    }
    sheets
}

/// Sheets in the order of drawing, of each of which a rasteriser blends one patch at most.
///
/// A sheet of which that cannot be said is given as its single patches, each of which may or may not be drawn.
pub(crate) fn blended_sheets(geometry: &Geometry, patches: &[Patch]) -> Vec<Sheet> {
    let mut layers = Vec::new();
    for sheet in sheets(geometry, patches) {
        if sheet.patches.len() == 1 || sheet.is_one_layer(geometry, patches) {
            layers.push(sheet);
        } else {
            layers.extend(sheet.patches.iter().map(|&patch| Sheet { patches: vec![patch], covers: false }));
        }
    }
    layers.sort_by_key(|sheet| sheet.patches[0]);
    layers
}

impl Sheet {
    fn is_one_layer(&self, geometry: &Geometry, patches: &[Patch]) -> bool {
        let own = || self.patches.iter().map(|&index| &patches[index]);
        // If another sheet is drawn between two of its faces, which is on top depends on which of them is hit.
        let is_drawn_together = self.patches.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        // A face that snapping turns round is culled, and leaves its neighbours overlapping.
        let may_fold = own().any(|patch| geometry.facets[patch.facet as usize].may_turn_round());
        if !is_drawn_together || may_fold {
            return false;
        }
        // Round the end of a fold, front faces that are joined lie over one another.
        let outline = |patch: &Patch| Vec::from_iter(patch.polygon.points().map(|point| geometry.view.project(point)));
        let outlines = Vec::from_iter(own().map(outline));
        let are_apart = |one, other| is_outside(one, other) || is_outside(other, one);
        (1..outlines.len()).all(|later| outlines[..later].iter().all(|earlier| are_apart(earlier, &outlines[later])))
    }
}

/// Whether an edge of the convex `outline` has all of `points` on its outer side. Fronts wind clockwise where y is down.
fn is_outside(points: &[DVec2], outline: &[DVec2]) -> bool {
    outline.iter().zip(outline.iter().cycle().skip(1)).any(|(&from, &to)| {
        let length = from.distance(to);
        length > TOUCHING && points.iter().all(|&point| (to - from).perp_dot(point - from) >= -TOUCHING * length)
    })
}
