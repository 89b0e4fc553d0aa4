//! The camera component.

use glam::Vec4;

/// How a camera projects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// The vertical field of view, in degrees.
    Perspective(f32),
    /// Half the height of the view, in metres.
    Orthographic(f32),
}

/// The curve from scene radiance to display light. Those up to `Neutral` are three.js r184's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// No exposure and no curve.
    #[default]
    None = 0,
    /// Clamps to 0..1.
    Linear = 1,
    /// c / (1 + c) for each channel.
    Reinhard = 2,
    /// A fit to Cineon film stock.
    Cineon = 3,
    /// A fit to ACES.
    AcesFilmic = 4,
    /// AgX.
    Agx = 5,
    /// Khronos PBR Neutral.
    Neutral = 6,
    /// Reinhard on luminance, reaching 1 at [`Camera::white_point`].
    ReinhardExtended = 7,
    /// The fit of `AcesFilmic`, with no gain ahead of it.
    AcesHill = 8,
    /// Narkowicz's fit to ACES.
    AcesNarkowicz = 9,
    /// Babylon.js's standard curve.
    Exponential = 10,
    /// Hable's filmic curve, with white at 11.2.
    Hable = 11,
    /// PlayCanvas's Hejl.
    Hejl = 12,
    /// c / (1 + luminance).
    ReinhardLuminance = 13,
    /// Stachowiak's Somewhat Boring Display Transform.
    SomewhatBoring = 14,
}

/// The order in which transparent surfaces are drawn: ascending by [`Layer`](crate::Layer), then a key, then material.
///
/// The key is of the entity's origin. Its foot is that y, less a sprite's `pivot.y · size.y`. Ties keep entity order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum TransparentSort {
    /// The key is z, which suits a camera that looks down −Z.
    #[default]
    LayerZ,
    /// The key is −foot, so that lower things are in front.
    LayerY,
    /// The key is foot + this · z.
    LayerYz(f32),
    /// From far to near, whatever the layers.
    Distance,
}

/// How edges are smoothed. Only [`AntiAliasing::Taa`] keeps anything from frame to frame.
///
/// ```
/// use forge_render::*;
///
/// let mut camera = Camera::perspective(45.0);
/// (camera.anti_aliasing, camera.bloom) = (AntiAliasing::Taa, Some(Bloom::default()));
/// let mut world = World::new();
/// world.spawn((camera,));
/// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?;
/// renderer.draw(&[&world], Owners::default())?;
/// assert_eq!(renderer.scene().temporal.last_reset, Some(HistoryReset::FirstFrame));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// One sample a pixel.
    #[default]
    None,
    /// Lottes' FXAA 3.11, after the tone curve.
    Fxaa,
    /// Four samples a pixel. `forgeax::hdrp` refuses it.
    Msaa,
    /// Jittered frames, blended over time.
    Taa,
}

/// A glow round bright pixels, added ahead of exposure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bloom {
    /// Colours whose Rec. 709 luminance exceeds this glow; 1 by default.
    pub threshold: f32,
    /// The gain of the glow; 1 by default.
    pub intensity: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, intensity: 1.0 }
    }
}

/// A view down the −Z axis of the entity's [`Transform`](crate::Transform), whose scale is ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Perspective or orthographic.
    pub projection: Projection,
    /// Least view depth that is drawn; 0.1 by default.
    pub near: f32,
    /// Greatest view depth that is drawn; 100 by default.
    pub far: f32,
    /// Linear RGBA where nothing is drawn. It is not fogged.
    pub clear_color: Vec4,
    /// The tone curve.
    pub tonemap: ToneCurve,
    /// Gain ahead of the tone curve; 1 by default.
    pub exposure: f32,
    /// For [`ToneCurve::ReinhardExtended`]; 4 by default.
    pub white_point: f32,
    /// How transparent surfaces are ordered.
    pub transparent_sort: TransparentSort,
    /// None by default.
    pub anti_aliasing: AntiAliasing,
    /// Change this to drop TAA's history, as at a cut.
    pub history_version: u32,
    /// Off by default.
    pub bloom: Option<Bloom>,
    /// A frame needs exactly one active camera in its camera owner.
    pub active: bool,
}

impl Camera {
    /// A camera with a vertical field of view in degrees.
    pub fn perspective(fov_y_deg: f32) -> Self {
        Self {
            projection: Projection::Perspective(fov_y_deg),
            near: 0.1,
            far: 100.0,
            clear_color: Vec4::W,
            tonemap: ToneCurve::None,
            exposure: 1.0,
            white_point: 4.0,
            transparent_sort: TransparentSort::LayerZ,
            anti_aliasing: AntiAliasing::None,
            history_version: 0,
            bloom: None,
            active: true,
        }
    }

    /// A camera that sees `half_height` metres above and below its axis.
    pub fn orthographic(half_height: f32) -> Self {
        Self { projection: Projection::Orthographic(half_height), ..Self::perspective(0.0) }
    }
}
