//! Refuses scenes that have no single right image, or that exceed a limit.

mod fog;
mod layers;
mod lights;
mod materials;
mod objects;
mod vertices;

use std::fmt::Debug;

use glam::DVec3;

use super::{Camera, Projection, Scene};

pub(super) const MAX_SIDE: u32 = 8192;
const MAX_TRIANGLES: u64 = 2_000_000;
/// With these two limits, no product in a shader overflows f32.
const MAX_MAGNITUDE: f64 = 1e6;
const MAX_INTENSITY: f64 = 1e9;
const MIN_SIZE: f64 = 1e-6;
const MIN_DIRECTION: f64 = 1e-12;

/// Why a scene cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} is {actual}, but must be {allowed}")]
#[non_exhaustive]
pub struct SceneError {
    /// The path from the scene, such as `lights[2].direction`.
    pub field: String,
    /// The value found there.
    pub actual: String,
    /// What is allowed.
    pub allowed: String,
    /// How to fix it.
    pub hint: &'static str,
}

type Checked = Result<(), SceneError>;

/// The fields of one part of a scene.
struct Fields(String);

impl Fields {
    fn require(&self, holds: bool, name: &str, actual: &dyn Debug, allowed: &str, hint: &'static str) -> Checked {
        if holds {
            return Ok(());
        }
        let field = format!("{}.{name}", self.0).trim_matches('.').to_owned();
        Err(SceneError { field, actual: format!("{actual:?}"), allowed: allowed.to_owned(), hint })
    }

    fn within(&self, name: &str, value: f64, least: f64, most: f64, hint: &'static str) -> Checked {
        let allowed = match most {
            MAX_MAGNITUDE | MAX_INTENSITY if value < least => format!("a finite number >= {least}"),
            _ => format!("a number from {least} to {most}"),
        };
        self.require((least..=most).contains(&value), name, &value, &allowed, hint)
    }

    fn point(&self, name: &str, point: [f64; 3]) -> Checked {
        let holds = point.iter().all(|axis| axis.abs() <= MAX_MAGNITUDE);
        self.require(
            holds,
            name,
            &point,
            "three numbers within ±1000000",
            "lengths are metres; keep the scene near the origin",
        )
    }

    fn pair(&self, name: &str, pair: [f64; 2], least: f64) -> Checked {
        (0..2).try_for_each(|axis| {
            self.within(&format!("{name}[{axis}]"), pair[axis], least, MAX_MAGNITUDE, "correct the value")
        })
    }

    fn at(&self, name: impl std::fmt::Display) -> Self {
        Self(format!("{}.{name}", self.0))
    }

    fn direction(&self, name: &str, direction: [f64; 3]) -> Checked {
        self.point(name, direction)?;
        let holds = DVec3::from(direction).length() >= MIN_DIRECTION;
        self.require(
            holds,
            name,
            &direction,
            "a direction that is not zero",
            "any length will do: [0, -1, 0] is straight down",
        )
    }

    fn color(&self, name: &str, color: [f64; 3], most: f64) -> Checked {
        if color.iter().all(|channel| (0.0..=most).contains(channel)) {
            return Ok(());
        }
        let allowed = format!("three numbers from 0 to {most}");
        self.require(false, name, &color, &allowed, "colours are linear RGB, in which white is [1, 1, 1]")
    }
}

