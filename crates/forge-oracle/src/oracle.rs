//! The oracle's public face: exact values and acceptable ranges, pixel by pixel.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, dvec2};

use crate::candidate::{Candidate, Role};
use crate::convention::Convention;
use crate::estimate::{Bounds, Estimate};
use crate::explain::{self, Explanation};
use crate::fault::{self, Fault};
use crate::footprint::Footprint;
use crate::geometry::{CORNERS, Geometry, Patch, Scanline, Sight, Variants, blended_sheets, sheets};
use crate::layers::{self, Layer};
use crate::model::{self, Model, Settings};
use crate::number::{Color, Interval, Real};
use crate::rounding::{ALPHA_ALLOWANCE, ROUNDING, with_shader_allowance};
use crate::sampling::Sampling;
use crate::scene::{AlphaMode, Assembly, Medium, Overlay, Scene, SceneError, Slip};
use crate::shading::environment::Source;

/// From a pixel's top left. These are the standard four of Vulkan, Direct3D and Metal.
const SAMPLE_POSITIONS: [DVec2; 4] =
    [dvec2(0.375, 0.125), dvec2(0.875, 0.375), dvec2(0.125, 0.625), dvec2(0.625, 0.875)];

/// A pixel that only one surface, or only the background, can show. It is cheap to shade again with other faults.
#[derive(Clone)]
pub struct Sample {
    pixel: DVec2,
    patch: Option<Patch>,
    /// Of the geometry that the patch is in.
    assembly: Assembly,
}

