//! The oracle's public face: exact values and acceptable ranges, pixel by pixel.

use std::ops::Range;

use glam::DVec3;

use crate::footprint::Footprint;
use crate::geometry::{Sight, Stage, scan_row};
use crate::scene::{Scene, SceneError};
use crate::shading::Shader;
use crate::{Convention, Estimate, Explanation, explain};

/// Pixels. Vulkan, OpenGL and so WebGPU promise no more than 4 bits of sub-pixel precision.
pub const COARSEST_SUBPIXEL_STEP: f64 = 1.0 / 16.0;

/// Error of the well-conditioned part of an f32 shader: some hundred roundings and a few powers.
const RELATIVE_ERROR: f64 = 2e-5;
const ABSOLUTE_ERROR: f64 = 1e-7;

/// A surface, or the background, that a correct renderer may show at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The index in the scene's objects; none for the background.
    pub object: Option<usize>,
    /// Its `linearHdr` colour, before it is stored in any format.
    pub radiance: Estimate,
    /// Its alpha.
    pub alpha: f64,
}

/// A scene, ready to be asked about any pixel from any thread.
pub struct Oracle {
    stage: Stage,
    shader: Shader,
    background: [f64; 4],
}

impl Oracle {
    /// An oracle whose ranges hold for any conforming rasteriser.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn new(scene: &Scene, convention: Convention) -> Result<Self, SceneError> {
        Self::with_subpixel_step(scene, convention, COARSEST_SUBPIXEL_STEP)
    }

    /// An oracle for a rasteriser that snaps vertices to `step` pixels.
    ///
    /// A step coarser than [`COARSEST_SUBPIXEL_STEP`] earns no more slack than that.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn with_subpixel_step(scene: &Scene, convention: Convention, step: f64) -> Result<Self, SceneError> {
        scene.validate()?;
        let stage = Stage::new(scene, COARSEST_SUBPIXEL_STEP.min(step).max(1.0 / 65536.0));
        Ok(Self { shader: Shader::new(scene, &stage.view, convention), stage, background: scene.background })
    }

    /// The exact `linearHdr` RGBA at the centre of a pixel, counted from the top left.
    pub fn radiance(&self, x: u32, y: u32) -> [f64; 4] {
        self.explain(x, y).radiance
    }

    /// [`Self::radiance`], with every term behind it.
    pub fn explain(&self, x: u32, y: u32) -> Explanation {
        let mut explanation = Explanation::background(self.background);
        scan_row(&self.stage, y, x..x.saturating_add(1), |_, sight| {
            let Some(patch) = sight.hit.map(|hit| &sight.patches[hit]) else { return };
            let footprint = Footprint::new(&self.stage, &self.shader, patch, sight.pixel);
            if let Some(point) = patch.centre {
                explanation = explain::surface(&footprint, point, &self.shader, &self.stage.view);
            }
        });
        explanation
    }

    /// Calls `visit` with each x in `columns` of row `y`, and everything that pixel may show.
    ///
    /// There is at least one candidate, and the first is what the central ray sees.
    pub fn scan(&self, y: u32, columns: Range<u32>, mut visit: impl FnMut(u32, &[Candidate])) {
        let mut candidates = Vec::new();
        scan_row(&self.stage, y, columns, |x, sight| {
            self.collect(sight, &mut candidates);
            visit(x, &candidates);
        });
    }

    /// The background, as a candidate.
    pub fn background(&self) -> Candidate {
        let [red, green, blue, alpha] = self.background;
        Candidate { object: None, radiance: with_arithmetic(Estimate::point(DVec3::new(red, green, blue))), alpha }
    }

    fn collect(&self, sight: &Sight, candidates: &mut Vec<Candidate>) {
        candidates.clear();
        let mut central = None;
        for (index, patch) in sight.patches.iter().enumerate() {
            let (footprint, is_hit) =
                (Footprint::new(&self.stage, &self.shader, patch, sight.pixel), sight.hit == Some(index));
            central = central.or(is_hit.then_some(candidates.len()));
            let surface = |radiance| Candidate {
                object: Some(footprint.object()),
                radiance: with_arithmetic(radiance),
                alpha: 1.0,
            };
            candidates.push(surface(footprint.radiance(is_hit)));
            candidates.extend(footprint.strays().map(surface));
        }
        if sight.may_be_background {
            candidates.push(self.background());
        }
        let central = central.unwrap_or(candidates.len() - 1);
        candidates.swap(0, central);
    }
}

fn with_arithmetic(radiance: Estimate) -> Estimate {
    Estimate {
        value: radiance.value,
        low: radiance.low - radiance.low.abs() * RELATIVE_ERROR - ABSOLUTE_ERROR,
        high: radiance.high + radiance.high.abs() * RELATIVE_ERROR + ABSOLUTE_ERROR,
    }
}
