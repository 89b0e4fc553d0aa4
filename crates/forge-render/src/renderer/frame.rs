//! The frame transaction.

use std::sync::Arc;

use super::device_state::Recipe;
use super::{Renderer, timing};
use crate::extract::Baked;
use crate::pipeline::{BAKE, Draft, PREFILTER};
use crate::timing::Submitted;
use crate::{
    AntiAliasing, Binner, Capabilities, Extraction, GraphListing, Owners, Phase, PipelineId, RenderError,
    TimingFailure, TimingMode, World,
};

impl Renderer {
    /// Draws the meshes and lights of all `worlds`, and returns the frame's number, counted from 1.
    ///
    /// It first waits for the frame before. Bad fog does not fail a frame: it is drawn with the last known good, and listeners are told.
    ///
    /// # Errors
    /// Any other invalid component, or a GPU failure. The last accepted frame, its fog, its sky and its history then stay.
    #[cfg(not(target_family = "wasm"))]
    pub fn draw(&mut self, worlds: &[&World], owners: Owners) -> Result<u64, RenderError> {
        pollster::block_on(self.draw_async(worlds, owners))
    }

    /// [`Renderer::draw`], as a future. The frame is pending until the device has answered for all of its commands.
    ///
    /// If the future is dropped before that, the frame is not accepted, and nothing can be read until another is.
    pub async fn draw_async(&mut self, worlds: &[&World], owners: Owners) -> Result<u64, RenderError> {
        let capture = self.captures.armed();
        let submitted = self.transact(worlds, owners, capture.is_some()).await;
        if let Err(error) = &submitted {
            self.extractor.temporal.abort(error);
            self.extractor.environment.abort(error);
        }
        let drawn = submitted.as_ref().map(|_| self.frame).map_err(RenderError::clone);
        if let Some(capture) = capture {
            let measured = |work: &Submitted| work.stopwatch.is_some() || work.binning.is_some();
            let work = submitted.map_err(timing::submit_failure);
            capture.frame.get_or_init(|| {
                work.and_then(|work| Some(work).filter(measured).ok_or(TimingFailure::TimestampWriteUnavailable))
            });
        }
        drawn
    }

    /// As [`Renderer::draw`], but skips the frame, and returns none, if the GPU is still busy with the one before.
    ///
    /// # Errors
    /// As for [`Renderer::draw`].
    #[cfg(not(target_family = "wasm"))]
    pub fn try_draw(&mut self, worlds: &[&World], owners: Owners) -> Result<Option<u64>, RenderError> {
        pollster::block_on(self.try_draw_async(worlds, owners))
    }

    /// [`Renderer::try_draw`], as a future.
    pub async fn try_draw_async(&mut self, worlds: &[&World], owners: Owners) -> Result<Option<u64>, RenderError> {
        if self.lifecycle.pending().is_some() && self.lifecycle.device()?.gpu.is_busy() {
            return Ok(self.lifecycle.begin_frame());
        }
        self.draw_async(worlds, owners).await.map(Some)
    }

    async fn transact(
        &mut self,
        worlds: &[&World],
        owners: Owners,
        is_captured: bool,
    ) -> Result<Submitted, RenderError> {
        self.settle().await?;
        self.surface.check()?;
        let overflowed = self.clusters().and_then(|clusters| clusters.failure).is_some();
        let (recipe, submitted) = self.submit(worlds, owners, is_captured).await?;

        let (snapshot, generation) = (&recipe.snapshot, self.lifecycle.device()?.gpu.generation);
        let bad_fog = self.extractor.fog.accept(&snapshot.fog);
        self.extractor.environment.accept(Some(snapshot), generation, bakes_of(&self.listing));
        self.extractor.temporal.accept(&snapshot.view, snapshot.taa.as_ref(), &recipe.plan.uncovered);
        self.extractor.scene.accept();
        let before = self.retained.replace(Arc::clone(&recipe));
        let known = before.as_ref().map_or(&[][..], |before| &before.snapshot.draws.inspection.warnings);
        let warnings = snapshot.draws.inspection.warnings.iter().filter(|warning| !known.contains(warning)).cloned();
        let overflow = self.clusters().and_then(|clusters| clusters.failure).filter(|_| !overflowed);
        let failed_features = self.features.news();
        self.notify(bad_fog.into_iter().chain(overflow).chain(warnings).chain(failed_features));
        let unshown = self.present().await.err();
        self.notify(unshown.into_iter());
        Ok(submitted)
    }

