//! The roughness that three.js and pygfx add where a surface curves quickly across the screen.

use glam::{DVec2, DVec3, dvec2};

use crate::convention::{Convention, CurvatureSpace};
use crate::geometry::{Body, Facet, Normals, View, diagonals};
use crate::number::{Interval, Real};
use crate::surface::ShadingModel;

/// The roughness with which `facet` is shaded at `pixel`, over every derivative a driver may take.
pub(crate) fn at_pixel(
    own: Interval,
    (facet, body, view): (&Facet, &Body, &View),
    normals: &Normals,
    pixel: DVec2,
    convention: &Convention,
) -> Interval {
    match body.paint.model {
        ShadingModel::Unlit | ShadingModel::Lambert => return Interval::exact(1.0),
        ShadingModel::Standard => {}
    }
    let added = if normals.is_smooth() && convention.curvature_roughness {
        curvature((facet, body, view), normals, pixel, convention.curvature_space)
    } else {
        Interval::exact(0.0)
    };
    (own.at_least(convention.roughness_floor) + added).at_most(1.0)
}

/// What is added to the floored roughness where the unmapped normals of a pixel and its two neighbours are these.
pub(crate) fn added([here, beside, above]: [DVec3; 3], view: &View, convention: &Convention) -> f64 {
    change(here, beside, view, convention.curvature_space).max(change(here, above, view, convention.curvature_space))
}

#[inline(always)]
fn change(from: DVec3, to: DVec3, view: &View, space: CurvatureSpace) -> f64 {
    match space {
        CurvatureSpace::View => (from - to).abs().max_element(),
        CurvatureSpace::World => view.direction_to_world(from - to).abs().max_element(),
    }
}

/// The largest component of the unmapped normal's change from one pixel to the next.
///
/// A driver takes each difference along either side of the 2×2 quad that holds the pixel, with
/// the other three pixels extrapolated on this facet.
fn curvature(
    (facet, body, view): (&Facet, &Body, &View),
    normals: &Normals,
    pixel: DVec2,
    space: CurvatureSpace,
) -> Interval {
    let normal = |pixel: DVec2| facet.cast(body, view, pixel).map(|point| normals.at(point));
    let change = |from, to| change(from, to, view, space);
    let in_quad = |toward: DVec2| {
        let (here, opposite) = (normal(pixel)?, normal(pixel + toward)?);
        let (beside, above) = (normal(pixel + toward.with_y(0.0))?, normal(pixel + toward.with_x(0.0))?);
        let own = dvec2(change(here, beside), change(here, above));
        let far = dvec2(change(above, opposite), change(beside, opposite));
        Some((own, own.min(far), own.max(far)))
    };
    let mut quads = diagonals(pixel, view).map(in_quad);
    let from_top = quads.next().flatten();
    let from_bottom = quads.next().unwrap_or(from_top);
    let (Some((own, least, most)), Some((_, other_least, other_most))) = (from_top, from_bottom) else {
        return Interval { value: 1.0, low: 0.0, high: 1.0 };
    };

    let (least, most) = (least.min(other_least), most.max(other_most));
    let (value, total_distortion) = (own.max_element(), facet.distortion.element_sum());
    let slope = most.element_sum();
    if total_distortion >= 1.0 {
        // A sliver may collapse, which leaves only a constant normal with a known derivative.
        return Interval { value, low: 0.0, high: if slope < 1e-12 { value } else { value.max(1.0) } };
    }
    // Snapped vertices shear the gradient, and move the place where it is taken.
    let error = slope * (facet.distortion / (1.0 - total_distortion) + body.shift * slope);
    Interval { value, low: (least - error).max_element().max(0.0), high: (most + error).max_element() }
}
