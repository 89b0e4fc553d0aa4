//! Convex polygons that remember which of their edges are original.

use arrayvec::ArrayVec;
use glam::DVec3;

#[derive(Clone, Copy, Debug)]
struct Corner {
    point: DVec3,
    /// Which original edge leaves this corner; none if a cut made it.
    edge: Option<u8>,
}

/// A quad cut by the six planes of a frustum has at most ten corners.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polygon(ArrayVec<Corner, 12>);

impl FromIterator<DVec3> for Polygon {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        Self(points.into_iter().zip(0..).map(|(point, edge)| Corner { point, edge: Some(edge) }).collect())
    }
}

impl Polygon {
    pub fn is_empty(&self) -> bool {
        self.0.len() < 3
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.0.iter().map(|corner| corner.point)
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.points().zip(self.points().cycle().skip(1))
    }

    /// The original edges of which some part remains.
    pub fn original_edges(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|corner| corner.edge.map(usize::from))
    }

    pub fn centroid(&self) -> DVec3 {
        self.points().sum::<DVec3>() / self.0.len() as f64
    }

    /// The least and greatest value of `measure` at the corners.
    pub fn extent(&self, measure: impl Fn(DVec3) -> f64) -> (f64, f64) {
        let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
        self.points().map(measure).fold((f64::INFINITY, f64::NEG_INFINITY), widen)
    }

    /// [`Self::clip`] in place. Most cuts take all of a polygon or none of it, and then nothing is copied.
    #[inline(always)]
    pub fn cut(&mut self, inside: impl Fn(DVec3) -> f64) {
        match self.points().filter(|&point| inside(point) >= 0.0).count() {
            0 => self.0.clear(),
            kept if kept == self.0.len() => {}
            _ => *self = self.clip(inside),
        }
    }

    /// The part where the linear function `inside` is not negative (Sutherland and Hodgman, 1974).
    pub fn clip(&self, inside: impl Fn(DVec3) -> f64) -> Self {
        let mut kept = ArrayVec::new();
        let Some(&last) = self.0.last() else { return Self(kept) };
        let (mut from, mut from_side) = (last, inside(last.point));
        for &to in &self.0 {
            let to_side = inside(to.point);
            // Only corners that coincide to rounding can overflow, so dropping them loses no area.
            if (from_side >= 0.0) != (to_side >= 0.0) {
                let point = from.point + (to.point - from.point) * (from_side / (from_side - to_side));
                let _ = kept.try_push(Corner { point, edge: from.edge.filter(|_| to_side >= 0.0) });
            }
            if to_side >= 0.0 {
                let _ = kept.try_push(to);
            }
            (from, from_side) = (to, to_side);
        }
        Self(kept)
    }
}