    async fn submit(
        &mut self,
        worlds: &[&World],
        owners: Owners,
        is_captured: bool,
    ) -> Result<(Arc<Recipe>, Submitted), RenderError> {
        let (gpu, settings) = (&self.lifecycle.device()?.gpu, self.settings.clone());
        let capabilities = Capabilities {
            compute: gpu.has_compute(),
            blending: gpu.blends(settings.format.texture_format()),
            indirect: gpu.has_indirect_calls(),
        };
        let is_binned_on_gpu = capabilities.compute && self.captures.options().mode != TimingMode::CpuControl;
        let mut laps = self.profiler.start(self.frame + 1);

        let snapshot = Arc::new(self.extractor.extract((worlds, owners), &settings, gpu, self.frame + 1)?);
        let multisamples = settings.pipeline != PipelineId::Hdrp && gpu.multisamples(settings.format.texture_format());
        if snapshot.view.camera.anti_aliasing == AntiAliasing::Msaa && !multisamples {
            return Err(RenderError::MsaaUnsupported { pipeline: settings.pipeline.name(), format: settings.format });
        }
        snapshot.lights.check_budgets(settings.pipeline == PipelineId::Hdrp)?;
        let (eye, size) = (snapshot.view.eye, [settings.width, settings.height]);
        let mut frames = self.features.extract(&Extraction { worlds, owners, eye, size, capabilities });
        laps.end(Phase::Extract);

        self.features.prepare(&mut frames, (&self.shaders, &mut self.reflections, capabilities));
        self.graphs += 1;
        let binner = if is_binned_on_gpu { Binner::Gpu } else { Binner::Cpu };
        let draft = Draft::new((&snapshot, &settings), binner, self.graphs, |pipeline, graph| {
            let custom = self
                .pipelines
                .iter()
                .find(|known| known.id == pipeline)
                .ok_or(RenderError::PipelineUnknown { pipeline })?;
            custom.build((&self.shaders, &mut self.reflections, capabilities), graph)
        })?;
        if let PipelineId::Custom(pipeline) = settings.pipeline {
            draft.check().map_err(|cause| RenderError::PipelineFailed { pipeline, cause: cause.into() })?;
        }

        let number = self.lifecycle.begin_frame().unwrap_or_default();
        loop {
            let plan = Arc::new(self.features.contribute(&frames, draft.clone()).finish(settings.output));
            let recipe = Recipe {
                snapshot: Arc::clone(&snapshot),
                settings: settings.clone(),
                shaders: self.shaders.clone(),
                plan,
            };
            match self.on_device(async |device| device.draw(&recipe, is_captured, &mut laps).await).await {
                // What wgpu refused is not tried again; the frame is drawn without it.
                Err(ref failure @ RenderError::FeatureDrawRecordingFailed { feature, .. }) => {
                    self.features.fail(feature, failure)
                }
                drawn => {
                    let (listing, submitted) = drawn.inspect_err(|_| self.lifecycle.end_frame(number, false))?;
                    (self.frame, self.listing) = (self.frame + 1, listing);
                    self.accepted_attempt = number;
                    self.profiler.keep(laps);
                    return Ok((Arc::new(recipe), submitted));
                }
            }
        }
    }
}

pub(super) fn bakes_of(listing: &GraphListing) -> Baked {
    let ran = |name| listing.passes.iter().any(|pass| pass.name == name);
    Baked { atmosphere: ran(BAKE), environment: ran(PREFILTER) }
}
