//! Draws particles through `forge-render`'s public feature seam. The application moves them, or a [`Simulation`] does on the GPU.
//!
//! ```
//! use std::sync::Arc;
//! use forge_particles::{Emitter, Particle, ParticleFeature, Path};
//! use forge_render::{glam::*, *};
//!
//! let mut world = World::new();
//! world.spawn((Camera::perspective(45.0),));
//! let spark = Particle::new(Vec3::NEG_Z * 4.0, 2.0, Vec4::new(4.0, 2.0, 1.0, 0.5));
//! let mut sparks = Emitter::new(Path::Billboard, vec![spark]);
//! sparks.is_additive = true;
//! world.spawn((sparks,));
//!
//! let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(9, 9))?.with_feature(&Arc::new(ParticleFeature))?;
//! renderer.draw(&[&world], Owners::default())?;
//! assert_eq!(renderer.read_back(ColorDomain::LinearHdr)?.pixels[40], [2.0, 1.0, 0.5, 1.0]);
//! # Ok::<(), RenderError>(())
//! ```

mod feature;
mod layout;
mod simulation;

use std::sync::Arc;

use forge_render::TextureSlot;
use forge_render::glam::{Vec2, Vec3, Vec4};

pub use feature::{Batch, ParticleFeature};
pub use simulation::{Launch, Simulation};

/// A component: particles that are drawn one way. They are unlit, fogged, and blended after the transparent meshes, in entity order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// How they are drawn.
    pub path: Path,
    /// Their positions are in the entity's space, and their sizes in the world's.
    pub particles: Vec<Particle>,
    /// Multiplies each one's colour.
    pub texture: Option<TextureSlot>,
    /// Whether they are added to what is behind them, rather than laid over it.
    pub is_additive: bool,
    /// In place of `particles`, for billboards and meshes. It needs a device with compute shaders.
    pub simulation: Option<Simulation>,
}

/// One particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its middle.
    pub position: Vec3,
    /// The side of its square, the scale of its mesh, or the width of its strip.
    pub size: f32,
    /// Linear RGB, and straight alpha.
    pub color: Vec4,
}

/// How particles are drawn. On a strip, which has two sides, u runs from 0 to 1 along it and v across.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Path {
    /// Each is a square in the view's plane. They are drawn from far to near.
    Billboard,
    /// Each is a copy of these triangles, given as each corner's position and UV. They are drawn from far to near.
    Mesh(Arc<[[(Vec3, Vec2); 3]]>),
    /// One strip through them all, whose flat side faces this way in the world.
    Ribbon(Vec3),
    /// One strip through them all, which faces the eye and narrows to nothing at the last.
    Trail,
    /// Each two are the ends of a strip that faces the eye.
    Beam,
}

impl Emitter {
    /// Untextured, and laid over what is behind them.
    pub fn new(path: Path, particles: Vec<Particle>) -> Self {
        Self { path, particles, texture: None, is_additive: false, simulation: None }
    }

    /// The same, of particles that the GPU moves.
    pub fn simulated(path: Path, simulation: Simulation) -> Self {
        Self { simulation: Some(simulation), ..Self::new(path, Vec::new()) }
    }
}

impl Particle {
    /// A particle with those fields.
    pub fn new(position: Vec3, size: f32, color: Vec4) -> Self {
        Self { position, size, color }
    }
}
