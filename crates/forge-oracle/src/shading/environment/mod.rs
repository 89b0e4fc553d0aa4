//! What arrives from the environment: at a diffuse surface, under a specular lobe, and at the camera.

mod detailed;
mod lookup;
mod pyramid;

use std::sync::{Arc, OnceLock};

use glam::{DMat3, DVec3};

use crate::convention::{Convention, Prefilter};
use crate::geometry::{NormalCone, View};
use crate::number::{Color, Interval, Real};
use crate::paint::Daylight;
use crate::picture::RadianceMap;
use crate::scene::{Environment, Scene, harmonics_at};
use crate::srgb;
use detailed::{CHAIN_BANDS, COSINE_BANDS, Detailed, levels_round};
use lookup::Cone;

/// The size of the image that stands for harmonics or an atmosphere.
const DRAWN_SIZE: [u32; 2] = [256, 128];
/// An allowance for storing it in f16, as a share of its value: one step each for the image, its cube and a filtered level.
const STORAGE_ALLOWANCE: f64 = 3.0 / 1024.0;
/// An allowance for the samples and texels of a prefiltered level, as a share of its value.
const PREFILTER_ALLOWANCE: f64 = 0.02;
/// A witness takes less, since its albedo is from between a table's knots, where a sum of bounces may dip below each.
const WITNESS_ALLOWANCE: f64 = 0.9 * PREFILTER_ALLOWANCE;
/// An allowance for harmonics, which have no detail for samples to miss.
const HARMONICS_ALLOWANCE: f64 = 0.01;
/// An allowance for the α of an engine's first blurred level, of which even a mirror reads some.
const FIRST_LEVEL_ALLOWANCE: f64 = 1.0 / 48.0;
/// An allowance for which level a roughness reads: α may be this many times too small or too large.
const BLUR_ALLOWANCE: f64 = 2.0;
/// An allowance for the texels of such a level, in radians for each unit of roughness.
const LEVEL_TEXEL_ALLOWANCE: f64 = 0.125;
/// The same for irradiance: half a texel of a cube that is 16 a side.
const IRRADIANCE_TEXEL_ALLOWANCE: f64 = 1.0 / 16.0;

/// A scene's environment as an image, before its intensity and its rotation. The scene must be valid.
pub fn environment_map(scene: &Scene) -> Option<Arc<RadianceMap>> {
    let Environment { color, harmonics, data, .. } = scene.environment.as_ref()?;
    let drawn = |radiance: &dyn Fn(DVec3) -> Color| Some(Arc::new(RadianceMap::of(DRAWN_SIZE, radiance)));
    match (color, harmonics, data) {
        (Some(color), ..) => drawn(&|_| (*color).into()),
        (_, Some(terms), _) => drawn(&|toward| harmonics_at(terms, toward, [1.0; 3]).max(Color::ZERO)),
        (.., Some(file)) => file.radiance().ok().cloned(),
        _ => Daylight::of(scene.sun()?).and_then(|daylight| drawn(&|toward| daylight.sky(toward).value.truncate())),
    }
}

/// What every model of a scene shares of its environment.
pub(crate) struct Source {
    declared: Environment,
    image: Arc<RadianceMap>,
    /// As it is, and as a renderer that decodes it from sRGB has it.
    detailed: [OnceLock<Detailed>; 2],
}

impl Source {
    pub fn of(scene: &Scene) -> Option<Arc<Self>> {
        let (declared, image) = (scene.environment.clone()?, environment_map(scene)?);
        Some(Arc::new(Self { declared, image, detailed: Default::default() }))
    }
}

/// The environment as one model has it. Directions are in view space.
pub(crate) struct Surroundings {
    source: Arc<Source>,
    /// From view space to the world.
    to_world: DMat3,
    /// From the world to the image's own directions.
    pub to_source: DMat3,
    pub gain: Color,
    /// Whether its values are decoded from sRGB.
    pub is_decoded: bool,
}

