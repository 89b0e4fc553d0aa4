//! One thing that a pixel may show.

use glam::{DVec3, DVec4, Vec3};

use crate::estimate::Estimate;
use crate::number::{Color, Interval, Real};

pub(crate) const HALF_MAX: DVec3 = DVec3::splat(65504.0);
/// One unit in the last place of an f16, relative to its value.
pub(crate) const HALF_STEP: f64 = 1.0 / 1024.0;

/// How a candidate stands to what the ray through the pixel's centre sees, from the least doubtful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// It is that surface, or a face joined to it.
    Central,
    /// It is at the same depth as that surface, so no precision would choose between them.
    Coplanar,
    /// It is another surface, which only the rasteriser's imprecision lets through.
    Rival,
}

/// A surface, or the background, that a correct renderer may show at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The index in the scene's objects of the last to be drawn; none for the background or the sky.
    pub object: Option<usize>,
    /// The same for the opaque surface, which is under any blended ones.
    pub opaque_object: Option<usize>,
    /// How it stands to what the central ray sees.
    pub role: Role,
    /// False for the plain background.
    pub is_subject: bool,
    /// Its `linearHdr` colour, before it is stored in any format.
    pub radiance: Estimate,
    /// Its alpha, and the least and greatest that it may be.
    pub alpha: [f64; 3],
    /// For red, green, blue and alpha, the sum of the values that blending held in the target's format on the way.
    ///
    /// The result may be off by that format's relative step of this, on top of its own store.
    pub held: [f64; 4],
    /// Premultiplied RGBA that is blended over it after the tone curve.
    pub overlay: Option<[f64; 4]>,
    /// See [`Self::clipped_in_half`]. Single precision is plenty for what only an f16 is held to.
    pub(crate) clipped: Option<Interval<Vec3>>,
    /// The opacity of fog that is mixed in after the tone curve.
    pub(crate) late_fog: Option<Interval>,
}

impl Candidate {
    /// What an f16 target holds in place of `radiance`, with what blending in it rounds, if it clipped something behind a layer.
    pub fn clipped_in_half(&self) -> Option<Estimate> {
        self.clipped.map(|clipped| Estimate(clipped.map(|color| color.as_dvec3())))
    }

    /// What an f16 target holds, whether or not it clipped.
    pub(crate) fn in_half(&self) -> Interval<Color> {
        let rounding = DVec4::from(self.held).truncate() * HALF_STEP;
        let unclipped = self.clipped_in_half().map_or(self.radiance.0.widened(rounding), |clipped| clipped.0);
        unclipped.map(|color| color.min(HALF_MAX))
    }
}

pub(crate) fn clip_to_half(color: Interval<Color>) -> Interval<Vec3> {
    color.map(|color| color.min(HALF_MAX).as_vec3())
}
