//! The seam through which an application adds its own passes.

mod context;

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Capability, FeaturePhase, Graph, RenderError};
pub use context::{Extraction, Preparation, Targets};
pub(crate) use context::{Reflections, reflect};

/// What each stage of a feature returns.
pub type FeatureResult<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Something drawn or computed beside the worlds' meshes. It never sees a device, so it survives the loss of one.
///
/// A feature that fails, or panics, is left out of that frame and tried again on the next. Its WGSL may import these.
///
/// | `#import` | Gives |
/// |---|---|
/// | `view` | `view.projection`, `view.rotation` from world to view space, `view.eye`, `view.is_perspective`, `view.middle` in pixels, and `ray_to(position)` |
/// | `fog` | `scene_layer(color, position, is_additive)` for a blended call, and `apply_fog` with the same arguments for an opaque one. Whatever is part of the scene calls one of them once, with a position in view space |
/// | `motion` | `payload(position, before)`, which a call into [`Graph::motion`] returns for a point in this frame's view space and in the last one's; and `view.rotation_before` and `view.eye_before` |
/// | `full_screen` | A vertex entry point that covers the target with three vertices |
///
/// ```
/// use std::sync::Arc;
/// use forge_render::*;
///
/// struct Letterbox;
///
/// impl RenderFeature for Letterbox {
///     type Frame = Option<Program>;
///
///     fn identity(&self) -> &'static str {
///         "example::letterbox"
///     }
///
///     fn shaders(&self) -> &[(&'static str, &'static str)] {
///         &[("letterbox", "#import full_screen
///             #import view
///             @fragment fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
///                 return vec4f(0.0, 0.0, 0.0, step(0.75, abs(pixel.y / view.middle.y - 1.0)));
///             }")]
///     }
///
///     fn extract(&self, _: &Extraction) -> FeatureResult<Self::Frame> {
///         Ok(None)
///     }
///
///     fn prepare(&self, frame: &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
///         *frame = Some(preparation.program("letterbox")?);
///         Ok(())
///     }
///
///     fn contribute(&self, frame: &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
///         let bars = frame.iter().map(|program| Call::draw(program).vertex_count(3).blended());
///         Ok(graph.add(Pass::new("letterbox").writes(targets.display()).calls(bars))?)
///     }
/// }
///
/// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?.with_feature(&Arc::new(Letterbox))?;
/// # let mut world = World::new();
/// # world.spawn((Camera::perspective(45.0),));
/// renderer.draw(&[&world], Owners::default())?;
/// assert_eq!(renderer.scene().features[0].state, FeatureState::Active);
/// # Ok::<(), RenderError>(())
/// ```
pub trait RenderFeature: Send + Sync + 'static {
    /// What it carries from one stage of a frame to the next.
    type Frame: 'static;

    /// A name that no other feature of the renderer has.
    fn identity(&self) -> &'static str;

    /// While the device or the frame's format lacks one of these, the feature is disabled.
    fn requires(&self) -> &[Capability] {
        &[]
    }

    /// How TAA is to treat what it draws into the scene. One that draws only overlays need not say.
    fn coverage(&self) -> Coverage {
        Coverage::Undeclared
    }

    /// WGSL modules by name, which join the renderer's for as long as it is installed.
    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[]
    }

    /// Copies what it needs from the worlds.
    ///
    /// # Errors
    /// Any error is `render-feature-stage-failed`.
    fn extract(&self, extraction: &Extraction) -> FeatureResult<Self::Frame>;

    /// Turns that into programs and data.
    ///
    /// # Errors
    /// Any error is `render-feature-preparation-failed`.
    fn prepare(&self, frame: &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult;

    /// Adds its passes, after those of the features that were installed before it.
    ///
    /// # Errors
    /// Those of [`Graph::add`] keep their codes, and any other is `render-feature-stage-failed`.
    fn contribute(&self, frame: &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult;
}

/// How a producer of part of the scene keeps TAA from smearing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// It does not. A frame in which it draws uses no history, and [`TemporalInspection`](crate::TemporalInspection) names it.
    Undeclared,
    /// It moves with the surfaces under it, or draws its own payload into [`Graph::motion`].
    Exact,
    /// The engine draws its triangles again, to mark their pixels as ones that take no history.
    Reactive,
}

/// How a feature stood in the last frame that was tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureState {
    /// It is installed, and nothing is wrong.
    Active,
    /// It was left out, and will be tried again.
    Failed,
    /// It is switched off, or lacks a capability.
    Disabled,
    /// It has been uninstalled.
    Disposed,
}

/// One feature of a renderer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureInspection {
    /// Its name.
    pub identity: &'static str,
    /// How it stands.
    pub state: FeatureState,
    /// Why it was left out.
    pub failure: Option<RenderError>,
}

/// Runs an application's code, and gives whatever goes wrong a code.
pub(crate) fn guarded<T>(
    feature: &'static str,
    stage: FeaturePhase,
    work: impl FnOnce() -> FeatureResult<T>,
) -> Result<T, RenderError> {
    use RenderError::{
        FeatureDrawRecordingFailed, FeaturePassOrderConflict, FeaturePreparationFailed, FeaturePreparedStateMismatch,
    };
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it panicked".into()));
    outcome.map_err(|error| match error.downcast_ref() {
        Some(
            coded @ (FeaturePreparationFailed { .. }
            | FeaturePreparedStateMismatch { .. }
            | FeaturePassOrderConflict { .. }
            | FeatureDrawRecordingFailed { .. }),
        ) => coded.clone(),
        _ if stage == FeaturePhase::Prepare => FeaturePreparationFailed { feature, message: error.to_string() },
        _ => RenderError::FeatureStageFailed { feature, stage, message: error.to_string() },
    })
}
