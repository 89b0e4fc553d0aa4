//! A renderer's features, and their way through a frame.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;

use super::Draft;
use crate::feature::{Reflections, guarded};
use crate::graph::Author;
use crate::shaders::ShaderLibrary;
use crate::{
    Capabilities, Capability, Coverage, Extraction, FeatureInspection, FeaturePhase, FeatureResult, FeatureState,
    Graph, Preparation, RenderError, RenderFeature, Targets,
};

const MAX_DISPOSED_LISTED: usize = 16;

/// [`RenderFeature`], without its frame's type.
trait Erased: Send + Sync {
    fn needs(&self) -> &[Capability];
    fn covers(&self) -> Coverage;
    fn extract_any(&self, extraction: &Extraction) -> FeatureResult<Box<dyn Any>>;
    fn prepare_any(&self, frame: &mut dyn Any, preparation: &mut Preparation) -> FeatureResult;
    fn contribute_any(&self, frame: &dyn Any, graph: &mut Graph, targets: &mut Targets) -> FeatureResult;
}

const OWN_FRAME: &str = "a feature is given the frame that it extracted";

impl<F: RenderFeature> Erased for F {
    fn needs(&self) -> &[Capability] {
        self.requires()
    }

    fn covers(&self) -> Coverage {
        self.coverage()
    }

    fn extract_any(&self, extraction: &Extraction) -> FeatureResult<Box<dyn Any>> {
        Ok(Box::new(self.extract(extraction)?))
    }

    fn prepare_any(&self, frame: &mut dyn Any, preparation: &mut Preparation) -> FeatureResult {
        self.prepare(frame.downcast_mut().expect(OWN_FRAME), preparation)
    }

    fn contribute_any(&self, frame: &dyn Any, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        self.contribute(frame.downcast_ref().expect(OWN_FRAME), graph, targets)
    }
}

struct Installed {
    identity: &'static str,
    feature: Arc<dyn Erased>,
    modules: Vec<&'static str>,
    token: Arc<()>,
    is_enabled: bool,
    failure: Option<RenderError>,
    announced: Option<RenderError>,
}

#[derive(Default)]
pub(crate) struct Features {
    installed: Vec<Installed>,
    disposed: VecDeque<&'static str>,
}

/// One for each installed feature; none for one that is out of this frame.
pub(crate) struct Frames(Vec<Option<Box<dyn Any>>>);

impl Installed {
    fn author(&self) -> Author {
        Author { name: self.identity, token: Arc::downgrade(&self.token), is_feature: true }
    }
}

impl Features {
    pub fn install<F: RenderFeature>(
        &mut self,
        feature: &Arc<F>,
        shaders: &mut ShaderLibrary,
    ) -> Result<(), RenderError> {
        let identity = feature.identity();
        match self.installed.iter().find(|known| known.identity == identity) {
            Some(known) if std::ptr::addr_eq(Arc::as_ptr(&known.feature), Arc::as_ptr(feature)) => return Ok(()),
            Some(_) => return Err(RenderError::FeatureRegistrationConflict { name: identity }),
            None => shaders.add(feature.shaders())?,
        }
        self.disposed.retain(|&other| other != identity);
        self.installed.push(Installed {
            identity,
            feature: feature.clone(),
            modules: feature.shaders().iter().map(|module| module.0).collect(),
            token: Arc::default(),
            is_enabled: true,
            failure: None,
            announced: None,
        });
        Ok(())
    }

