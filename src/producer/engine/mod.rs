//! Our own renderer, driven through its public API as any application would.

mod adapter;
mod patched;
mod rig;
mod spawn;

use forge_render::{self as render, FrameSettings, Owners, RenderError, Renderer};

use super::{AdapterChoice, AdapterRecord, Pipeline, Produced, Producer};
use crate::capture::{Capture, Format};
use crate::case::{Case, ColorDomain};
use crate::error::{Reason, Result};
use crate::evidence::Key;
use crate::membership::Rig;
pub use adapter::adapters;
pub use patched::subject;

pub struct Engine {
    adapter: render::Adapter,
    record: AdapterRecord,
    /// One adapter that gives no device must not end a run.
    pub renderer: Result<Renderer, RenderError>,
}

pub fn open(choice: &AdapterChoice) -> Result<Vec<Box<dyn Producer>>> {
    Ok(adapter::choose(choice)?.iter().map(|adapter| Box::new(Engine::new(adapter)) as _).collect())
}

impl Engine {
    pub fn new(adapter: &render::Adapter) -> Self {
        Self {
            adapter: adapter.clone(),
            record: adapter::describe(adapter.info()),
            renderer: Renderer::new(adapter, FrameSettings::new(1, 1)),
        }
    }

    pub fn capture(&mut self, case: &Case, pipeline: Pipeline, format: Format) -> Result<Produced, RenderError> {
        let (renderer, settings) =
            (self.renderer.as_mut().map_err(|error| error.clone())?, settings(case, pipeline, format));
        let domain = settings.output;
        renderer.configure(settings)?;
        renderer.draw(&[&spawn::world(&case.scene)?], Owners::default())?;
        let readback = renderer.read_back(domain)?;
        Ok(Produced { generation: Some(readback.generation), capture: capture(readback) })
    }
}

impl Producer for Engine {
    fn adapter(&self) -> &AdapterRecord {
        &self.record
    }

    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason> {
        let (pipeline, format) = key.pipeline.zip(key.format).expect("the engine's manifests declare both");
        self.capture(case, pipeline, format).map_err(reason)
    }

    fn rig(&self) -> Option<&dyn Rig> {
        Some(self)
    }
}

fn capture(readback: render::Readback) -> Capture {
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
    settings.output = match case.color_domain {
        ColorDomain::LinearHdr => render::ColorDomain::LinearHdr,
        ColorDomain::LinearLdr => render::ColorDomain::LinearLdr,
        ColorDomain::DisplayEncoded => render::ColorDomain::DisplayEncoded,
    };
    settings
}

fn reason(error: RenderError) -> Reason {
    Reason::new(error.code(), &error, error.expected(), error.hint())
}