/// A scene, ready to be asked about any pixel from any thread.
pub struct Oracle {
    pub(crate) geometry: Arc<Geometry>,
    variants: Arc<Variants>,
    settings: Arc<Settings>,
    faults: Vec<Fault>,
    pub(crate) model: Model,
    background: [f64; 4],
    overlay: Option<Overlay>,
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
        let variants = Variants::new(scene, sampling, model::assembly(&convention));
        let settings = Settings::of(scene, Source::of(scene), convention, sampling);
        Ok(Self::of_parts(scene, Arc::new(variants), settings))
    }

    fn of_parts(scene: &Scene, variants: Arc<Variants>, settings: Settings) -> Self {
        let geometry = variants.get(model::assembly(&settings.convention));
        Self {
            model: Model::new(&settings, &geometry.view),
            geometry,
            variants,
            settings: Arc::new(settings),
            faults: Vec::new(),
            background: scene.background,
            overlay: scene.overlay,
        }
    }

    /// An oracle with this one's convention and sampling, for `edited`, which is `original` as a renderer misread it.
    ///
    /// It shares this one's geometry and environment where they are unchanged. `original` is this one's scene.
    ///
    /// # Errors
    /// If `edited` is not valid.
    #[doc(hidden)]
    pub fn of_edited(&self, original: &Scene, edited: &Scene, slip: Option<Slip>) -> Result<Self, SceneError> {
        edited.validate()?;
        let (convention, sampling) = (self.settings.convention, self.variants.sampling);
        let variants = match slip.is_none() && Geometry::is_same(original, edited) {
            true => Arc::clone(&self.variants),
            false => Arc::new(Variants::new(edited, sampling, Assembly { slip, ..model::assembly(&convention) })),
        };
        let environment = match original.environment == edited.environment && original.sun() == edited.sun() {
            true => self.settings.environment.clone(),
            false => Source::of(edited),
        };
        Ok(Self::of_parts(edited, variants, Settings::of(edited, environment, convention, sampling)))
    }

    /// How many faces it may draw, which is the measure of what it costs to build.
    #[doc(hidden)]
    pub fn face_count(&self) -> usize {
        self.geometry.facets.len()
    }

    /// Whether the [`Sample`]s of one serve the other.
    #[doc(hidden)]
    pub fn shares_geometry(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.variants, &other.variants)
    }

    /// The same scene as a renderer with `faults` draws it. Geometry is shared, so this is cheap, but for the first
    /// fault that moves vertices or changes their tangents.
    #[must_use]
    pub fn with_faults(&self, faults: &[Fault]) -> Self {
        let faults = [&self.faults, faults].concat();
        let model = fault::model(&self.settings, &faults, &self.geometry.view);
        Self {
            geometry: self.variants.get(model.assembly),
            variants: Arc::clone(&self.variants),
            model,
            settings: Arc::clone(&self.settings),
            faults,
            ..*self
        }
    }

    pub(crate) fn scanline(&self, y: u32, columns: Range<u32>) -> Scanline<'_> {
        Scanline::new(&self.geometry, (y, columns), self.model.pixel_offset, self.model.binding)
    }

    fn scan_line(&self, line: &Scanline, columns: impl Iterator<Item = u32>, mut visit: impl FnMut(u32, &[Candidate])) {
        let mut candidates = Vec::new();
        line.scan(columns, |x, sight| {
            self.collect(sight, &mut candidates);
            visit(x, &candidates);
        });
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
                let footprint = Footprint::new(&self.geometry, &self.model, patch, sight.pixel);
                explanation = explain::surface(&footprint, point, &self.model.shader, &self.geometry.view);
            } else if self.backdrop(sight.pixel).is_subject {
                explanation = explain::sky(
                    self.backdrop(sight.pixel).radiance.0.value,
                    sight.pixel,
                    &self.model.shader,
                    &self.geometry.view,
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
        self.scan_line(&self.scanline(y, columns.clone()), columns, visit);
    }

    /// As [`Self::scan`], for any columns in ascending order.
    #[doc(hidden)]
    pub fn scan_among(&self, y: u32, columns: impl Iterator<Item = u32>, visit: impl FnMut(u32, &[Candidate])) {
        self.scan_line(&self.scanline(y, 0..self.geometry.view.width), columns, visit);
    }

    /// As [`Self::scan`] of a whole row, for one of the four samples of each pixel under MSAA.
    pub fn scan_sample(&self, y: u32, sample: usize, visit: impl FnMut(u32, &[Candidate])) {
        let line = Scanline::of_samples(&self.geometry, y, SAMPLE_POSITIONS[sample % 4] - 0.5, self.model.binding);
        self.scan_line(&line, 0..self.geometry.view.width, visit);
    }

    /// A pixel of which a stage of post-processing is known to give this, so that it can be carried through the rest.
    pub fn given(&self, [x, y]: [u32; 2], known: &Bounds) -> Candidate {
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
            radiance: Estimate(with_shader_allowance(Interval::exact(DVec3::new(red, green, blue)))),
            alpha: [alpha; 3],
            clipped: None,
            late_fog: None,
        }
    }

    /// None at an edge, where the pixel may show several things, and under a blended surface.
    pub fn sample(&self, x: u32, y: u32) -> Option<Sample> {
        let mut sample = None;
        Scanline::new(&self.geometry, (y, x..x.saturating_add(1)), DVec2::ZERO, self.model.binding).scan(
            x..x.saturating_add(1),
            |_, sight| {
                let body = |patch: &Patch| self.geometry.facets[patch.facet as usize].body;
                let patch = sight.hit.map(|hit| sight.patches[hit].clone());
                let is_alone = sight.patches.iter().all(|other| Some(body(other)) == patch.as_ref().map(body));
                sample = (is_alone && sight.blended.is_empty() && sight.may_be_background == patch.is_none())
                    .then_some(Sample { pixel: sight.pixel, patch, assembly: self.geometry.assembly });
            },
        );
        sample
    }

    /// The exact value at a sample of this oracle, or of one that it was made from, with no range round it.
    pub fn shade(&self, Sample { pixel, patch, assembly }: &Sample) -> Candidate {
        if assembly.reverses_weights != self.geometry.assembly.reverses_weights {
            // The vertices have moved, so the pixel may show another face.
            let (x, mut central) = (pixel.x as u32, self.background());
            self.scan(pixel.y as u32, x..x + 1, |_, candidates| central = candidates[0]);
            return Candidate { radiance: Estimate(Interval::exact(central.radiance.0.value)), ..central };
        }
        let shown = *pixel + self.model.pixel_offset;
        let Some(patch) = patch else {
            let backdrop = self.backdrop(shown);
            let radiance = Estimate(Interval::exact(backdrop.radiance.0.value));
            return self.overlaid(*pixel, Candidate { radiance, ..backdrop });
        };
        let footprint = Footprint::at_middle(&self.geometry, &self.model, patch, *pixel);
        let facet = &self.geometry.facets[patch.facet as usize];
        let point = facet.cast(&self.geometry.bodies[facet.body], &self.geometry.view, shown);
        let radiance = footprint.shade(point.unwrap_or_else(|| patch.polygon.centroid()));
        self.overlaid(*pixel, self.surface(&footprint, Interval::exact(radiance.value)))
    }

    /// Exposure and the tone curve, on a candidate's `radiance` as it was stored.
    pub fn map_tone(&self, radiance: Estimate, candidate: &Candidate) -> Estimate {
        let mapped = self.model.tone.map(radiance.0);
        Estimate(match (self.model.late_fog, self.model.shader.fog, candidate.late_fog) {
            (Some(blend), Some(fog), Some(opacity)) => {
                blend(mapped, fog.color.into(), opacity, self.model.shader.terms.convention.encoding)
            }
            _ => mapped,
        })
    }

    /// Display encoding.
    pub fn encode(&self, linear: Estimate) -> Estimate {
        Estimate((self.model.encoding)(linear.0))
    }

    fn surface(&self, footprint: &Footprint, radiance: Interval<Color>) -> Candidate {
        let alpha = self.model.opaque_alpha.map_or(Interval::exact(1.0), |written| {
            written(footprint.inputs.map(|inputs| inputs.alpha), footprint.fog_opacity())
        });
        Candidate {
            object: Some(footprint.object()),
            opaque_object: Some(footprint.object()),
            role: Role::Central,
            is_subject: true,
            radiance: Estimate(radiance),
            alpha: [alpha.value, alpha.low, alpha.high],
            held: [0.0; 4],
            overlay: None,
            clipped: None,
            late_fog: self
                .model
                .late_fog
                .map(|_| self.model.shader.deferred_fog(footprint.fog_opacity(), footprint.surface.medium)),
        }
    }

    /// Whether it models a correct renderer, or one that is correct for other lights, with nothing drawn over the scene.
    ///
    /// A rectangle's bound needs a whole patch.
    pub(crate) fn has_witnesses(&self) -> bool {
        self.faults.iter().all(|fault| matches!(fault, Fault::ShadowMissing | Fault::LightGain(_)))
            && self.overlay.is_none()
            && self.model.shader.indirect.rects.is_empty()
    }

    /// What is behind every surface: the sky or the environment, if one is drawn.
    pub(crate) fn backdrop(&self, pixel: DVec2) -> Candidate {
        let Geometry { sky, view, .. } = &*self.geometry;
        let environment = self.model.shader.indirect.environment.as_ref().filter(|own| own.is_background());
        if sky.is_none() && environment.is_none() {
            return self.background();
        }
        let middle = view.far_along(pixel);
        let corners = CORNERS.map(|corner| view.far_along(pixel + corner * self.geometry.subpixel_step));
        let leaving = match (sky, environment) {
            (Some(sky), _) => {
                let direction = |end: DVec3| view.direction_to_world(-view.toward_eye(end));
                let texel = sky.read(direction(middle), &corners.map(direction), self.model.binding);
                texel.map(|texel| texel.truncate() * sky.intensity)
            }
            (None, environment) => {
                // A renderer may read a mip level whose texels are two pixels wide.
                let angle = view.toward_eye(middle).distance(view.toward_eye(view.far_along(pixel + 2.0)));
                environment.expect("one of the two is drawn").seen(-view.toward_eye(middle), angle)
            }
        };

        let shader = &self.model.shader;
        let position_error = 4.0 * ROUNDING * (view.far + view.eye.length());
        let opacity = |end| shader.fog_opacity(end, position_error, view);
        let fogged = |color, opacity| shader.fogged(Interval::exact(color), opacity, Medium::Skybox, false);
        let mut radiance = fogged(leaving.value, opacity(middle));
        for opacity in corners.into_iter().chain([middle]).map(opacity) {
            radiance.include(&fogged(leaving.low, opacity));
            radiance.include(&fogged(leaving.high, opacity));
        }
        let radiance = Estimate(with_shader_allowance(radiance));
        Candidate { is_subject: true, radiance, alpha: [1.0; 3], ..self.background() }
    }

    fn overlaid(&self, pixel: DVec2, candidate: Candidate) -> Candidate {
        let covers = |overlay: &Overlay| {
            (0..2).all(|axis| {
                (0.0..f64::from(overlay.size[axis]))
                    .contains(&(pixel[axis] - self.model.pixel_offset[axis] - f64::from(overlay.corner[axis])))
            })
        };
        let premultiplied = |overlay: Overlay| (DVec3::from(overlay.color).extend(1.0) * overlay.opacity).into();
        Candidate { overlay: self.overlay.filter(covers).map(premultiplied), ..candidate }
    }

    fn layers(&self, sight: &Sight) -> Vec<Layer> {
        let opaque = sight.hit.map(|hit| &sight.patches[hit]);
        let behind = opaque.and_then(|patch| patch.hit_depth(&self.geometry)).unwrap_or(f64::INFINITY);
        let is_met =
            |patch: &Patch| patch.hit_depth(&self.geometry).is_some_and(|depth| depth <= behind * (1.0 + 1e-12));
        let layer = |index: usize, covers| {
            let patch = &sight.blended[index];
            // A ray along a shared edge meets both faces, and a rasteriser draws one.
            let is_hit = is_met(patch)
                && !sight.blended[..index].iter().any(|other| patch.adjoins(other, &self.geometry) && is_met(other));
            let footprint = Footprint::new(&self.geometry, &self.model, patch, sight.pixel);
            let mut color = footprint.radiance(is_hit);
            footprint.strays().for_each(|stray| color.include(&stray));
            let is_additive = self.geometry.body_of(patch.facet).paint.alpha.mode == AlphaMode::Additive;
            Layer {
                object: footprint.object(),
                color: with_shader_allowance(color),
                alpha: footprint.inputs.map(|inputs| inputs.alpha).widened_by_share(ALPHA_ALLOWANCE),
                is_additive,
                blending: self.model.blending,
                depths: patch.depths,
                covers,
                is_hit,
                is_coplanar: opaque.is_some_and(|opaque| patch.is_coplanar_with(opaque, &self.geometry)),
            }
        };
        blended_sheets(&self.geometry, sight.blended)
            .iter()
            .filter_map(|sheet| sheet.patches.iter().map(|&index| layer(index, sheet.covers)).reduce(Layer::joined))
            .collect()
    }

    pub(crate) fn collect(&self, sight: &Sight, candidates: &mut Vec<Candidate>) {
        candidates.clear();
        let layers = self.layers(sight);
        let mut outcomes = Vec::new();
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
            let footprint = Footprint::new(&self.geometry, &self.model, patch, sight.pixel);
            let is_hit = sight.hit == Some(index);
            let role = match sight.hit {
                _ if is_hit || central_sheet.contains(&index) => Role::Central,
                Some(hit) if patch.is_coplanar_with(&sight.patches[hit], &self.geometry) => Role::Coplanar,
                _ => Role::Rival,
            };
            central = central.or(is_hit.then_some(candidates.len()));
            for radiance in [footprint.radiance(is_hit)].into_iter().chain(footprint.strays()) {
                let candidate = Candidate { role, ..self.surface(&footprint, with_shader_allowance(radiance)) };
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
    pub(crate) fn central_sheet(&self, sight: &Sight) -> Vec<usize> {
        let Some(hit) = sight.hit.filter(|_| sight.patches.len() > 1) else { return Vec::new() };
        let mut sheets = sheets(&self.geometry, sight.patches).into_iter().map(|sheet| sheet.patches);
        sheets.find(|patches| patches.contains(&hit)).unwrap_or_default()
    }
}
