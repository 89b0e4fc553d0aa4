//! The oracle's public face: exact values and acceptable ranges, pixel by pixel.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, dvec2};

use crate::estimate::{ABSOLUTE_ERROR, Factor, ROUNDING};
use crate::fault::Model;
use crate::footprint::Footprint;
use crate::geometry::{Patch, Scanline, Sight, Stage, blended_sheets, sheets};
use crate::layers::{self, Clipped, Layer};
use crate::scene::{AlphaMode, Medium, Overlay, Scene, SceneError};
use crate::shading::{Shader, fog};
use crate::{Convention, Estimate, Explanation, Fault, Sampling, ToneMapper, explain, post, srgb};

/// From a pixel's top left. These are the standard four of Vulkan, Direct3D and Metal.
const SAMPLE_POSITIONS: [DVec2; 4] =
    [dvec2(0.375, 0.125), dvec2(0.875, 0.375), dvec2(0.125, 0.625), dvec2(0.625, 0.875)];

/// Error of the well-conditioned part of an f32 shader: some hundred roundings and a few powers.
const RELATIVE_ERROR: f64 = 2e-5;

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
    pub(crate) clipped: Option<Clipped>,
    /// Fog that a fault leaves until after the tone curve.
    pub(crate) late_fog: Option<Factor>,
}

/// A pixel that only one surface, or only the background, can show. It is cheap to shade again with other faults.
#[derive(Clone)]
pub struct Sample {
    pixel: DVec2,
    patch: Option<Patch>,
}

/// A scene, ready to be asked about any pixel from any thread.
pub struct Oracle {
    pub(crate) stage: Arc<Stage>,
    pub(crate) shader: Shader,
    tone: ToneMapper,
    background: [f64; 4],
    pub(crate) overlay: Option<Overlay>,
}

