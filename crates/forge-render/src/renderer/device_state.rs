//! Everything that lives on one device, and the GPU's part of a frame.

use std::sync::Arc;

use web_time::Instant;

use super::surface::{Blitter, Presenter};
use crate::clusters::ClusterMembership;
use crate::extract::Snapshot;
use crate::gpu::{Gpu, Held};
use crate::graph::{Graph, Kept, Recorder};
use crate::pipeline::{Binning, FramePlan};
use crate::prepare::Prepared;
use crate::profile::Laps;
use crate::readback::{Image, Output, read_words};
use crate::shaders::ShaderLibrary;
use crate::timing::{Stopwatch, Submitted};
use crate::{ColorDomain, ColorTexture, Culling, FrameSettings, GraphListing, Phase, RenderError, Tap};

/// All that decides a frame, held on the CPU so that another device can draw it again.
pub(super) struct Recipe {
    pub snapshot: Arc<Snapshot>,
    pub settings: FrameSettings,
    pub shaders: ShaderLibrary,
    pub plan: Arc<FramePlan>,
}

pub(super) struct DeviceState {
    pub presenter: Option<Presenter>,
    /// For a host's textures.
    pub blitter: Option<Blitter>,
    pub gpu: Gpu,
    /// None until the first frame, and after a failed one, which may have left broken resources.
    pub resources: Option<(Prepared, Recorder)>,
    /// The like for the known load, which must not evict a frame's targets.
    pub load_resources: Option<(Prepared, Recorder)>,
    /// The last accepted frame's images.
    pub outputs: Vec<Output>,
    pub kept: Kept,
    pub plan: Option<Arc<FramePlan>>,
    pub timestamp_queries: u64,
}