impl Scene {
    /// Checks every value and limit.
    ///
    /// # Errors
    /// The first field that is out of range or degenerate.
    pub fn validate(&self) -> Checked {
        let fields = Fields(String::new());
        for (name, side) in [("width", self.width), ("height", self.height)] {
            let allowed = format!("1 to {MAX_SIDE} pixels");
            fields.require((1..=MAX_SIDE).contains(&side), name, &side, &allowed, "64 is enough for most cases")?;
        }
        let [red, green, blue, alpha] = self.background;
        fields.color("background", [red, green, blue], MAX_MAGNITUDE)?;
        fields.within("background[3]", alpha, 0.0, 1.0, "leave alpha out for an opaque background")?;
        check_camera(&self.camera)?;

        materials::check_shared(self)?;
        objects::check_hierarchy(&self.objects)?;
        if let Some(overlay) = &self.overlay {
            fields.color("overlay.color", overlay.color, MAX_MAGNITUDE)?;
            fields.within("overlay.opacity", overlay.opacity, 0.0, 1.0, "1 hides what is under it")?;
        }

        let mut triangles: u64 = 0;
        for (index, object) in self.objects.iter().enumerate() {
            triangles = triangles.saturating_add(objects::check(self, object, &format!("objects[{index}]"))?);
        }
        let allowed = format!("at most {MAX_TRIANGLES} triangles in all");
        let found = format_args!("{triangles} triangles");
        fields.require(
            triangles <= MAX_TRIANGLES,
            "objects",
            &found,
            &allowed,
            "use coarser meshes or fewer copies, or split the case",
        )?;

        lights::check(self)?;
        let skies = lights::count_skies(self)?;
        self.fog.as_ref().map_or(Ok(()), |fog| fog::check(fog, skies > 0))
    }
}

fn check_camera(camera: &Camera) -> Checked {
    let fields = Fields("camera".into());
    fields.point("position", camera.position)?;
    fields.point("target", camera.target)?;
    fields.direction("up", camera.up)?;
    let view = DVec3::from(camera.target) - DVec3::from(camera.position);
    let apart = view.length() >= MIN_SIZE;
    fields.require(apart, "target", &camera.target, "a point other than camera.position", "move one of the two")?;
    let upright = view.normalize().cross(DVec3::from(camera.up).normalize()).length() >= 1e-6;
    let hint = "to look straight up or down, use an up of [0, 0, -1]";
    fields.require(upright, "up", &camera.up, "a direction that is not along the view", hint)?;

    let (fov, half_height) = (("fovYDeg", camera.fov_y_deg), ("halfHeight", camera.half_height));
    let (needed, unused, kind, most, least_near) = match camera.projection {
        Projection::Perspective => (fov, half_height, "a perspective", 179.0, MIN_SIZE),
        Projection::Orthographic => (half_height, fov, "an orthographic", MAX_MAGNITUDE, 0.0),
    };
    let hint = "a perspective camera has fovYDeg, in degrees; an orthographic one has halfHeight";
    let (given, left_out) = (format!("given for {kind} camera"), format!("left out of {kind} camera"));
    fields.require(unused.1.is_none(), unused.0, &unused.1.unwrap_or_default(), &left_out, hint)?;
    fields.require(needed.1.is_some(), needed.0, &format_args!("missing"), &given, hint)?;
    fields.within(needed.0, needed.1.unwrap_or_default(), MIN_SIZE, most, hint)?;

    fields.within("near", camera.near, least_near, MAX_MAGNITUDE, "0.1 suits most scenes")?;
    fields.within("far", camera.far, MIN_SIZE, MAX_INTENSITY, "put it just past the farthest object")?;
    let allowed = format!("less than camera.far ({})", camera.far);
    fields.require(camera.near < camera.far, "near", &camera.near, &allowed, "raise far or lower near")?;
    fields.within(
        "exposure",
        camera.exposure,
        0.0,
        MAX_MAGNITUDE,
        "exposure is a gain, not stops; 1 changes nothing",
    )?;
    fields.within("yzAlpha", camera.yz_alpha, -MAX_MAGNITUDE, MAX_MAGNITUDE, "the default is 1")?;
    if let Some(bloom) = camera.bloom {
        fields.within("bloom.threshold", bloom.threshold, 0.0, MAX_MAGNITUDE, "the default is 1")?;
        fields.within("bloom.intensity", bloom.intensity, 0.0, MAX_MAGNITUDE, "the default is 1")?;
    }
    fields.within("whitePoint", camera.white_point, 1e-3, MAX_MAGNITUDE, "the default is 4")
}
