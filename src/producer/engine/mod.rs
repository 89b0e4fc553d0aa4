//! Our own renderer, on a native adapter or in a browser. `forge-player` draws the cases on either.

mod adapter;
mod browser;
mod carrier;
mod incidents;
mod patched;
mod rig;
mod sequence;

use std::borrow::Cow;
use std::sync::Arc;

use forge_case::case::{Case, Pipeline};
use forge_case::error::{Reason, Result};
use forge_case::text::word;
use forge_evidence::adapter::{AdapterRecord, Incident, ProducerKind};
use forge_evidence::report::Key;
use forge_judge::capture::{Capture, Format};
use forge_player::protocol::{Image, Opening, Request, Way};

use super::{AdapterChoice, EngineOptions, Player, Produced, Producer, bundled};
use crate::matrix::Rig;
pub use adapter::adapters;
use browser::Browser;
use carrier::{Carrier, Session};
use incidents::MAX_ATTEMPTS;
pub use patched::subject;

pub struct Engine {
    carrier: Arc<dyn Carrier>,
    opening: Opening,
    /// One adapter that gives no device must not end a run.
    session: Result<Box<dyn Session>, Reason>,
    /// The draws after which the device is destroyed, and how many there have been.
    drill: (Vec<u64>, u64),
    incidents: Vec<Incident>,
}

pub fn open(choice: &AdapterChoice, options: &EngineOptions) -> Result<Vec<Box<dyn Producer>>> {
    let (of_browser, backends): (Vec<_>, Vec<_>) = choice.backends.iter().partition(|backend| backend.is_of_browser());
    let browsers =
        of_browser.into_iter().map(|backend| Browser::start(backend, options)).collect::<Result<Vec<_>>>()?;
    let is_browsers =
        |name: &String| browsers.iter().any(|own| own.record().adapter_label.contains(&name.to_lowercase()));
    let names = Vec::from_iter(choice.names.iter().filter(|name| !is_browsers(name)).cloned());
    let native = AdapterChoice { backends, names, every_backend: choice.every_backend };

    let mut carriers = Vec::<Arc<dyn Carrier>>::new();
    if browsers.is_empty() || native != AdapterChoice::default() {
        carriers.extend(adapter::choose(&native)?.into_iter().map(|own| Arc::new(adapter::carrier(own)) as _));
    }
    carriers.extend(browsers.into_iter().map(|browser| Arc::new(browser) as _));
    let opening = Opening { wait_limit: options.wait_limit, ..Opening::default() };
    Ok(carriers
        .into_iter()
        .map(|carrier| Box::new(Engine::new(carrier, opening, &options.lose_device_at)) as _)
        .collect())
}

impl Engine {
    fn new(carrier: Arc<dyn Carrier>, opening: Opening, lose_device_at: &[u64]) -> Self {
        let session = carrier.open(opening);
        let incidents = session.iter().flat_map(|session| incidents::while_opening(session.state())).collect();
        Self { carrier, opening, session, drill: (lose_device_at.into(), 0), incidents }
    }

    fn session(&mut self) -> Result<&mut dyn Session, Reason> {
        let session = self.session.as_mut().map_err(|reason| reason.clone())?;
        session.state().failure.clone().map_or(Ok(&mut **session), Err)
    }

    /// Draws again after each loss, for as long as the device can be replaced.
    fn capture(&mut self, case: &Case, (pipeline, format): (Pipeline, Format)) -> Result<Produced, Reason> {
        for attempts in 1.. {
            let generation = self.session()?.state().generation;
            self.drill.1 += 1;
            let loses_device = self.drill.0.contains(&self.drill.1);
            let request =
                Request::Draw { scene: Cow::Borrowed(&case.scene), way: way(case, pipeline, format), loses_device };
            let loss = match self.session()?.ask(request) {
                Err(loss) if incidents::is_loss(&loss) => loss,
                drawn => {
                    let image = drawn?.images.remove(0);
                    return Ok(Produced { generation: Some(image.generation), capture: capture(image) });
                }
            };
            let recovered = self.session().and_then(|session| session.ask(Request::Recover)).is_ok();
            self.incidents.push(Incident { code: loss.code.clone(), generation, recovered });
            let replaced = self.session.iter().filter(|_| recovered);
            self.incidents.extend(replaced.flat_map(|session| incidents::while_opening(session.state())));
            if recovered && attempts == MAX_ATTEMPTS {
                return Err(loss);
            }
        }
        unreachable!("attempts are counted without end")
    }
}

impl Producer for Engine {
    fn adapter(&self) -> &AdapterRecord {
        self.carrier.record()
    }

    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason> {
        refuse_unless_drawn(case)?;
        self.capture(case, pipeline_and_format(key)).map_err(in_flags)
    }

    fn player(&mut self) -> Result<Box<dyn Player>, Reason> {
        self.session()?;
        Ok(Box::new(sequence::SequencePlayer { carrier: Arc::clone(&self.carrier), opening: self.opening }))
    }

    fn take_incidents(&mut self) -> Vec<Incident> {
        std::mem::take(&mut self.incidents)
    }

    fn remark(&self) -> Option<String> {
        let (planned, draws) = &self.drill;
        let missed = planned.iter().filter(|&draw| draw > draws).min()?;
        let label = &self.adapter().adapter_label;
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

/// The engine's own hints are for programs that call it.
fn in_flags(reason: Reason) -> Reason {
    let hint = match &*reason.code {
        "format-unsupported" | "blending-unsupported" => "use --format f16, or another --backend",
        "msaa-unsupported" => "use --pipeline urp with --format f16",
        "culling-unavailable" | "render-feature-capability-missing" => {
            "use --format f16, on a --backend that has compute shaders"
        }
        "material-texture-budget-exceeded" => "use a --backend that binds more textures, such as vulkan",
        "gpu-timeout" => "raise --producer-timeout if it was only slow",
        _ => return reason,
    };
    Reason { hint: hint.into(), ..reason }
}

fn pipeline_and_format(key: &Key) -> (Pipeline, Format) {
    key.pipeline.zip(key.format).expect("the engine's manifests declare both")
}

fn way(case: &Case, pipeline: Pipeline, format: Format) -> Way {
    Way::new(case, pipeline, format == Format::F32)
}

fn capture(image: Image) -> Capture {
    Capture::new(image.size, if image.is_f32 { Format::F32 } else { Format::F16 }, true, image.pixels)
}