/// A specular lobe over a patch.
#[derive(Clone, Copy)]
pub(super) struct Reflection {
    /// Its axis is the exact normal.
    pub normals: NormalCone,
    pub toward_eye: DVec3,
    /// Radians by which that may be off.
    pub eye_error: f64,
    pub roughness: Interval,
    pub f0: Color,
}

impl Surroundings {
    pub fn new(source: &Arc<Source>, view: &View) -> Self {
        let [x, y, z] = DVec3::AXES.map(|axis| view.direction_to_world(axis));
        Self {
            source: Arc::clone(source),
            to_world: DMat3::from_cols(x, y, z),
            to_source: source.declared.to_source(),
            gain: Color::splat(source.declared.intensity),
            is_decoded: false,
        }
    }

    pub fn is_background(&self) -> bool {
        self.source.declared.background
    }

    fn own(&self, direction: DVec3) -> DVec3 {
        (self.to_source * (self.to_world * direction)).normalize()
    }

    fn decoded(&self, color: Color) -> Color {
        if self.is_decoded { color.map(srgb::decode) } else { color }
    }

    fn detailed(&self) -> &Detailed {
        self.source.detailed[usize::from(self.is_decoded)].get_or_init(|| {
            let mut image = Arc::clone(&self.source.image);
            for texel in self.is_decoded.then(|| &mut Arc::make_mut(&mut image).texels).into_iter().flatten() {
                *texel = texel.map(|channel| srgb::decode(channel.into()) as f32);
            }
            Detailed::new(image)
        })
    }

    /// A constant environment is the same under every lobe, so `of_detail` is asked only of others.
    fn arriving(&self, of_detail: impl FnOnce(&Detailed) -> Interval<Color>) -> Interval<Color> {
        let constant = self.source.declared.color.map(|color| Interval::exact(self.decoded(color.into())));
        let stored = constant.unwrap_or_else(|| of_detail(self.detailed()));
        stored.widened_by_share(Color::splat(STORAGE_ALLOWANCE)).map(|radiance| radiance.max(Color::ZERO) * self.gain)
    }

    /// What a camera sees within `angle` radians of a direction.
    pub fn seen(&self, direction: DVec3, angle: f64) -> Interval<Color> {
        self.arriving(|detailed| detailed.seen(Cone { axis: self.own(direction), angle }))
    }

    /// Irradiance over π, which is the radiance of a white Lambert surface.
    pub(super) fn diffuse(&self, normals: NormalCone, convention: &Convention) -> Interval<Color> {
        self.arriving(|detailed| {
            let axis = self.own(normals.axis);
            let is_chained = convention.prefilter == Prefilter::LevelOnLevel;
            if let Some(given) = self.source.declared.harmonics.as_deref().filter(|_| !self.is_decoded) {
                let mut range = over_cone(given, COSINE_BANDS, axis, normals.angle);
                for [constant, linear, quadratic, ..] in CHAIN_BANDS.into_iter().filter(|_| is_chained) {
                    range.include(&over_cone(given, [constant, linear, quadratic], axis, normals.angle));
                }
                return range.widened_by_share(Color::splat(HARMONICS_ALLOWANCE));
            }
            let cone = Cone { axis, angle: normals.angle + IRRADIANCE_TEXEL_ALLOWANCE };
            let mut range = detailed.under_cosine(cone);
            range.include(&match is_chained {
                true => detailed.under_chain(cone),
                // Many engines keep only nine harmonics of an image.
                false => over_cone(&detailed.harmonics, COSINE_BANDS, axis, normals.angle),
            });
            range.widened_by_share(Color::splat(PREFILTER_ALLOWANCE))
        })
    }

