//! Particles that the GPU moves.

use forge_render::glam::{DAffine3, DVec3, Vec3};
use forge_render::{Call, Capability, Data, FeatureResult, Graph, LastingBuffer, Preparation, Program};

use crate::Particle;

/// Their states then fill the largest storage buffer that WebGPU promises.
const MOST_PARTICLES: usize = 1 << 21;
/// As in `simulate.wgsl`.
const GROUP_SIZE: u32 = 64;
const INSTANCE_WORDS: u32 = 8;
const ARGUMENT_WORDS: u32 = 8;
const GATHER_ARGUMENTS: u32 = 4;

/// How one particle of a [`Simulation`] starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// As it is when it is born.
    pub particle: Particle,
    /// Metres a second, in the entity's space.
    pub velocity: Vec3,
    /// When it appears, in seconds; 0 by default.
    pub born: f32,
    /// For how many seconds it is drawn; for ever by default.
    pub lifetime: f32,
}

/// Particles whose positions and velocities are kept on the GPU, and are moved there in each frame.
///
/// They are drawn in the order given, with no sorting. After a loss of the device they are launched again, and caught up
/// under the acceleration that is then in force. Clones share their state on the device, so give each emitter its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// The time to show. Set it before each frame.
    pub seconds: f32,
    /// Metres a second squared, in the entity's space. It acts from the last frame's time until this one's.
    pub acceleration: Vec3,
    states: LastingBuffer,
    count: u32,
}

impl Launch {
    /// At time 0, and for ever.
    pub fn new(particle: Particle, velocity: Vec3) -> Self {
        Self { particle, velocity, born: 0.0, lifetime: f32::INFINITY }
    }

    /// `State` of `simulate.wgsl`.
    fn state(&self) -> [[f32; 4]; 4] {
        let Self { particle: Particle { position, size, color }, velocity, born, lifetime } = *self;
        // WGSL may assume that there is no infinity.
        let dies = (born + lifetime).min(f32::MAX);
        [position.extend(size).into(), color.into(), velocity.extend(born).into(), [born, dies, 0.0, 0.0]]
    }

    fn is_sound(&self) -> bool {
        let is_finite = self.state().as_flattened().iter().all(|float| float.is_finite());
        is_finite && self.particle.size >= 0.0 && self.particle.color.min_element() >= 0.0 && self.lifetime >= 0.0
    }
}

impl Simulation {
    /// At time 0, with no acceleration.
    ///
    /// # Errors
    /// If there are none or more than 2²¹, a value is not finite, or a size, colour or lifetime is negative.
    pub fn new(launches: &[Launch]) -> FeatureResult<Self> {
        if !(1..=MOST_PARTICLES).contains(&launches.len()) {
            return Err(
                format!("a simulation has {} particles, and must have 1 to {MOST_PARTICLES}", launches.len()).into()
            );
        }
        if let Some(at) = launches.iter().position(|launch| !launch.is_sound()) {
            return Err(
                format!("in launch {at}, a value is not finite, or a size, colour or lifetime is negative").into()
            );
        }
        let states = Vec::from_iter(launches.iter().flat_map(Launch::state));
        let states = LastingBuffer::of_floats(states.as_flattened());
        Ok(Self { seconds: 0.0, acceleration: Vec3::ZERO, states, count: launches.len() as u32 })
    }
}

/// One frame of a simulation.
pub(crate) struct Step {
    simulation: Simulation,
    /// `Step` of `simulate.wgsl`.
    uniform: Vec<f32>,
    prepared: Option<(Program, Data)>,
}

impl Step {
    pub fn new(
        simulation: Simulation,
        placement: DAffine3,
        eye: DVec3,
        vertex_count: usize,
    ) -> Result<Self, &'static str> {
        let [x, y, z, origin] = placement.to_cols_array_2d().map(DVec3::from);
        let mut uniform = Vec::from_iter([x, y, z, origin - eye].map(|column| column.as_vec3().extend(0.0).to_array()));
        uniform.push(simulation.acceleration.extend(simulation.seconds).into());
        uniform.push([vertex_count as f32, 0.0, 0.0, 0.0]);
        match uniform.as_flattened().iter().all(|float| float.is_finite()) {
            true => Ok(Self { simulation, uniform: uniform.concat(), prepared: None }),
            false => Err("the time or the acceleration is not finite"),
        }
    }

    pub fn prepare(&mut self, preparation: &mut Preparation) -> FeatureResult {
        if !preparation.capabilities().has(Capability::Indirect) {
            return Err("a simulation needs compute shaders and indirect draws, which this device lacks".into());
        }
        self.prepared = Some((preparation.program("particles/simulate")?, preparation.floats(&self.uniform)));
        Ok(())
    }

    /// Returns the dispatches that move the particles, and `draw` made to draw those that are alive.
    pub fn contribute(&self, graph: &mut Graph, draw: Call) -> ([Call; 3], Call) {
        let (program, now) = self.prepared.as_ref().expect("a frame is prepared before it contributes");
        let Simulation { ref states, count, .. } = self.simulation;
        let groups = count.div_ceil(GROUP_SIZE);
        let states = graph.lasting("particle-states", states);
        let counts = graph.buffer("particle-counts", groups);
        let arguments = graph.buffer("particle-arguments", ARGUMENT_WORDS);
        let instances = graph.buffer("particle-instances", count * INSTANCE_WORDS);

        let dispatch = |entry_point, groups| {
            (Call::dispatch(program, entry_point, [groups, 1, 1]).bind("now", now))
                .bind("before", states.before)
                .bind("after", states.after)
                .bind("counts", counts)
                .bind("arguments", arguments)
                .bind("instances", instances)
        };
        let gather = dispatch("gather", 0).indirect(arguments, GATHER_ARGUMENTS);
        ([dispatch("advance", groups), dispatch("scan", 1), gather], draw.instances(instances).indirect(arguments, 0))
    }
}