impl Oracle {
    /// An oracle whose ranges hold for any conforming rasteriser.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn new(scene: &Scene, convention: Convention) -> Result<Self, SceneError> {
        Self::with_sampling(scene, convention, Sampling::default())
    }

    /// An oracle for a rasteriser that snaps vertices to `step` pixels.
    ///
    /// A step coarser than [`COARSEST_SUBPIXEL_STEP`](crate::COARSEST_SUBPIXEL_STEP) earns no more slack than that.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn with_subpixel_step(scene: &Scene, convention: Convention, step: f64) -> Result<Self, SceneError> {
        Self::with_sampling(scene, convention, Sampling { subpixel_step: step, ..Sampling::default() })
    }

    /// An oracle for a GPU that places its samples so finely.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn with_sampling(scene: &Scene, convention: Convention, sampling: Sampling) -> Result<Self, SceneError> {
        scene.validate()?;
        let sampling = sampling.conforming();
        let stage = Stage::new(scene, sampling);
        let model = Model {
            lights: scene.lights.clone(),
            fog: scene.fog,
            camera: scene.camera.clone(),
            convention,
            flaws: Default::default(),
            subtexel_step: sampling.subtexel_step,
        };
        Ok(Self::assemble(Arc::new(stage), model, scene.background, scene.overlay))
    }

    /// The same scene as a renderer with `faults` draws it. The geometry is shared, so this is cheap.
    #[must_use]
    pub fn with_faults(&self, faults: &[Fault]) -> Self {
        let mut model = self.shader.model.clone();
        faults.iter().for_each(|&fault| model.commit(fault));
        Self::assemble(Arc::clone(&self.stage), model, self.background, self.overlay)
    }

    fn assemble(stage: Arc<Stage>, model: Model, background: [f64; 4], overlay: Option<Overlay>) -> Self {
        Self { tone: ToneMapper::of(&model), shader: Shader::new(model, &stage.view), stage, background, overlay }
    }

    fn offset(&self) -> DVec2 {
        self.shader.model.flaws.pixel_offset
    }

    pub(crate) fn scanline(&self, y: u32, columns: Range<u32>) -> Scanline<'_> {
        Scanline::new(&self.stage, (y, columns), self.offset(), &self.shader.model.flaws)
    }

    /// The exact `linearHdr` RGBA at the centre of a pixel, counted from the top left.
    pub fn radiance(&self, x: u32, y: u32) -> [f64; 4] {
        self.explain(x, y).radiance
    }

    /// [`Self::radiance`], with every term behind it.
    pub fn explain(&self, x: u32, y: u32) -> Explanation {
        let mut explanation = Explanation::background(self.background);
        self.scanline(y, x..x.saturating_add(1)).scan(x..x.saturating_add(1), |_, sight| {
            if let Some((patch, point)) =
                sight.hit.map(|hit| &sight.patches[hit]).and_then(|patch| Some((patch, patch.centre?)))
            {
                let footprint = Footprint::new(&self.stage, &self.shader, patch, sight.pixel);
                explanation = explain::surface(&footprint, point, &self.shader, &self.stage.view);
            } else if self.stage.sky.is_some() {
                explanation = explain::sky(
                    self.backdrop(sight.pixel).radiance.value,
                    sight.pixel,
                    &self.shader,
                    &self.stage.view,
                );
            }
            self.layers(sight)
                .iter()
                .filter(|layer| layer.is_hit)
                .for_each(|layer| explanation.lay(layer, self.background()));
        });
        explanation
    }

    /// Calls `visit` with each x in `columns` of row `y`, and everything that pixel may show.
    ///
    /// There is at least one candidate, and the first is what the central ray sees.
    pub fn scan(&self, y: u32, columns: Range<u32>, visit: impl FnMut(u32, &[Candidate])) {
        self.row(y).scan(columns, visit);
    }

    /// As [`Self::scan`] of a whole row, for one of the four samples of each pixel under MSAA.
    pub fn scan_sample(&self, y: u32, sample: usize, mut visit: impl FnMut(u32, &[Candidate])) {
        let (offset, mut candidates) = (SAMPLE_POSITIONS[sample % 4] - 0.5, Vec::new());
        Scanline::of_samples(&self.stage, y, offset, &self.shader.model.flaws).scan(
            0..self.stage.view.width,
            |x, sight| {
                self.collect(sight, &mut candidates);
                visit(x, &candidates);
            },
        );
    }

    /// A pixel of which a stage of post-processing is known to give this, so that it can be carried through the rest.
    pub fn given(&self, [x, y]: [u32; 2], known: &post::Bounds) -> Candidate {
        let [value, low, high] = [known.value, known.low, known.high].map(|[red, green, blue, _]| [red, green, blue]);
        let (radiance, alpha) = (Estimate::new(value, low, high), [known.value[3], known.low[3], known.high[3]]);
        self.overlaid(
            dvec2(x.into(), y.into()) + 0.5,
            Candidate { is_subject: true, radiance, alpha, ..self.background() },
        )
    }

    /// The background, as a candidate.
    pub fn background(&self) -> Candidate {
        let [red, green, blue, alpha] = self.background;
        Candidate {
            object: None,
            opaque_object: None,
            role: Role::Central,
            is_subject: false,
            held: [0.0; 4],
            overlay: None,
            radiance: with_arithmetic(Estimate::point(DVec3::new(red, green, blue))),
            alpha: [alpha; 3],
            clipped: None,
            late_fog: None,
        }
    }

    /// None at an edge, where the pixel may show several things, and under a blended surface.
    pub fn sample(&self, x: u32, y: u32) -> Option<Sample> {
        let mut sample = None;
        Scanline::new(&self.stage, (y, x..x.saturating_add(1)), DVec2::ZERO, &self.shader.model.flaws).scan(
            x..x.saturating_add(1),
            |_, sight| {
                let body = |patch: &Patch| self.stage.facets[patch.facet as usize].body;
                let patch = sight.hit.map(|hit| sight.patches[hit].clone());
                let is_alone = sight.patches.iter().all(|other| Some(body(other)) == patch.as_ref().map(body));
                sample = (is_alone && sight.veils.is_empty() && sight.may_be_background == patch.is_none())
                    .then_some(Sample { pixel: sight.pixel, patch });
            },
        );
        sample
    }

    /// The exact value at a sample of this oracle, or of one that it was made from, with no range round it.
    pub fn shade(&self, Sample { pixel, patch }: &Sample) -> Candidate {
        let exactly = |value| Estimate::point(value);
        let Some(patch) = patch else {
            let backdrop = self.backdrop(*pixel + self.offset());
            return self.overlaid(*pixel, Candidate { radiance: exactly(backdrop.radiance.value), ..backdrop });
        };
        let (footprint, facet) =
            (Footprint::at_middle(&self.stage, &self.shader, patch, *pixel), &self.stage.facets[patch.facet as usize]);
        let point = facet.cast(&self.stage.bodies[facet.body], &self.stage.view, *pixel + self.offset());
        self.overlaid(
            *pixel,
            self.surface(&footprint, exactly(footprint.shade(point.unwrap_or_else(|| patch.polygon.centroid())).value)),
        )
    }

    /// Exposure and the tone curve, on a candidate's `radiance` as it was stored.
    pub fn map_tone(&self, radiance: Estimate, candidate: &Candidate) -> Estimate {
        let mapped = self.tone.carry(radiance);
        self.shader.model.fog.zip(candidate.late_fog).map_or(mapped, |(fog, opacity)| fog::mix(mapped, &fog, opacity))
    }

    /// Display encoding.
    pub fn encode(&self, linear: Estimate) -> Estimate {
        let flaws = &self.shader.model.flaws;
        (0..flaws.encodings.unwrap_or(1))
            .fold(linear, |color, _| if flaws.gamma_22 { srgb::carry_gamma_22(color) } else { srgb::carry(color) })
    }

    pub(crate) fn surface(&self, footprint: &Footprint, radiance: Estimate) -> Candidate {
        let flaws = &self.shader.model.flaws;
        // Such fog passes through a target, which may be f16.
        let opacity = || {
            let opacity = footprint.opacity();
            Factor { low: opacity.low - 1e-3, high: opacity.high + 1e-3, ..opacity }
        };
        let alpha = flaws
            .fog_alters_alpha
            .then(opacity)
            .map_or([1.0; 3], |fog| [fog.value, fog.high, fog.low].map(|opacity| 1.0 - opacity));
        let late_fog = flaws.fog_after_tone.then(opacity);
        Candidate {
            object: Some(footprint.object()),
            opaque_object: Some(footprint.object()),
            role: Role::Central,
            is_subject: true,
            radiance,
            alpha,
            held: [0.0; 4],
            overlay: None,
            clipped: None,
            late_fog,
        }
    }

    /// What is behind every surface: the sky if there is one.
    fn backdrop(&self, pixel: DVec2) -> Candidate {
        let Stage { sky: Some(sky), view, .. } = &*self.stage else { return self.background() };
        let ends = [dvec2(-1.0, -1.0), dvec2(1.0, -1.0), dvec2(1.0, 1.0), dvec2(-1.0, 1.0)]
            .map(|corner| view.far_along(pixel + corner * self.stage.subpixel_step));
        let (middle, direction) = (view.far_along(pixel), |end: DVec3| view.direction_to_world(-view.toward_eye(end)));
        let texel = sky.read(direction(middle), &ends.map(direction), self.shader.model.flaws.srgb_as_linear);
        let fogged = |color: glam::DVec4, end: DVec3| {
            let place = (end, 4.0 * ROUNDING * (view.far + view.eye.length()));
            self.shader.fogged(Estimate::point(color.truncate() * sky.intensity), (Medium::Skybox, false), place, view)
        };
        let mut radiance = fogged(texel.value, middle);
        ends.into_iter().chain([middle]).for_each(|end| {
            [texel.low, texel.high].into_iter().for_each(|color| radiance.include(&fogged(color, end)))
        });
        Candidate { is_subject: true, radiance: with_arithmetic(radiance), alpha: [1.0; 3], ..self.background() }
    }

    fn overlaid(&self, pixel: DVec2, candidate: Candidate) -> Candidate {
        let covers = |overlay: &Overlay| {
            (0..2).all(|axis| {
                (0.0..f64::from(overlay.size[axis]))
                    .contains(&(pixel[axis] - self.offset()[axis] - f64::from(overlay.corner[axis])))
            })
        };
        let premultiplied = |overlay: Overlay| (DVec3::from(overlay.color).extend(1.0) * overlay.opacity).into();
        Candidate { overlay: self.overlay.filter(covers).map(premultiplied), ..candidate }
    }

    fn layers(&self, sight: &Sight) -> Vec<Layer> {
        let opaque = sight.hit.map(|hit| &sight.patches[hit]);
        let behind = opaque.and_then(|patch| patch.hit_depth(&self.stage)).unwrap_or(f64::INFINITY);
        let is_met = |patch: &Patch| patch.hit_depth(&self.stage).is_some_and(|depth| depth <= behind * (1.0 + 1e-12));
        let layer = |index: usize, covers| {
            let patch = &sight.veils[index];
            // A ray along a shared edge meets both faces, and a rasteriser draws one.
            let is_hit = is_met(patch)
                && !sight.veils[..index].iter().any(|other| patch.adjoins(other, &self.stage) && is_met(other));
            let footprint = Footprint::new(&self.stage, &self.shader, patch, sight.pixel);
            let (mut color, alpha) = (footprint.radiance(is_hit), footprint.coat.color.channel(3));
            footprint.strays().for_each(|stray| color.include(&stray));
            let is_additive = self.stage.body_of(patch.facet).paint.alpha.mode == AlphaMode::Additive;
            // The shader's own alpha is rounded too.
            let alpha =
                Factor { low: alpha.low * (1.0 - 8.0 * ROUNDING), high: alpha.high * (1.0 + 8.0 * ROUNDING), ..alpha };
            Layer {
                object: footprint.object(),
                color: with_arithmetic(color),
                alpha,
                is_additive,
                depths: patch.depths,
                covers,
                is_hit,
                is_coplanar: opaque.is_some_and(|opaque| patch.is_coplanar_with(opaque, &self.stage)),
            }
        };
        blended_sheets(&self.stage, sight.veils)
            .iter()
            .filter_map(|sheet| sheet.patches.iter().map(|&index| layer(index, sheet.covers)).reduce(Layer::joined))
            .collect()
    }

    pub(crate) fn collect(&self, sight: &Sight, candidates: &mut Vec<Candidate>) {
        candidates.clear();
        let (layers, mut outcomes) = (self.layers(sight), Vec::new());
        let mut add = |candidate, depths, candidates: &mut Vec<Candidate>| {
            if layers.is_empty() {
                return candidates.push(candidate);
            }
            outcomes.push(candidate);
            layers::compose(&mut outcomes, depths, &layers);
            candidates.append(&mut outcomes);
        };
        let central_sheet = self.central_sheet(sight);
        let mut central = None;
        for (index, patch) in sight.patches.iter().enumerate() {
            let footprint = Footprint::new(&self.stage, &self.shader, patch, sight.pixel);
            let is_hit = sight.hit == Some(index);
            let role = match sight.hit {
                _ if is_hit || central_sheet.contains(&index) => Role::Central,
                Some(hit) if patch.is_coplanar_with(&sight.patches[hit], &self.stage) => Role::Coplanar,
                _ => Role::Rival,
            };
            central = central.or(is_hit.then_some(candidates.len()));
            for radiance in [footprint.radiance(is_hit)].into_iter().chain(footprint.strays()) {
                let candidate = Candidate { role, ..self.surface(&footprint, with_arithmetic(radiance)) };
                add(candidate, patch.depths, candidates);
            }
        }
        let central = central.unwrap_or(candidates.len());
        if sight.may_be_background {
            let role = if sight.hit.is_some() { Role::Rival } else { Role::Central };
            add(Candidate { role, ..self.backdrop(sight.pixel) }, (f64::INFINITY, f64::INFINITY), candidates);
        }
        candidates.swap(0, central);
        if self.overlay.is_some() {
            candidates.iter_mut().for_each(|candidate| *candidate = self.overlaid(sight.pixel, *candidate));
        }
    }

    /// The patches that are joined to the one on the central ray. It is empty if that is alone.
    fn central_sheet(&self, sight: &Sight) -> Vec<usize> {
        let Some(hit) = sight.hit.filter(|_| sight.patches.len() > 1) else { return Vec::new() };
        let mut sheets = sheets(&self.stage, sight.patches).into_iter().map(|sheet| sheet.patches);
        sheets.find(|patches| patches.contains(&hit)).unwrap_or_default()
    }
}

pub(crate) fn with_arithmetic(radiance: Estimate) -> Estimate {
    Estimate {
        value: radiance.value,
        low: radiance.low - radiance.low.abs() * RELATIVE_ERROR - ABSOLUTE_ERROR,
        high: radiance.high + radiance.high.abs() * RELATIVE_ERROR + ABSOLUTE_ERROR,
    }
}
