//! What a feature is shown at each stage.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use crate::graph::{Author, Reflection};
use crate::shaders::ShaderLibrary;
use crate::{Capabilities, ColorTexture, Data, DepthTexture, Owners, Program, RenderError, World};

/// One frame's worlds and view.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Extraction<'a> {
    /// As they were given to [`Renderer::draw`](crate::Renderer::draw).
    pub worlds: &'a [&'a World],
    /// Which of them give the camera and the fog.
    pub owners: Owners,
    /// Where the camera is.
    pub eye: DVec3,
    /// Pixels across and down.
    pub size: [u32; 2],
    /// What the device can do.
    pub capabilities: Capabilities,
}

/// What a feature draws into.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets {
    /// Scene radiance, with every mesh drawn. To process it, read it into a new target and put that here.
    pub scene: ColorTexture,
    /// The depth of the opaque meshes.
    pub depth: DepthTexture,
    pub(crate) display: ColorTexture,
}

impl Targets {
    /// Linear light after the tone curve, for overlays. They are not fogged.
    pub fn display(&self) -> ColorTexture {
        self.display
    }
}

/// Those of a renderer's modules that have been asked for since any last changed.
pub(crate) type Reflections = HashMap<&'static str, Arc<Reflection>>;

pub(crate) fn reflect(
    module: &'static str,
    shaders: &ShaderLibrary,
    reflections: &mut Reflections,
) -> Result<Arc<Reflection>, String> {
    if !reflections.contains_key(module) {
        let composed = shaders.compose(module, &[]).map_err(|error| error.to_string())?;
        reflections.insert(module, Arc::new(Reflection::of(module, &composed.source)?));
    }
    Ok(Arc::clone(&reflections[module]))
}

/// Makes programs and data. They may be kept for later frames, and serve only the feature that made them.
pub struct Preparation<'a> {
    pub(crate) author: Author,
    pub(crate) shaders: &'a ShaderLibrary,
    pub(crate) reflections: &'a mut Reflections,
    pub(crate) capabilities: Capabilities,
}

impl Preparation<'_> {
    /// What the device can do.
    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// A module of the renderer, with all that it imports. Asking again is cheap.
    ///
    /// # Errors
    /// `render-feature-preparation-failed`, if there is none of that name or its WGSL is not valid.
    pub fn program(&mut self, module: &'static str) -> Result<Program, RenderError> {
        let reflection = reflect(module, self.shaders, self.reflections)
            .map_err(|message| RenderError::FeaturePreparationFailed { feature: self.author.name, message })?;
        Ok(Program { token: self.author.token.clone(), reflection })
    }

    /// Data of `f32`.
    pub fn floats(&self, floats: &[f32]) -> Data {
        self.words(bytemuck::cast_slice(floats))
    }

    /// Data of `u32`, such as indices.
    pub fn words(&self, words: &[u32]) -> Data {
        Data { token: self.author.token.clone(), words: Arc::new(words.into()) }
    }
}
