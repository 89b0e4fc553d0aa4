//! An environment that differs with direction: its true integrals, and what a prefiltered copy may hold.

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3, dvec2};

use super::lookup::{Cone, Texels, bilinear, over_cone};
use super::pyramid::Pyramid;
use crate::number::{Color, Interval, Real};
use crate::picture::RadianceMap;
use crate::scene::harmonics_at;
use crate::shading::microfacet::{ggx, lobe_times_cosine};

/// Level n is prefiltered at α = 2⁻ⁿ. After the last comes the image itself.
const LEVELS: usize = 6;
/// Texels of the image by which resampling it to a cube, and then reading that, may move what it shows.
const RESAMPLING_TEXELS: f64 = 2.0;
/// In a cone whose radius is more texels than this, any value of the image is accepted, which keeps it quick.
const WIDEST_CONE: f64 = 32.0;
/// What each band of harmonics is scaled by under a cosine lobe (Ramamoorthi and Hanrahan 2001).
pub(super) const COSINE_BANDS: [f64; 3] = [1.0, 2.0 / 3.0, 0.25];
/// The first five bands under the shortest and the longest chain of blurs that r184's `PMREMGenerator` makes, for images
/// 64 and 8192 wide. Each is the product of its steps' own gains.
pub(super) const CHAIN_BANDS: [[f64; 5]; 2] = [[1.0, 0.603, 0.222, 0.052, 0.009], [1.0, 0.658, 0.303, 0.108, 0.034]];
/// Radians. The widest cell under a wide kernel, and in a lobe's tail.
const FINE_CELL: f64 = 0.1;
const COARSE_CELL: f64 = 0.2;
const LEAST_WIDTH: u32 = 64;

pub(super) struct Detailed {
    source: Arc<RadianceMap>,
    pyramid: Pyramid,
    /// The texels of each level, as they are asked for.
    levels: [OnceLock<Vec<OnceLock<Vec3>>>; LEVELS],
    /// The same for the last of each chain of blurs.
    chained: [OnceLock<Vec<OnceLock<Vec3>>>; 2],
    /// Its first nine harmonics.
    pub harmonics: [[f64; 3]; 9],
}

/// A blurred copy, whose texels are made as they are read.
struct Level<'a, Blur> {
    width: u32,
    texels: &'a OnceLock<Vec<OnceLock<Vec3>>>,
    blur: Blur,
}

impl<Blur: Fn(DVec3) -> Color> Texels for Level<'_, Blur> {
    fn size(&self) -> [u32; 2] {
        [self.width, self.width / 2]
    }

    fn texel(&self, index: usize) -> Color {
        let [width, height] = self.size().map(|side| side as usize);
        let texels = self.texels.get_or_init(|| vec![OnceLock::new(); width * height]);
        let place =
            || (dvec2((index % width) as f64, (index / width) as f64) + 0.5) / dvec2(width as f64, height as f64);
        texels[index].get_or_init(|| (self.blur)(RadianceMap::direction(place())).as_vec3()).as_dvec3()
    }
}

impl Detailed {
    pub fn new(source: Arc<RadianceMap>) -> Self {
        let pyramid = Pyramid::new(&source);
        let mut harmonics = [[0.0; 3]; 9];
        for (term, coefficient) in harmonics.iter_mut().enumerate() {
            let (mut alone, mut sum) = ([[0.0; 3]; 9], Color::ZERO);
            alone[term] = [1.0; 3];
            pyramid.for_each_cell([DVec3::Y, DVec3::ZERO], [1.0, FINE_CELL], |toward, solid_angle, radiance| {
                sum += radiance * harmonics_at(&alone, toward, [solid_angle; 3]);
            });
            *coefficient = sum.into();
        }
        Self { source, pyramid, levels: Default::default(), chained: Default::default(), harmonics }
    }

    /// The mean under a kernel, which is a function of the cosine from `axis` and changes over `width` radians.
    ///
    /// `above` is as in [`Pyramid::for_each_cell`].
    fn under_kernel(&self, [axis, above]: [DVec3; 2], width: f64, kernel: impl Fn(f64) -> f64) -> Color {
        let (mut sum, mut total) = (Color::ZERO, 0.0);
        self.pyramid.for_each_cell(
            [axis, above],
            [width, if width < 0.25 { COARSE_CELL } else { FINE_CELL }],
            |toward, solid_angle, radiance| {
                let weight = kernel(axis.dot(toward)) * solid_angle;
                sum += radiance * weight;
                total += weight;
            },
        );
        sum / total
    }

    /// The first factor of the split sum (Karis 2013): GGX, seen along the normal. At α = 1 that is the cosine lobe.
    fn level(&self, number: usize) -> impl Texels {
        let alpha = 1.0 / f64::from(1 << number);
        let kernel = move |cosine: f64| ggx(alpha * alpha, (1.0 - cosine) / 2.0) * cosine.max(0.0);
        let blur = move |axis| self.under_kernel([axis; 2], alpha, kernel);
        Level { width: (8 << number).max(LEAST_WIDTH), texels: &self.levels[number], blur }
    }

