//! Pipelines that an application registers.

use std::sync::Arc;

use crate::feature::{self, Reflections};
use crate::graph::Author;
use crate::shaders::ShaderLibrary;
use crate::{
    Capabilities, ColorTexture, Coverage, DepthTexture, FeaturePhase, FeatureResult, Graph, Preparation, RenderError,
};

/// Draws the scene from the same primitives as the built-in pipelines. Features and the output chain follow it.
///
/// ```
/// use forge_render::*;
///
/// /// Forward shading with four samples a pixel. The engine resolves them after the features have drawn.
/// struct Smooth;
///
/// impl RenderPipeline for Smooth {
///     fn build(&self, _: &mut Preparation, graph: &mut Graph) -> FeatureResult<(ColorTexture, DepthTexture)> {
///         let (scene, depth) = graph.multisampled("samples", "depth");
///         let pass = Pass::new("smooth").clears(scene, graph.clear_color()).clears_depth(depth);
///         graph.add(pass.calls(graph.sky()).calls([Call::opaque_meshes(), Call::transparent_meshes()]))?;
///         Ok((scene, depth))
///     }
/// }
///
/// let mut settings = FrameSettings::new(64, 64);
/// let mut renderer = Renderer::new(&Adapter::best()?, settings.clone())?;
/// settings.pipeline = renderer.register_pipeline("example::smooth", Smooth)?;
/// renderer.configure(settings)?;
/// # let mut world = World::new();
/// # world.spawn((Camera::perspective(45.0),));
/// # renderer.draw(&[&world], Owners::default())?;
/// # Ok::<(), RenderError>(())
/// ```
pub trait RenderPipeline: Send + 'static {
    /// WGSL modules, as for [`RenderFeature::shaders`](crate::RenderFeature::shaders).
    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[]
    }

    /// Whether all that it rasterises is placed by `view.projection`, which carries TAA's jitter. If not, TAA is refused.
    fn takes_jitter(&self) -> bool {
        false
    }

    /// How TAA is to treat what it draws beside the meshes and the sky. With nothing else, that is [`Coverage::Exact`].
    fn coverage(&self) -> Coverage {
        Coverage::Undeclared
    }

    /// Adds one frame's passes, and returns the scene's radiance and depth.
    ///
    /// # Errors
    /// Any error fails the frame, as `pipeline-failed`.
    fn build(&self, preparation: &mut Preparation, graph: &mut Graph) -> FeatureResult<(ColorTexture, DepthTexture)>;
}

pub(crate) struct Custom {
    pub id: &'static str,
    pipeline: Box<dyn RenderPipeline>,
    token: Arc<()>,
}

impl Custom {
    pub fn new(id: &'static str, pipeline: impl RenderPipeline) -> Self {
        Self { id, pipeline: Box::new(pipeline), token: Arc::default() }
    }

    pub fn build(
        &self,
        (shaders, reflections, capabilities): (&ShaderLibrary, &mut Reflections, Capabilities),
        graph: &mut Graph,
    ) -> Result<(ColorTexture, DepthTexture, Coverage), RenderError> {
        let has_taa = graph.motion.is_some();
        if has_taa && !self.pipeline.takes_jitter() {
            return Err(RenderError::TaaCapabilityMissing { pipeline: self.id });
        }
        graph.author = Author { name: self.id, token: Arc::downgrade(&self.token), is_feature: false };
        let mut preparation = Preparation { author: graph.author.clone(), shaders, reflections, capabilities };
        let built =
            feature::guarded(self.id, FeaturePhase::Contribute, || self.pipeline.build(&mut preparation, graph));
        let is_of_graph = |(scene, depth): &(ColorTexture, DepthTexture)| graph.owns(scene.0) && graph.owns(depth.0);
        let (scene, depth) = built
            .and_then(|targets| {
                Some(targets).filter(is_of_graph).ok_or(RenderError::FeaturePreparedStateMismatch { feature: self.id })
            })
            .map_err(|cause| RenderError::PipelineFailed { pipeline: self.id, cause: cause.into() })?;
        if has_taa && graph.is_multisampled(scene) {
            return Err(RenderError::TaaTopologyInvalid { pipeline: self.id });
        }
        Ok((scene, depth, self.pipeline.coverage()))
    }
}
