//! How a case changes over time, as its file says it.

use forge_oracle::scene::{Camera, Fog, Light, Object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::contract::{Counters, Reset};

pub const MAIN_WORLD: &str = "main";

/// A stretch of frames, and the changes that open it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// What the trace calls it.
    pub name: String,
    /// How many frames it lasts.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = super::timeline::MAX_FRAMES))]
    pub frames: u32,
    /// Taken in order, before its first frame or after a hold.
    #[serde(default)]
    pub steps: Vec<Step>,
    /// Checked on top of the facts that follow from the steps.
    #[serde(default)]
    pub expect: Expect,
}

/// One change. The scene's own entities are in the world `main`, as `camera`, `fog`, `objects[0]`, `lights[0]` and so on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Step {
    /// Adds an entity with exactly one of a camera, a fog, a light and an object.
    Spawn {
        /// A name that no live entity has.
        name: String,
        /// A new name makes a new world.
        #[serde(default = "main_world")]
        world: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        camera: Option<Box<Camera>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fog: Option<Fog>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        light: Option<Box<Light>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        object: Option<Box<Object>>,
    },
    /// Changes some fields of an entity. A fog may be given values that the engine must refuse.
    Edit {
        /// The entity's name.
        name: String,
        /// The new values, as a JSON merge patch.
        set: Map<String, Value>,
    },
    /// Removes an entity.
    Despawn {
        /// The entity's name.
        name: String,
    },
    /// Draws through another camera.
    SwitchCamera {
        /// The camera's name.
        name: String,
    },
    /// Takes fog from another world.
    SwitchOwner {
        /// The world's name.
        world: String,
    },
    /// Stops drawing a world. While the resource owner is detached, the camera's world stands in.
    Detach {
        /// The world's name.
        world: String,
    },
    /// Draws it again.
    Reattach {
        /// The world's name.
        world: String,
    },
    /// Gives the engine the worlds in the opposite order from now on.
    ReverseWorlds {},
    /// Changes the image's size.
    Resize {
        /// Pixels across.
        width: u32,
        /// Pixels down.
        height: u32,
    },
    /// Lets some of the phase's frames pass before the next step.
    Hold {
        /// How many.
        frames: u32,
    },
    /// Destroys the real device. The next frame is refused, and shows what recovery restored.
    LoseDevice {
        /// What is under way at that moment.
        #[serde(default)]
        during: Activity,
    },
    /// Breaks a shader, so that wgpu refuses every frame until a repair.
    FailSubmit {},
    /// Mends that shader.
    Repair {},
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    /// Nothing.
    #[default]
    Idle,
    /// A readback, which must then give no pixels.
    Readback,
}

/// What the engine must report of a phase. A field that is left out is not checked here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Expect {
    /// Whether the last frame has fog.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// The fog's revision at the last frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
    /// Whether any frame is reactive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reactive: Option<bool>,
    /// The device's generation at the last frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generation: Option<u64>,
    /// Why TAA's history was last dropped, by the last frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history_reset: Option<Reset>,
    /// How many times an atmosphere has been baked, by the last frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sky_bakes: Option<u64>,
    /// Those of the last frame, in a case that names its `lane`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counters: Option<Counters>,
    /// The code of every error that is returned or announced, in any order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<String>>,
}

impl Phase {
    /// All there is to a sequence that names no phase.
    pub fn only() -> Self {
        Self { name: "still".into(), frames: 1, steps: Vec::new(), expect: Expect::default() }
    }
}

fn one() -> u32 {
    1
}

fn main_world() -> String {
    MAIN_WORLD.into()
}
