//! Our own renderer, driven through its public API as any application would.

mod adapter;
mod facts;
mod features;
mod incidents;
mod layers;
mod lights;
mod materials;
mod meshes;
mod objects;
mod overlay;
mod patched;
mod rig;
mod sequence;
mod spawn;

use forge_case::case::{Case, ColorDomain, Lane, Pipeline};
use forge_case::error::{Reason, Result};
use forge_case::text::word;
use forge_evidence::adapter::{AdapterRecord, Incident, ProducerKind};
use forge_evidence::report::Key;
use forge_judge::capture::{Capture, Format};
use forge_render::{self as render, FrameSettings, Owners, RecoveryPolicy, RenderError, Renderer};

use super::{AdapterChoice, EngineOptions, Player, Produced, Producer, bundled};
use crate::matrix::Rig;
pub use adapter::adapters;
use incidents::MAX_ATTEMPTS;
pub use patched::subject;

pub struct Engine {
    adapter: render::Adapter,
    record: AdapterRecord,
    /// One adapter that gives no device must not end a run.
    renderer: Result<Renderer, RenderError>,
    policy: RecoveryPolicy,
    /// The draws after which the device is destroyed, and how many there have been.
    drill: (Vec<u64>, u64),
    incidents: Vec<Incident>,
}

pub fn open(choice: &AdapterChoice, options: &EngineOptions) -> Result<Vec<Box<dyn Producer>>> {
    Ok(adapter::choose(choice)?.iter().map(|adapter| Box::new(Engine::new(adapter, options)) as _).collect())
}

impl Engine {
    pub fn new(adapter: &render::Adapter, options: &EngineOptions) -> Self {
        let (mut renderer, mut policy) =
            (features::renderer(adapter, FrameSettings::new(1, 1)), RecoveryPolicy::default());
        policy.wait_limit = options.wait_limit.unwrap_or(policy.wait_limit);
        renderer.iter_mut().for_each(|renderer| renderer.set_recovery_policy(policy));
        let (record, drill) = (adapter::describe(adapter.info()), (options.lose_device_at.clone(), 0));
        let incidents = renderer.iter().flat_map(incidents::while_opening).collect();
        Self { adapter: adapter.clone(), record, renderer, policy, drill, incidents }
    }

    fn renderer(&mut self) -> Result<&mut Renderer, RenderError> {
        let renderer = self.renderer.as_mut().map_err(|error| error.clone())?;
        renderer.scene().recovery.failure.map_or(Ok(renderer), Err)
    }

    /// Makes an attempt again after each loss, for as long as the device can be replaced.
    fn surviving<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T, RenderError>) -> Result<T, Reason> {
        for attempts in 1.. {
            let generation = self.renderer().map_err(reason)?.scene().recovery.generation;
            let loss = match attempt(self) {
                Err(loss @ (RenderError::DeviceLost { .. } | RenderError::GpuTimeout { .. })) => loss,
                other => return other.map_err(reason),
            };
            let recovered = self.renderer().and_then(Renderer::recover).is_ok();
            self.incidents.push(Incident { code: loss.code().into(), generation, recovered });
            self.incidents.extend(self.renderer.iter().filter(|_| recovered).flat_map(incidents::while_opening));
            if recovered && attempts == MAX_ATTEMPTS {
                return Err(reason(loss));
            }
        }
        unreachable!("attempts are counted without end")
    }

    fn capture(&mut self, case: &Case, pipeline: Pipeline, format: Format) -> Result<Produced, RenderError> {
        self.drill.1 += 1;
        let (is_drilled, renderer, settings) =
            (self.drill.0.contains(&self.drill.1), self.renderer()?, settings(case, pipeline, format));
        let domain = settings.output;
        renderer.configure(settings)?;
        features::draw(renderer, &[&spawn::world(&case.scene)?], Owners::default(), &case.scene)?;
        if is_drilled {
            renderer.destroy_device();
        }
        let readback = renderer.read_back(domain)?;
        Ok(Produced { generation: Some(readback.generation), capture: capture(readback) })
    }
}

impl Producer for Engine {
    fn adapter(&self) -> &AdapterRecord {
        &self.record
    }

    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason> {
        refuse_unless_drawn(case)?;
        let (pipeline, format) = way(key);
        self.surviving(|engine| engine.capture(case, pipeline, format))
    }

    fn player(&mut self) -> Result<Box<dyn Player>, Reason> {
        self.renderer().map_err(reason)?;
        Ok(Box::new(sequence::SequencePlayer { adapter: self.adapter.clone(), policy: self.policy }))
    }

    fn take_incidents(&mut self) -> Vec<Incident> {
        std::mem::take(&mut self.incidents)
    }

    fn remark(&self) -> Option<String> {
        let (planned, draws) = &self.drill;
        let missed = planned.iter().filter(|&draw| draw > draws).min()?;
        let label = &self.record.adapter_label;
        Some(format!("--lose-device-at {missed} was never reached: {label} made {draws} draws outside sequences"))
    }

    fn rig(&self) -> Option<&dyn Rig> {
        Some(self)
    }
}

fn refuse_unless_drawn(case: &Case) -> Result<(), Reason> {
    let lacks = case.lacks(&bundled::row(ProducerKind::Engine, None).features);
    let Some(feature) = lacks.first() else { return Ok(()) };
    let detail = format!("the engine has no {}", word(feature));
    Err(Reason::new("case-unsupported", detail, "a case that the producer can draw", "choose another --producer"))
}

fn way(key: &Key) -> (Pipeline, Format) {
    key.pipeline.zip(key.format).expect("the engine's manifests declare both")
}

fn capture<Of>(readback: render::Readback<Of>) -> Capture {
    let format = if readback.format == render::ColorFormat::F32 { Format::F32 } else { Format::F16 };
    Capture::new([readback.width, readback.height], format, true, readback.pixels)
}

fn settings(case: &Case, pipeline: Pipeline, format: Format) -> FrameSettings {
    let mut settings = FrameSettings::new(case.scene.width, case.scene.height);
    settings.pipeline = match pipeline {
        Pipeline::Urp => render::PipelineId::Urp,
        Pipeline::Hdrp => render::PipelineId::Hdrp,
    };
    settings.cluster_grid = case.cluster_grid;
    settings.format = if format == Format::F32 { render::ColorFormat::F32 } else { render::ColorFormat::F16 };
    settings.lane = case.lane.map_or(render::Lane::Auto, |lane| match lane {
        Lane::Cpu => render::Lane::Cpu,
        Lane::Gpu => render::Lane::Gpu,
        Lane::GpuOcclusion => render::Lane::GpuOcclusion,
    });
    settings.output = domain(case.color_domain);
    settings
}

fn domain(domain: ColorDomain) -> render::ColorDomain {
    match domain {
        ColorDomain::LinearHdr => render::ColorDomain::LinearHdr,
        ColorDomain::LinearLdr => render::ColorDomain::LinearLdr,
        _ => render::ColorDomain::DisplayEncoded,
    }
}

fn reason(error: RenderError) -> Reason {
    Reason::new(error.code(), &error, error.expected(), error.hint())
}
