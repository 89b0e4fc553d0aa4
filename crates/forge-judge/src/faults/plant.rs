//! How `falsify` puts a fault in our engine: in its shaders, in the scene on its way in, or in the readback.

use forge_case::case::{Case, Pipeline};

use super::Patch;
use crate::capture::{Capture, Format};

type Patches = Box<dyn Fn(&Case) -> Vec<Patch> + Sync>;

pub struct Plant {
    pub id: &'static str,
    /// The id of the fault that names it.
    pub cause: &'static str,
    /// The patches for a case. Most plants give every case the same.
    pub patches: Patches,
    pub scene: Box<dyn Fn(&mut Case) + Sync>,
    pub frame: fn(&mut Capture),
    pub format: Option<Format>,
    /// The deferred pipeline runs all that the forward one does, and the clusters too, so it is the default.
    pub pipeline: Pipeline,
    /// Cases that it cannot touch are not drawn.
    pub touches: Box<dyn Fn(&Case) -> bool + Sync>,
}

/// It changes nothing.
impl Default for Plant {
    fn default() -> Self {
        Self {
            id: "",
            cause: "",
            patches: Box::new(|_| Vec::new()),
            scene: Box::new(|_| ()),
            frame: |_| (),
            format: None,
            pipeline: Pipeline::Hdrp,
            touches: Box::new(|_| true),
        }
    }
}

impl Plant {
    /// Gives one hook a new body.
    pub fn hook(module: &'static str, hook: &'static str, body: impl Into<String>) -> Self {
        Self::hooks(vec![Patch::new(module, hook, body)])
    }

    pub fn hooks(patches: Vec<Patch>) -> Self {
        Self::hooks_for(move |_| patches.clone())
    }

    pub fn hooks_for(patches: impl Fn(&Case) -> Vec<Patch> + Sync + 'static) -> Self {
        Self { patches: Box::new(patches), ..Self::default() }
    }

    pub fn in_scene(edit: fn(&mut Case)) -> Self {
        Self { scene: Box::new(edit), ..Self::default() }
    }

    pub fn in_frame(frame: fn(&mut Capture)) -> Self {
        Self { frame, ..Self::default() }
    }

    pub fn only(self, touches: impl Fn(&Case) -> bool + Sync + 'static) -> Self {
        Self { touches: Box::new(touches), ..self }
    }

    pub fn named(self, id: &'static str) -> Self {
        Self { id, cause: id, ..self }
    }
}
