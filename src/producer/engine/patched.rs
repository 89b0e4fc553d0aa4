//! The engine with faults planted in its shaders, through its public API.

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_case::case::{Case, Pipeline};
use forge_case::error::{Error, Reason, Result, Status};
use forge_evidence::adapter::{AdapterRecord, Incident};
use forge_judge::capture::{Capture, Format};
use forge_judge::faults::Patch;
use forge_player::protocol::{Opening, Request};

use super::{Engine, adapter};
use crate::falsify::Subject;
use crate::producer::AdapterChoice;

struct Patched {
    engine: Engine,
    applied: Vec<Patch>,
    /// Each module that has ever been patched, as it was.
    originals: BTreeMap<&'static str, String>,
}

pub fn subject(choice: &AdapterChoice) -> Result<Box<dyn Subject>> {
    if let Some(backend) = choice.backends.iter().find(|backend| backend.is_of_browser()) {
        let detail = format!("faults are not planted on {}", forge_case::text::word(backend));
        return Err(Error::input("usage-invalid", detail, "a native backend", "leave out --backend"));
    }
    let carrier = Arc::new(adapter::carrier(adapter::choose(choice)?.remove(0)));
    Ok(Box::new(Patched {
        engine: Engine::new(carrier, Opening { has_features: true, ..Opening::default() }, &[]),
        applied: Vec::new(),
        originals: BTreeMap::new(),
    }))
}

fn blocked(reason: Reason) -> Error {
    reason.ending(Status::Blocked)
}

fn stale(Patch { module, hook, .. }: &Patch) -> Error {
    let detail = format!("the engine has no function {hook} in {module}.wgsl");
    Error::input("patch-stale", detail, "the name of a hook", "bring the plant up to date with the shader")
}

impl Patched {
    fn apply(&mut self, patches: &[Patch]) -> Result<()> {
        let session = self.engine.session().map_err(blocked)?;
        for patch in patches {
            let source = session.ask(Request::ReadShader(patch.module.into())).map_err(|_| stale(patch))?.source;
            self.originals.entry(patch.module).or_insert(source);
        }
        for (&module, original) in &self.originals {
            let mut source = original.clone();
            for patch in patches.iter().filter(|patch| patch.module == module) {
                source = patch.apply(&source).ok_or_else(|| stale(patch))?;
            }
            session.ask(Request::ReplaceShader { name: module.into(), source }).map_err(blocked)?;
        }
        self.applied = patches.into();
        Ok(())
    }
}

impl Subject for Patched {
    fn record(&self) -> &AdapterRecord {
        self.engine.carrier.record()
    }

    fn renders_f32(&self) -> bool {
        self.engine.session.as_ref().is_ok_and(|session| session.state().adapter.renders_f32)
    }

    fn incidents(&self) -> &[Incident] {
        &self.engine.incidents
    }

    fn draw(&mut self, case: &Case, way: (Pipeline, Format), patches: &[Patch]) -> Result<Capture> {
        if self.applied != patches {
            self.apply(patches)?;
        }
        Ok(self.engine.capture(case, way).map_err(blocked)?.capture)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_of_an_unknown_hook_is_an_error() {
        let mut subject = subject(&AdapterChoice::default()).unwrap();
        for (module, hook) in [("light", "renamed"), ("renamed", "attenuation")] {
            let patch = Patch::new(module, hook, "return 1.0;");
            let drawn = subject.draw(&Case::bundled("box"), (Pipeline::Hdrp, Format::F16), &[patch]);
            assert_eq!(drawn.err().unwrap().reason.code, "patch-stale");
        }
    }
}