    /// The true mean under the lobe, in an envelope that also holds the split sum along the mirror or the lobe's own axis.
    pub(super) fn specular(&self, reflection: &Reflection, convention: &Convention) -> Interval<Color> {
        let &Reflection { normals, toward_eye, eye_error, roughness, f0 } = reflection;
        self.arriving(|detailed| {
            let (normal, toward_eye) = (self.own(normals.axis), self.own(toward_eye));
            let mirror = (-toward_eye).reflect(normal);
            let angle = 2.0 * normals.angle + eye_error;
            // Engines lean the mirror direction towards the normal, by up to r².
            let leaning = mirror.lerp(normal, roughness.high.square()).normalize_or(normal);
            let axis = (mirror + leaning).normalize_or(normal);
            let cone = Cone { axis, angle: angle + axis.distance(mirror) };
            let mut range = blurred(detailed, cone, roughness, convention.prefilter);
            range.value = detailed.under_lobe(normal, toward_eye, roughness.value.square().max(1e-3), f0);
            range.include(&Interval::exact(range.value));
            range.widened_by_share(Color::splat(PREFILTER_ALLOWANCE))
        })
    }

    /// A part of [`Self::diffuse`] for any cone that holds `normal`.
    pub(super) fn diffuse_at(&self, normal: DVec3, convention: &Convention) -> Interval<Color> {
        if self.source.declared.harmonics.is_some() {
            return self.diffuse(NormalCone { axis: normal, angle: 0.0 }, convention);
        }
        self.arriving(|detailed| {
            let axis = self.own(normal);
            let place = RadianceMap::place(axis);
            let mut range = Interval::exact(detailed.in_level(0, place));
            range.include(&Interval::exact(match convention.prefilter {
                Prefilter::LevelOnLevel => detailed.in_longest_chain(place),
                _ => harmonics_at(&detailed.harmonics, axis, COSINE_BANDS),
            }));
            range.widened_by_share(Color::splat(WITNESS_ALLOWANCE))
        })
    }

    /// A part of [`Self::specular`]: the two levels nearest to a roughness, along a direction that an engine may read.
    pub(super) fn specular_at(&self, reflected: DVec3, roughness: f64) -> Interval<Color> {
        self.arriving(|detailed| {
            let place = RadianceMap::place(self.own(reflected));
            let [blurrier, sharper] = levels_round(roughness.square()).map(|level| detailed.in_level(level, place));
            Interval::between(blurrier, sharper).widened_by_share(Color::splat(WITNESS_ALLOWANCE))
        })
    }
}

/// What any prefiltered copy may give for a roughness.
fn blurred(detailed: &Detailed, cone: Cone, roughness: Interval, prefilter: Prefilter) -> Interval<Color> {
    let (alpha, cone) = (roughness.square(), cone.widened(LEVEL_TEXEL_ALLOWANCE * roughness.high));
    let most = (alpha.high * BLUR_ALLOWANCE).max(FIRST_LEVEL_ALLOWANCE);
    // The chain's early steps are far narrower than the roughness that reads them.
    let narrowing = if prefilter == Prefilter::LevelOnLevel { BLUR_ALLOWANCE * alpha.low } else { 1.0 };
    let least = alpha.low * narrowing.min(BLUR_ALLOWANCE.recip());
    let mut range = detailed.over_levels(cone, Interval::new(alpha.value, least, most));
    // About α² of a lobe is in its far tail, where samples read mips so coarse that light leaks from behind the surface.
    let leaked = detailed.under_chain(cone);
    range.include(&range.zip(leaked, |own, leaked| own.lerp(leaked, most.square().min(1.0))));
    range
}

/// No harmonic of band l changes faster than l times its greatest value, which is at most √((2l + 1) / 4π) of its norm.
fn over_cone(harmonics: &[[f64; 3]], bands: [f64; 3], axis: DVec3, angle: f64) -> Interval<Color> {
    let slope = |band: usize| {
        let terms = harmonics.iter().take((band + 1) * (band + 1)).skip(band * band);
        let norm = terms.map(|&term| DVec3::from(term) * DVec3::from(term)).sum::<DVec3>().map(f64::sqrt);
        norm * (bands[band] * band as f64 * ((2 * band + 1) as f64 / (4.0 * std::f64::consts::PI)).sqrt())
    };
    Interval::around(harmonics_at(harmonics, axis, bands), (slope(1) + slope(2)) * angle)
}
