//! The renderer's methods for features, pipelines and shader modules.

use std::sync::Arc;

use super::Renderer;
use crate::feature::reflect;
use crate::pipeline::Custom;
use crate::shaders::ShaderLibrary;
use crate::{PipelineId, RenderError, RenderFeature, RenderPipeline};

impl Renderer {
    /// Adds a feature to every later frame, on any pipeline. Installing the same one again does nothing.
    ///
    /// Its shaders are compiled now, and again on each new device. One that is not valid fails only the frames that use it.
    ///
    /// # Errors
    /// `render-feature-registration-conflict`, if another has its identity or the name of one of its modules.
    pub fn install_feature(&mut self, feature: &Arc<impl RenderFeature>) -> Result<(), RenderError> {
        self.features.install(feature, &mut self.shaders)?;
        self.compile_features();
        Ok(())
    }

    /// [`Renderer::install_feature`], as the renderer is made.
    ///
    /// # Errors
    /// The same.
    pub fn with_feature(mut self, feature: &Arc<impl RenderFeature>) -> Result<Self, RenderError> {
        self.install_feature(feature).map(|()| self)
    }

    /// Removes a feature, and frees what it had on the device once submitted work is done. False if there was none.
    pub fn uninstall_feature(&mut self, identity: &str) -> bool {
        let Some(modules) = self.features.uninstall(identity) else { return false };
        self.drain();
        modules.iter().for_each(|name| self.shaders.remove(name));
        self.reflections.clear();
        self.lifecycle.device_mut().into_iter().for_each(|device| device.release(|name| modules.contains(&name)));
        self.compile_features();
        true
    }

    fn compile_features(&mut self) {
        let programs = self.feature_programs();
        self.lifecycle.device().into_iter().for_each(|device| device.gpu.compile_ahead(&programs));
    }

    /// The name and whole source of each module of a feature that has an entry point.
    pub(super) fn feature_programs(&mut self) -> Vec<(&'static str, String)> {
        let whole = |module| {
            let has_entry_point = reflect(module, &self.shaders, &mut self.reflections).ok()?.has_entry_point();
            Some((module, self.shaders.compose(module, &[]).ok().filter(|_| has_entry_point)?.source))
        };
        self.features.modules().filter_map(whole).collect()
    }

    /// Leaves an installed feature out of later frames, or puts it back. False if there is none.
    pub fn set_feature_enabled(&mut self, identity: &str, is_enabled: bool) -> bool {
        self.features.set_enabled(identity, is_enabled)
    }

    /// Returns what [`FrameSettings::pipeline`](crate::FrameSettings::pipeline) calls it.
    ///
    /// # Errors
    /// `render-feature-registration-conflict`, if the id or the name of one of its modules is taken.
    pub fn register_pipeline(
        &mut self,
        id: &'static str,
        pipeline: impl RenderPipeline,
    ) -> Result<PipelineId, RenderError> {
        let built_in = [PipelineId::Urp, PipelineId::Hdrp].map(PipelineId::name);
        if built_in.contains(&id) || self.pipelines.iter().any(|known| known.id == id) {
            return Err(RenderError::FeatureRegistrationConflict { name: id });
        }
        self.shaders.add(pipeline.shaders())?;
        self.pipelines.push(Custom::new(id, pipeline));
        Ok(PipelineId::Custom(id))
    }

    /// The names of the built-in WGSL modules.
    pub fn shader_names() -> impl Iterator<Item = &'static str> {
        ShaderLibrary::names()
    }

    /// The WGSL in force for a module. What a built-in one declares may change in any release, but for what
    /// [`RenderFeature`] and [`MaterialSchema`](crate::MaterialSchema) list.
    ///
    /// # Errors
    /// `shader-unknown`.
    pub fn shader_source(&self, name: &str) -> Result<&str, RenderError> {
        self.shaders.source(name)
    }

    /// Replaces a module for this renderer. WGSL that does not compile fails the next frame, or the feature that uses it.
    ///
    /// # Errors
    /// `shader-unknown`.
    pub fn replace_shader(&mut self, name: &str, source: String) -> Result<(), RenderError> {
        if self.shaders.source(name)? != source {
            self.shaders.set(name, &source);
            self.reflections.clear();
            self.lifecycle.device_mut().into_iter().for_each(|device| device.forget_programs(|module| module == name));
        }
        Ok(())
    }

    /// Frees the shadow maps, and all but the last few pipelines that were used. A frame makes again what it needs.
    ///
    /// Otherwise each pipeline is kept for as long as the device, which adds up over many unlike scenes.
    pub fn trim(&mut self, kept_pipelines: usize) {
        self.lifecycle.device_mut().into_iter().for_each(|device| device.trim(kept_pipelines));
    }
}
