//! The engine's contract over time: what it accepts, what it keeps when it does not, and what it must say of each frame.

use std::collections::BTreeSet;
use std::sync::Arc;

use forge_oracle::Poses;
use forge_oracle::scene::{Antialias, Camera, Fog, Light, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Part;
use super::script::{Script, Setup};

/// What the engine says of one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    /// Which accepted frame the pixels are of, counted from 1.
    pub accepted: u64,
    /// Whether it has fog.
    pub enabled: bool,
    /// The place, among the attached worlds, of the one that gave the fog.
    pub resource_owner: Option<usize>,
    pub revision: u64,
    pub reactive: bool,
    /// Which device the pixels came from, counted from 1.
    pub generation: u64,
    /// Whether the device was replaced on this frame.
    pub recovery: bool,
    /// Why the last known good fog is drawn: an error's code, and the field if it names one.
    pub failure: Option<String>,
    /// Codes returned or announced on this frame, sorted.
    pub errors: Vec<String>,
    /// How many frames TAA's history holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history_frames: u64,
    /// Why it was last dropped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history_reset: Option<Reset>,
    /// Whether it takes any memory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds_history: bool,
    /// How many times an atmosphere has been baked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sky_bakes: u64,
    /// The rows that the two lanes took, less those that there are. Above 0, some were drawn twice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surplus_rows: i64,
    /// Of an accepted frame of a case that names its lane. They are held only to a phase's `expect`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub counters: Option<Counters>,
}

/// Why TAA's history was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reset {
    FirstFrame,
    Recovery,
    CameraSwitch,
    HistoryVersion,
    Projection,
    Resize,
}

/// What one frame cost the engine's persistent scene. A row is one submesh in one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Counters {
    /// How often a whole world has been read, in all frames so far.
    pub rebuilds: Option<u64>,
    pub entities_walked: Option<u64>,
    pub upload_bytes: Option<u64>,
    /// Rows that the GPU's cull tested, by its own count.
    pub gpu_rows: Option<u64>,
    /// Those of them that the depth pyramid hid.
    pub occluded: Option<u64>,
    /// Those of them that were drawn.
    pub visible: Option<u64>,
    /// Rows left to the CPU's loop.
    pub cpu_rows: Option<u64>,
    /// How often a simulation's state has been uploaded to the present device, if it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seeded_buffers: Option<u64>,
}

/// What one frame's TAA works from.
#[derive(Clone)]
pub struct Past {
    /// The frame whose images are its history.
    pub history: Option<usize>,
    /// How many frames went into that.
    pub age: u32,
    /// What things have moved from; none if history has just been dropped.
    pub before: Option<Arc<Poses>>,
    pub is_reactive: bool,
}

/// The last accepted frame with TAA.
struct Trail {
    poses: Arc<Poses>,
    camera: (usize, Camera),
    size: [u32; 2],
    generation: u64,
}

#[derive(Default)]
pub(super) struct Contract {
    pub facts: Facts,
    pub fog: Option<Fog>,
    pub past: Option<Past>,
    /// Tells one failure from the next, since each is announced once.
    announced: Option<String>,
    trail: Option<Trail>,
    sun: Option<Vec<f32>>,
    /// The entities whose dead parent has been announced.
    orphans: BTreeSet<usize>,
}

impl Contract {
    pub fn new() -> Self {
        Self { facts: Facts { generation: 1, ..Facts::default() }, ..Self::default() }
    }

    /// `frame` counts every attempt.
    pub fn accept(&mut self, script: &mut Script, (setup, scene, poses): (&Setup, &Scene, &Arc<Poses>), frame: usize) {
        self.accept_fog(script, setup);
        self.accept_history(&std::mem::take(&mut script.newcomers), (setup, &scene.camera, poses), frame);
        let sun = scene.sun().map(as_baked);
        self.facts.sky_bakes += u64::from(sun.is_some() && sun != self.sun);
        self.sun = sun;
        let orphans = script.entities.iter().filter(|entity| entity.is_orphan && setup.worlds.contains(&entity.world));
        let announced = std::mem::replace(&mut self.orphans, orphans.map(|entity| entity.number).collect());
        self.facts.errors.extend((!self.orphans.is_subset(&announced)).then(|| "hierarchy-parent-dead".into()));
    }

    /// An object that an aborted frame did not draw is a newcomer when it is next drawn.
    pub fn abort(&mut self, poses: &Poses) {
        self.trail.iter_mut().for_each(|trail| Arc::make_mut(&mut trail.poses).retain(|name| poses.has(name)));
    }

    /// The last accepted frame is drawn again on a new device, which has no history and no sky.
    pub fn recover(&mut self) {
        self.facts.generation += 1;
        self.facts.sky_bakes += u64::from(self.sun.is_some());
        self.past.iter_mut().for_each(|past| past.history = None);
    }

