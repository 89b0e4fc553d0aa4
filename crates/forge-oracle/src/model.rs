//! A renderer as the oracle models it: everything but the geometry, which all models of a scene share.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use glam::DVec2;

use crate::convention::{Convention, Encoding, FogStage, Tangents};
use crate::geometry::{Framing, View};
use crate::layers::Blending;
use crate::number::{Color, Interval};
use crate::paint::Binding;
use crate::sampling::Sampling;
use crate::scene::{Assembly, Camera, Fog, FogKind, Light, Scene};
use crate::shading::environment::{Source, Surroundings};
use crate::shading::terms::Terms;
use crate::shading::{Shader, fog};
use crate::shadowing::Shadowing;
use crate::tone::ToneMapper;

/// What a model is made from.
#[derive(Clone)]
pub(crate) struct Settings {
    pub lights: Vec<Light>,
    pub environment: Option<Arc<Source>>,
    pub fog: Option<Fog>,
    pub camera: Camera,
    pub convention: Convention,
    /// Texels by which a lookup in a table may be off.
    pub subtexel_step: f64,
}

impl Settings {
    pub fn of(scene: &Scene, environment: Option<Arc<Source>>, convention: Convention, sampling: Sampling) -> Self {
        let (lights, camera, subtexel_step) = (scene.lights.clone(), scene.camera.clone(), sampling.subtexel_step);
        Self { lights, environment, fog: scene.fog, camera, convention, subtexel_step }
    }
}

pub(crate) type EncodingTerm =
    Box<dyn Fn(Interval<Color>) -> Interval<Color> + Send + Sync + RefUnwindSafe + UnwindSafe>;
/// From a tone-mapped colour, the fog's colour and opacity, and the encoding that follows.
pub(crate) type LateFogTerm = fn(Interval<Color>, Color, Interval, Encoding) -> Interval<Color>;

/// The steps from a pixel to its colour, in order.
pub(crate) struct Model {
    /// From a pixel's centre to the point that it shows.
    pub pixel_offset: DVec2,
    pub assembly: Assembly,
    pub framing: Framing,
    pub binding: Binding,
    pub shadowing: Shadowing,
    /// Whether an occlusion map dims punctual lights too.
    pub occludes_lights: bool,
    pub shader: Shader,
    /// The alpha that an opaque surface writes, from its material's and the fog's opacity. Without this it is 1.
    pub opaque_alpha: Option<fn(Interval, Interval) -> Interval>,
    pub blending: Blending,
    pub tone: ToneMapper,
    pub late_fog: Option<LateFogTerm>,
    pub encoding: EncodingTerm,
}

impl Model {
    pub fn new(settings: &Settings, view: &View) -> Self {
        let Settings { lights, environment, fog, camera, convention, subtexel_step } = settings;
        let environment = environment.as_ref().map(|source| Surroundings::new(source, view));
        let terms = Terms::new(*convention, *fog, *subtexel_step);
        let shader = Shader::new((lights, environment), *fog, camera.projection, terms, view);
        let encoding = convention.encoding;
        let mut model = Self {
            pixel_offset: DVec2::ZERO,
            assembly: assembly(convention),
            framing: Framing::AS_GIVEN,
            binding: Binding { reads_occlusion: shader.indirect.surrounds(), ..Binding::AS_GIVEN },
            shadowing: Shadowing::CORRECT,
            occludes_lights: false,
            shader,
            opaque_alpha: None,
            blending: Blending::Correct,
            tone: ToneMapper::new(camera, *convention),
            late_fog: None,
            encoding: Box::new(move |linear| encoding.carry(linear)),
        };
        if convention.fog_stage == FogStage::Display && fog.is_some_and(|fog| fog.kind != FogKind::Height) {
            model.defer_fog(blend_encoded);
        }
        model
    }

    /// Leaves fog until after the tone curve, where `blend` mixes it in.
    pub fn defer_fog(&mut self, blend: LateFogTerm) {
        self.shader.defers_fog = true;
        self.late_fog = Some(blend);
    }
}

pub(crate) fn assembly(convention: &Convention) -> Assembly {
    Assembly { generates_tangents: convention.tangents == Tangents::Mikktspace, ..Assembly::default() }
}

/// Mixes encoded values, and gives the linear colour that encodes to the result.
fn blend_encoded(mapped: Interval<Color>, color: Color, opacity: Interval, encoding: Encoding) -> Interval<Color> {
    let encoded = encoding.carry(Interval::exact(color));
    let surface = encoding.carry(mapped);
    let mut mixed = fog::blend(surface, encoded.value, opacity);
    mixed.include(&fog::blend(surface, encoded.low, opacity));
    mixed.include(&fog::blend(surface, encoded.high, opacity));
    mixed.map(|color| color.map(|channel| encoding.decode(channel)))
}
