//! A scene's geometry for each way of assembling its meshes, built when it is first asked for.

use std::sync::{Arc, OnceLock};

use super::Geometry;
use crate::Sampling;
use crate::scene::{Assembly, Scene, Slip};

pub(crate) struct Variants {
    /// It is kept only if some choice changes it.
    scene: Option<Scene>,
    /// Which choices change it.
    sensitive: Assembly,
    pub sampling: Sampling,
    /// Every one of them is made with this.
    slip: Option<Slip>,
    built: [[OnceLock<Arc<Geometry>>; 2]; 2],
}

impl Variants {
    /// The one for `first` is built now.
    pub fn new(scene: &Scene, sampling: Sampling, first: Assembly) -> Self {
        let sensitive = Assembly::that_changes(scene);
        let kept = (sensitive != Assembly::default()).then(|| scene.clone());
        let variants = Self { scene: kept, sensitive, sampling, slip: first.slip, built: Default::default() };
        variants.build(Some(scene), first);
        variants
    }

    pub fn get(&self, assembly: Assembly) -> Arc<Geometry> {
        self.build(self.scene.as_ref(), assembly)
    }

    fn build(&self, scene: Option<&Scene>, assembly: Assembly) -> Arc<Geometry> {
        let assembly = Assembly {
            generates_tangents: assembly.generates_tangents && self.sensitive.generates_tangents,
            reverses_weights: assembly.reverses_weights && self.sensitive.reverses_weights,
            slip: self.slip,
        };
        let slot = &self.built[usize::from(assembly.generates_tangents)][usize::from(assembly.reverses_weights)];
        let build = || Geometry::new(scene.expect("a scene with a second variant is kept"), self.sampling, assembly);
        Arc::clone(slot.get_or_init(|| Arc::new(build())))
    }
}