    fn chain(&self, number: usize) -> impl Texels {
        let blur =
            move |axis| self.under_kernel([axis, DVec3::ZERO], 1.0, |cosine| kernel_of(CHAIN_BANDS[number], cosine));
        Level { width: LEAST_WIDTH / 2, texels: &self.chained[number], blur }
    }

    /// `place` is from 0 to 1, across and down.
    pub fn in_level(&self, number: usize, place: DVec2) -> Color {
        match number {
            LEVELS => bilinear(&self.pyramid.finest, place),
            _ => bilinear(&self.level(number), place),
        }
    }

    pub fn in_longest_chain(&self, place: DVec2) -> Color {
        bilinear(&self.chain(1), place)
    }

    /// The last level of three.js r184's chain of blurs.
    pub fn under_chain(&self, cone: Cone) -> Interval<Color> {
        let [mut range, other] = [0, 1].map(|number| over_cone(&self.chain(number), cone));
        range.include(&other);
        range
    }

    /// The mean under the whole specular lobe, with its masking and its Fresnel term.
    pub fn under_lobe(&self, normal: DVec3, toward_eye: DVec3, alpha: f64, f0: Color) -> Color {
        let mirror = (-toward_eye).reflect(normal);
        let (mut sum, mut total) = (Color::ZERO, Color::ZERO);
        // A grazing lobe is narrower across than along.
        let width = alpha * normal.dot(toward_eye).clamp(0.25, 1.0);
        self.pyramid.for_each_cell([mirror, normal], [width, COARSE_CELL], |toward, solid_angle, radiance| {
            let weight = lobe_times_cosine(normal, toward_eye, toward, alpha, f0) * solid_angle;
            sum += radiance * weight;
            total += weight;
        });
        Color::select(total.cmpgt(Color::ZERO), sum / total, bilinear(&*self.source, RadianceMap::place(mirror)))
    }

    /// The image itself, within a cone, once a renderer has resampled it.
    pub fn seen(&self, cone: Cone) -> Interval<Color> {
        over_cone(&*self.source, cone.widened(RESAMPLING_TEXELS * TAU / f64::from(self.source.size[0])))
    }

    /// Irradiance over π.
    pub fn under_cosine(&self, cone: Cone) -> Interval<Color> {
        over_cone(&self.level(0), cone)
    }

    /// The hull of what levels prefiltered at any α in that range hold, within a cone.
    pub fn over_levels(&self, cone: Cone, alpha: Interval) -> Interval<Color> {
        let place = alpha.map(|alpha| (-libm::log2(alpha)).clamp(0.0, LEVELS as f64));
        let (first, last) = (place.high as usize, place.low.ceil() as usize);
        let read = |number: usize| match number {
            LEVELS => self.sharpest(cone),
            _ => over_cone(&self.level(number), cone),
        };
        let levels = Vec::from_iter((first..=last).map(read));
        let at = |place: f64| {
            let [blurrier, sharper] = [place.floor(), place.ceil()].map(|number| levels[number as usize - first]);
            blurrier.zip(sharper, |blurrier, sharper| blurrier.lerp(sharper, place.fract()))
        };
        let mut range = at(place.value);
        let whole = (place.high.ceil() as usize..=place.low as usize).map(|number| number as f64);
        whole.chain([place.low, place.high]).for_each(|place| range.include(&at(place)));
        range
    }

    fn sharpest(&self, cone: Cone) -> Interval<Color> {
        let texel = TAU / f64::from(self.pyramid.finest.size[0].min(self.source.size[0]));
        let cone = cone.widened(RESAMPLING_TEXELS * texel);
        let mut range =
            over_cone(&self.pyramid.finest, Cone { angle: cone.angle.at_most(WIDEST_CONE * texel), ..cone });
        if cone.angle > WIDEST_CONE * texel {
            range.include(&self.pyramid.extremes);
        }
        range
    }
}

/// The two levels whose α are within a factor of 2 of `alpha`, or the last of them twice.
pub(super) fn levels_round(alpha: f64) -> [usize; 2] {
    let blurrier = ((alpha.recip() as u32).max(1).ilog2() as usize).min(LEVELS);
    [blurrier, (blurrier + 1).min(LEVELS)]
}

/// The kernel that scales each band by its gain, as a sum of Legendre polynomials by Bonnet's recursion.
fn kernel_of(gains: [f64; 5], cosine: f64) -> f64 {
    let (mut before, mut polynomial, mut sum) = (0.0, 1.0, 0.0);
    for (gain, band) in gains.into_iter().zip([0.0, 1.0, 2.0, 3.0, 4.0]) {
        sum += (2.0 * band + 1.0) * gain * polynomial;
        (before, polynomial) = (polynomial, ((2.0 * band + 1.0) * cosine * polynomial - band * before) / (band + 1.0));
    }
    sum.max(0.0)
}