impl DeviceState {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            presenter: None,
            blitter: None,
            gpu,
            resources: None,
            load_resources: None,
            outputs: Vec::new(),
            kept: Kept::default(),
            plan: None,
            timestamp_queries: 0,
        }
    }

    /// Prepares, records and submits one frame. Nothing is submitted unless all of it is valid.
    pub async fn draw(
        &mut self,
        recipe: &Recipe,
        is_captured: bool,
        laps: &mut Laps,
    ) -> Result<(GraphListing, Submitted), RenderError> {
        let (Recipe { snapshot, settings, shaders, plan }, resources) = (recipe, self.resources.take());
        let prepare = |gpu: &Gpu| {
            let (mut prepared, recorder) = resources.unwrap_or_else(|| (Prepared::new(gpu), Recorder::default()));
            prepared.update(gpu, snapshot, settings);
            laps.end(Phase::Prepare);
            (prepared, recorder)
        };
        // If this future is dropped, they may hold a frame that was never accepted.
        let outputs = std::mem::take(&mut self.outputs);
        let ((prepared, recorder), listing, mut submitted) =
            match self.submit(prepare, shaders, &plan.graph, is_captured).await {
                Ok(submitted) => submitted,
                Err(error) => {
                    self.outputs = outputs;
                    return Err(self.blame(recipe, error).await);
                }
            };
        laps.end(Phase::Record);

        let output = |&(image, ColorTexture(id))| {
            let texture = recorder.held(&plan.graph, id)?.view()?.texture().clone();
            Some(Output { image, texture })
        };
        self.outputs = plan.images.iter().filter_map(output).collect();
        recorder.accept(&plan.graph, &mut self.kept);
        (self.resources, self.plan) = (Some((prepared, recorder)), Some(Arc::clone(plan)));
        submitted.binning = plan.binning.as_ref().and_then(|binning| binning.cpu_time);
        Ok((listing, submitted))
    }

    /// Records each author's passes apart, with nothing submitted, to learn whether wgpu's objection is to one feature.
    async fn blame(&self, Recipe { snapshot, settings, shaders, plan }: &Recipe, error: RenderError) -> RenderError {
        let (gpu, features) = (&self.gpu, plan.graph.features());
        if features.is_empty() || error.is_loss() {
            return error;
        }
        let refusal = async |author: Option<&str>| {
            let record = || {
                let mut prepared = Prepared::new(gpu);
                prepared.update(gpu, snapshot, settings);
                Recorder::default().record(
                    (gpu, shaders, &prepared, &self.kept),
                    &plan.graph,
                    |feature| feature == author,
                    None,
                )
            };
            gpu.checked(record).await.err()
        };
        if let Some(of_engine) = refusal(None).await {
            return of_engine;
        }
        for feature in features {
            match refusal(Some(feature)).await {
                Some(loss) if loss.is_loss() => return loss,
                Some(cause) => return RenderError::FeatureDrawRecordingFailed { feature, message: cause.to_string() },
                None => {}
            }
        }
        error
    }

    pub async fn submit(
        &mut self,
        prepare: impl FnOnce(&Gpu) -> (Prepared, Recorder),
        shaders: &ShaderLibrary,
        graph: &Graph,
        is_captured: bool,
    ) -> Result<((Prepared, Recorder), GraphListing, Submitted), RenderError> {
        let (gpu, started) = (&self.gpu, Instant::now());
        let (resources, stopwatch, (commands, listing)) = gpu
            .checked(|| {
                let (prepared, mut recorder) = prepare(gpu);
                let stopwatch = (is_captured && graph.has_timed_pass()).then(|| Stopwatch::new(gpu));
                let recorded =
                    recorder.record((gpu, shaders, &prepared, &self.kept), graph, |_| true, stopwatch.as_ref())?;
                Ok(((prepared, recorder), stopwatch, recorded))
            })
            .await?;
        self.timestamp_queries += 2 * u64::from(stopwatch.is_some());
        let (encode, at) = (started.elapsed(), Instant::now());
        let (submission, submit) = gpu.checked(|| Ok((gpu.submit(commands)?, at.elapsed()))).await?;
        Ok((resources, listing, Submitted { submission, at, stopwatch, binning: None, encode, submit }))
    }

    pub fn find(&self, image: Image) -> Option<&Output> {
        self.outputs.iter().find(|output| output.image == image)
    }

    pub async fn output(&self, domain: ColorDomain) -> Result<&Output, RenderError> {
        self.or_else(Image::Domain(domain), RenderError::ReadbackUnavailable { domain }).await
    }

    pub async fn tap(&self, tap: Tap) -> Result<&Output, RenderError> {
        self.or_else(Image::Tap(tap), RenderError::TapUnavailable { tap }).await
    }

    /// A loss outranks `absence`.
    async fn or_else(&self, image: Image, absence: RenderError) -> Result<&Output, RenderError> {
        match self.find(image) {
            Some(output) => Ok(output),
            None => self.gpu.checked(|| Err(absence)).await,
        }
    }

    pub fn forget_programs(&mut self, is_stale: impl Fn(&str) -> bool) {
        self.resources.iter_mut().for_each(|(_, recorder)| recorder.forget_programs(&is_stale));
        if ["atmosphere", "atmosphere_pass"].into_iter().any(&is_stale) {
            self.kept.forget_cubes();
        }
        if ShaderLibrary::names().filter(|name| name.starts_with("prefilter/")).chain(["atmosphere"]).any(is_stale) {
            self.kept.forget_baked();
        }
    }

    pub fn trim(&mut self, kept_pipelines: usize) {
        self.resources.iter_mut().for_each(|(_, recorder)| recorder.trim(kept_pipelines));
    }

    /// Drops such modules' pipelines, and every feature's data. What is still wanted is uploaded again.
    pub fn release(&mut self, is_stale: impl Fn(&str) -> bool) {
        self.forget_programs(is_stale);
        for (prepared, recorder) in self.resources.iter_mut() {
            prepared.resident = Default::default();
            recorder.forget_scratch();
        }
    }

    pub async fn read_culling(&self) -> Result<Culling, RenderError> {
        let draws = || {
            let (graph, (_, recorder)) = (&self.plan.as_ref()?.graph, self.resources.as_ref()?);
            recorder.held(graph, graph.culled?.draws.0)?.buffer()
        };
        let draws = draws().ok_or(RenderError::CullingUnavailable)?;
        Ok(Culling::from_words(&read_words(&self.gpu, draws).await?))
    }

    pub async fn read_clusters(&self) -> Result<ClusterMembership, RenderError> {
        let FramePlan { graph, binning, .. } = self.plan.as_deref().ok_or(RenderError::ClustersUnavailable)?;
        let Binning { boxes, binner, lists, .. } = binning.as_deref().ok_or(RenderError::ClustersUnavailable)?;
        if let Some(words) = graph.uploaded(lists.0) {
            return Ok(ClusterMembership::from_words(words, boxes, *binner));
        }
        let held = self.resources.as_ref().and_then(|(_, recorder)| recorder.held(graph, lists.0));
        let buffer = held.and_then(Held::buffer).ok_or(RenderError::ClustersUnavailable)?;
        Ok(ClusterMembership::from_words(&read_words(&self.gpu, buffer).await?, boxes, *binner))
    }
}