    fn accept_history(
        &mut self,
        newcomers: &BTreeSet<String>,
        (setup, camera, poses): (&Setup, &Camera, &Arc<Poses>),
        frame: usize,
    ) {
        let (facts, trail) = (&mut self.facts, self.trail.take());
        facts.holds_history = camera.antialias == Antialias::Taa;
        if !facts.holds_history {
            (facts.history_frames, facts.history_reset, self.past) = (0, None, None);
            return;
        }
        let lens = |camera: &Camera| {
            [camera.fov_y_deg, camera.half_height, Some(camera.near), Some(camera.far)]
                .map(|field| field.map(|value| value as f32))
        };
        let before = match trail {
            None => Err(Reset::FirstFrame),
            Some(trail) if trail.generation != facts.generation => Err(Reset::Recovery),
            Some(trail) if trail.camera.0 != setup.camera => Err(Reset::CameraSwitch),
            Some(trail) if trail.camera.1.history_version != camera.history_version => Err(Reset::HistoryVersion),
            Some(trail) if lens(&trail.camera.1) != lens(camera) => Err(Reset::Projection),
            Some(trail) if trail.size != setup.size => Err(Reset::Resize),
            Some(Trail { mut poses, .. }) => {
                if !newcomers.is_empty() {
                    Arc::make_mut(&mut poses).retain(|name| !newcomers.contains(name));
                }
                Ok(poses)
            }
        };
        let age = if before.is_ok() { facts.history_frames } else { 0 };
        (facts.history_frames, facts.history_reset) = (age + 1, before.as_ref().err().copied().or(facts.history_reset));
        let history = before.is_ok().then(|| frame - 1);
        self.past = Some(Past { history, age: age as u32, before: before.ok(), is_reactive: facts.reactive });
        self.trail = Some(Trail {
            poses: Arc::clone(poses),
            camera: (setup.camera, camera.clone()),
            size: setup.size,
            generation: facts.generation,
        });
    }

    fn accept_fog(&mut self, script: &Script, setup: &Setup) {
        let owner = setup.owners[1];
        let owned = script.entities.iter().filter(|entity| entity.world == setup.worlds[owner]);
        let fogs = Vec::from_iter(
            owned.filter_map(|entity| if let Part::Fog(fog) = entity.part { Some((entity.number, fog)) } else { None }),
        );
        let refusal = match fogs[..] {
            [] => None,
            [(entity, fog)] => fields(&fog).into_iter().find(|&(_, value, most)| !(0.0..=most).contains(&value)).map(
                |(field, value, _)| {
                    ("fog-parameters-invalid", format!(" {field}"), format!("{entity} {field} {value}"))
                },
            ),
            _ => Some(("fog-owner-conflict", String::new(), format!("{owner} {}", fogs.len()))),
        };
        let before = self.fog.as_ref().map(fields);
        if refusal.is_none() {
            self.fog = fogs.first().map(|found| found.1);
            self.facts.resource_owner = self.fog.map(|_| owner);
        }
        let facts = &mut self.facts;
        (facts.accepted, facts.enabled, facts.reactive) =
            (facts.accepted + 1, self.fog.is_some(), self.fog.as_ref().map(fields) != before);
        facts.revision += u64::from(facts.reactive);
        facts.failure = refusal.as_ref().map(|(code, field, _)| format!("{code}{field}"));
        facts.errors.extend(
            refusal
                .iter()
                .filter(|refusal| self.announced.as_ref() != Some(&refusal.2))
                .map(|refusal| refusal.0.into()),
        );
        self.announced = refusal.map(|refusal| refusal.2);
    }
}

/// Each as the f32 that the engine is given, with the most that it may be.
fn fields(fog: &Fog) -> [(&'static str, f32, f32); 6] {
    let [red, green, blue] = fog.color.map(|channel| ("color", channel as f32, f32::MAX));
    [
        red,
        green,
        blue,
        ("density", fog.density as f32, f32::MAX),
        ("heightFalloff", fog.height_falloff as f32, f32::MAX),
        ("maxOpacity", fog.max_opacity as f32, 1.0),
    ]
}

/// What decides the sky, from the f32 that the engine is given, with a direction of unit length.
fn as_baked(sun: Light) -> Vec<f32> {
    let (Light::Directional { color, intensity, direction, .. }, Some(air)) = (sun, sun.atmosphere()) else {
        return Vec::new();
    };
    let direction = glam::DVec3::from(direction).as_vec3().as_dvec3().normalize().to_array();
    let air = [air.turbidity, air.rayleigh, air.mie_coefficient, air.mie_directional_g, air.sun_angular_radius];
    [&direction[..], &color, &[intensity], &air].concat().into_iter().map(|number| number as f32).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
