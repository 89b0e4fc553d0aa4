//! The engine with faults planted in its shaders, through its public API.

use std::collections::BTreeMap;

use forge_case::case::{Case, Pipeline};
use forge_case::error::{Error, Result, Status};
use forge_evidence::adapter::{AdapterRecord, Incident};
use forge_judge::capture::{Capture, Format};
use forge_judge::faults::Patch;
use forge_render::Renderer;

use super::{Engine, adapter, reason};
use crate::falsify::Subject;
use crate::producer::AdapterChoice;

struct Patched {
    engine: Engine,
    applied: Vec<Patch>,
    /// Each module that has ever been patched, as it was.
    originals: BTreeMap<&'static str, String>,
}

pub fn subject(choice: &AdapterChoice) -> Result<Box<dyn Subject>> {
    Ok(Box::new(Patched {
        engine: Engine::new(&adapter::choose(choice)?[0], &Default::default()),
        applied: Vec::new(),
        originals: BTreeMap::new(),
    }))
}

fn blocked(error: forge_render::RenderError) -> Error {
    reason(error).ending(Status::Blocked)
}

fn stale(Patch { module, hook, .. }: &Patch) -> Error {
    let detail = format!("the engine has no function {hook} in {module}.wgsl");
    Error::input("patch-stale", detail, "the name of a hook", "bring the plant up to date with the shader")
}

impl Patched {
    fn apply(&mut self, patches: &[Patch]) -> Result<()> {
        let renderer: &mut Renderer = self.engine.renderer().map_err(blocked)?;
        for patch in patches {
            let source = renderer.shader_source(patch.module).map_err(|_| stale(patch))?;
            self.originals.entry(patch.module).or_insert_with(|| source.into());
        }
        for (&module, original) in &self.originals {
            let mut source = original.clone();
            for patch in patches.iter().filter(|patch| patch.module == module) {
                source = patch.apply(&source).ok_or_else(|| stale(patch))?;
            }
            renderer.replace_shader(module, source).map_err(blocked)?;
        }
        self.applied = patches.into();
        Ok(())
    }
}

impl Subject for Patched {
    fn record(&self) -> &AdapterRecord {
        &self.engine.record
    }

    fn renders_f32(&self) -> bool {
        self.engine.adapter.info().renders_f32
    }

    fn incidents(&self) -> &[Incident] {
        &self.engine.incidents
    }

    fn draw(&mut self, case: &Case, (pipeline, format): (Pipeline, Format), patches: &[Patch]) -> Result<Capture> {
        if self.applied != patches {
            self.apply(patches)?;
        }
        let produced = self.engine.surviving(|engine| engine.capture(case, pipeline, format));
        Ok(produced.map_err(|reason| reason.ending(Status::Blocked))?.capture)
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
