//! The engine with faults planted in its shaders, through its public hook.

use std::collections::BTreeMap;

use forge_render::Renderer;

use super::{Engine, adapter, reason};
use crate::capture::{Capture, Format};
use crate::case::Case;
use crate::error::{Error, Result, Status};
use crate::falsify::{Patch, Subject};
use crate::producer::{AdapterChoice, AdapterRecord, Incident, Pipeline};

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

impl Patched {
    fn apply(&mut self, patches: &[Patch]) -> Result<()> {
        let renderer: &mut Renderer = self.engine.renderer().map_err(blocked)?;
        for (module, ..) in patches {
            self.originals.entry(module).or_insert(renderer.shader_source(module).map_err(blocked)?.into());
        }
        for (&module, original) in &self.originals {
            let mut source = original.clone();
            for (_, old, new) in patches.iter().filter(|patch| patch.0 == module) {
                if !source.contains(old) {
                    let detail = format!("{module}.wgsl no longer contains {old:?}");
                    return Err(Error::input(
                        "patch-stale",
                        detail,
                        "text to replace",
                        "bring the plant up to date with the shader",
                    ));
                }
                source = source.replace(old, new);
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
    fn a_patch_that_no_longer_applies_is_an_error() {
        let patch = ("light", "text that was edited away", String::new());
        let drawn = subject(&AdapterChoice::default()).unwrap().draw(
            &Case::bundled("box"),
            (Pipeline::Hdrp, Format::F16),
            &[patch],
        );
        assert_eq!(drawn.err().unwrap().reason.code, "patch-stale");
    }
}
