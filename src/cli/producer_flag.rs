//! The values of `--producer`.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use forge_evidence::adapter::{Backend, ProducerKind};

/// In a browser the engine is the same producer on another backend, so that one manifest serves both.
#[derive(Clone, Copy, PartialEq)]
pub struct ProducerFlag {
    pub kind: ProducerKind,
    pub browser: Option<Backend>,
}

impl From<ProducerKind> for ProducerFlag {
    fn from(kind: ProducerKind) -> Self {
        Self { kind, browser: None }
    }
}

impl ValueEnum for ProducerFlag {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<ProducerFlag>> = LazyLock::new(|| {
            let in_browser = |backend| ProducerFlag { kind: ProducerKind::Engine, browser: Some(backend) };
            let mut all = Vec::from_iter(ProducerKind::value_variants().iter().map(|&kind| kind.into()));
            all.splice(1..1, [Backend::Webgpu, Backend::Webgl].map(in_browser));
            all
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self.browser {
            Some(Backend::Webgpu) => Some(PossibleValue::new("engine-webgpu").help("The same in Chromium, on WebGPU")),
            Some(_) => Some(PossibleValue::new("engine-webgl").help("The same in Chromium, on WebGL2")),
            None => self.kind.to_possible_value(),
        }
    }
}
