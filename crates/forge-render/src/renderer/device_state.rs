//! Everything that lives on one device, and the GPU's part of a frame.

use std::time::Instant;

use crate::clusters::{Binner, ClusterMembership};
use crate::extract::Snapshot;
use crate::gpu::Gpu;
use crate::graph::{Graph, Recorder};
use crate::pipeline::{self, Binning};
use crate::prepare::Prepared;
use crate::readback::{Output, read_words};
use crate::shaders::ShaderLibrary;
use crate::timing::{Stopwatch, Submitted};
use crate::{ColorDomain, FrameSettings, GraphListing, RenderError, TimingMode};

/// All that decides a frame, held on the CPU so that another device can draw it again.
pub(super) struct Recipe {
    pub snapshot: Snapshot,
    pub settings: FrameSettings,
    pub shaders: ShaderLibrary,
    pub mode: TimingMode,
}

pub(super) struct DeviceState {
    pub gpu: Gpu,
    /// None until the first frame, and after a failed one, which may have left broken resources.
    pub resources: Option<(Prepared, Recorder)>,
    /// The like for the known load, which must not evict a frame's targets.
    pub load_resources: Option<(Prepared, Recorder)>,
    /// The last accepted frame's images.
    pub outputs: Vec<Output>,
    /// Its graph, if it binned lights.
    pub binning: Option<(Binning, Graph)>,
    pub timestamp_queries: u64,
}

impl DeviceState {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, resources: None, load_resources: None, outputs: Vec::new(), binning: None, timestamp_queries: 0 }
    }

    /// Prepares, records and submits one frame. Nothing is submitted unless all of it is valid.
    pub fn draw(
        &mut self,
        Recipe { snapshot, settings, shaders, mode }: &Recipe,
        is_captured: bool,
    ) -> Result<(GraphListing, Submitted), RenderError> {
        let binner = if self.gpu.has_compute() && *mode != TimingMode::CpuControl { Binner::Gpu } else { Binner::Cpu };
        let plan = pipeline::build(snapshot, settings, binner);
        let (resources, graph) = (self.resources.take(), &plan.graph);
        let prepare = |gpu: &Gpu| {
            let (mut prepared, recorder) = resources.unwrap_or_else(|| (Prepared::new(gpu), Recorder::default()));
            prepared.update(gpu, snapshot, settings);
            (prepared, recorder)
        };
        let ((prepared, recorder), listing, mut submitted) = self.submit(prepare, shaders, graph, is_captured)?;

        let output = |&(domain, texture)| {
            Some(Output { domain, format: settings.format, texture: recorder.texture(graph, texture)? })
        };
        self.outputs = plan.domains.iter().filter_map(output).collect();
        self.resources = Some((prepared, recorder));
        submitted.binning = plan.binning.as_ref().and_then(|binning| binning.cpu_time);
        self.binning = plan.binning.map(|binning| (binning, plan.graph));
        Ok((listing, submitted))
    }

    pub fn submit(
        &mut self,
        prepare: impl FnOnce(&Gpu) -> (Prepared, Recorder),
        shaders: &ShaderLibrary,
        graph: &Graph,
        is_captured: bool,
    ) -> Result<((Prepared, Recorder), GraphListing, Submitted), RenderError> {
        let (gpu, started) = (&self.gpu, Instant::now());
        let (resources, stopwatch, (commands, listing)) = gpu.checked(|| {
            let (prepared, mut recorder) = prepare(gpu);
            let stopwatch = (is_captured && graph.has_timed_pass()).then(|| Stopwatch::new(gpu));
            let recorded = recorder.record(gpu, shaders, &prepared, graph, stopwatch.as_ref())?;
            Ok(((prepared, recorder), stopwatch, recorded))
        })?;
        self.timestamp_queries += 2 * u64::from(stopwatch.is_some());
        let (encode, at) = (started.elapsed(), Instant::now());
        let (index, submit) = gpu.checked(|| Ok((gpu.submit(commands)?, at.elapsed())))?;
        Ok((resources, listing, Submitted { index, at, stopwatch, binning: None, encode, submit }))
    }

    pub fn output(&self, domain: ColorDomain) -> Result<&Output, RenderError> {
        self.outputs.iter().find(|output| output.domain == domain).ok_or(RenderError::ReadbackUnavailable { domain })
    }

    pub fn forget_programs(&mut self) {
        self.resources.iter_mut().for_each(|(_, recorder)| recorder.forget_programs());
    }

    pub fn read_clusters(&self) -> Result<ClusterMembership, RenderError> {
        let (Binning { boxes, binner, lists, .. }, graph) =
            self.binning.as_ref().ok_or(RenderError::ClustersUnavailable)?;
        if let Some(words) = graph.uploaded(*lists) {
            return Ok(ClusterMembership::from_words(words, boxes, *binner));
        }
        let buffer = self.resources.as_ref().and_then(|(_, recorder)| recorder.buffer(graph, *lists));
        let buffer = buffer.ok_or(RenderError::ClustersUnavailable)?;
        Ok(ClusterMembership::from_words(&self.gpu.checked(|| read_words(&self.gpu, &buffer))?, boxes, *binner))
    }
}