    /// Returns its modules.
    pub fn uninstall(&mut self, identity: &str) -> Option<Vec<&'static str>> {
        let gone = self.installed.remove(self.installed.iter().position(|known| known.identity == identity)?);
        self.disposed.push_front(gone.identity);
        self.disposed.truncate(MAX_DISPOSED_LISTED);
        Some(gone.modules)
    }

    pub fn modules(&self) -> impl Iterator<Item = &'static str> {
        self.installed.iter().flat_map(|installed| installed.modules.iter().copied())
    }

    pub fn uninstall_all(&mut self) {
        while let Some(last) = self.installed.last() {
            self.uninstall(last.identity);
        }
    }

    pub fn set_enabled(&mut self, identity: &str, is_enabled: bool) -> bool {
        self.installed
            .iter_mut()
            .find(|known| known.identity == identity)
            .map(|known| known.is_enabled = is_enabled)
            .is_some()
    }

    pub fn extract(&mut self, extraction: &Extraction) -> Frames {
        let extract = |installed: &mut Installed| {
            let Installed { identity: feature, is_enabled, .. } = *installed;
            let extracted = match installed.feature.needs().iter().find(|&&needed| !extraction.capabilities.has(needed))
            {
                _ if !is_enabled => Ok(None),
                Some(&capability) => Err(RenderError::FeatureCapabilityMissing { feature, capability }),
                None => guarded(feature, FeaturePhase::Extract, || installed.feature.extract_any(extraction)).map(Some),
            };
            installed.failure = extracted.as_ref().err().cloned();
            extracted.ok().flatten()
        };
        Frames(self.installed.iter_mut().map(extract).collect())
    }

    pub fn prepare(
        &mut self,
        frames: &mut Frames,
        (shaders, reflections, capabilities): (&ShaderLibrary, &mut Reflections, Capabilities),
    ) {
        for (installed, frame) in self.installed.iter_mut().zip(&mut frames.0) {
            let Some(frame) = frame else { continue };
            let mut preparation = Preparation { author: installed.author(), shaders, reflections, capabilities };
            installed.failure = guarded(installed.identity, FeaturePhase::Prepare, || {
                installed.feature.prepare_any(&mut **frame, &mut preparation)
            })
            .err();
        }
    }

    /// A feature's passes are kept only if the graph can still be scheduled with them.
    pub fn contribute(&mut self, frames: &Frames, mut draft: Draft) -> Draft {
        for (installed, frame) in
            self.installed.iter_mut().zip(&frames.0).filter(|(installed, _)| installed.failure.is_none())
        {
            let (Some(frame), feature, mut trial) = (frame, installed.identity, draft.clone()) else { continue };
            trial.graph.author = installed.author();
            let added = guarded(feature, FeaturePhase::Contribute, || {
                installed.feature.contribute_any(&**frame, &mut trial.graph, &mut trial.targets)
            });
            let Targets { scene, depth, display } = trial.targets;
            let checked =
                added.and_then(|()| match [scene.0, depth.0, display.0].into_iter().all(|id| trial.graph.owns(id)) {
                    true => {
                        trial.cover(
                            (feature, installed.feature.covers()),
                            draft.targets.scene,
                            draft.graph.pass_count(),
                        );
                        trial.check().map_err(|error| RenderError::FeaturePassOrderConflict {
                            feature,
                            message: error.to_string(),
                        })
                    }
                    false => Err(RenderError::FeaturePreparedStateMismatch { feature }),
                });
            match checked {
                Ok(()) => draft = trial,
                Err(failure) => installed.failure = Some(failure),
            }
        }
        draft
    }

    pub fn fail(&mut self, identity: &str, failure: &RenderError) {
        self.installed
            .iter_mut()
            .filter(|known| known.identity == identity)
            .for_each(|known| known.failure = Some(failure.clone()));
    }

    /// Failures that are not those of the frame before.
    pub fn news(&mut self) -> Vec<RenderError> {
        let new = |installed: &mut Installed| {
            let before = std::mem::replace(&mut installed.announced, installed.failure.clone());
            installed.failure.clone().filter(|failure| before.as_ref() != Some(failure))
        };
        self.installed.iter_mut().filter_map(new).collect()
    }

    pub fn inspect(&self) -> Vec<FeatureInspection> {
        let installed = self.installed.iter().map(|Installed { identity, is_enabled, failure, .. }| {
            let state = match failure {
                _ if !is_enabled => FeatureState::Disabled,
                Some(RenderError::FeatureCapabilityMissing { .. }) => FeatureState::Disabled,
                Some(_) => FeatureState::Failed,
                None => FeatureState::Active,
            };
            FeatureInspection { identity, state, failure: failure.clone() }
        });
        let disposed = self.disposed.iter().map(|identity| FeatureInspection {
            identity,
            state: FeatureState::Disposed,
            failure: None,
        });
        installed.chain(disposed).collect()
    }
}
