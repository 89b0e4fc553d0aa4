//! The frame's camera.

use std::sync::{Arc, Weak};

use glam::{DMat3, DVec2, DVec3};

use crate::world::{Checker, Placement};
use crate::{Camera, Entity, Projection, RenderError, TransparentSort, World};

#[derive(Clone)]
pub(crate) struct View {
    source: (Weak<()>, Entity),
    pub camera: Camera,
    pub eye: DVec3,
    /// Turns world directions into view space, where the camera looks down −Z.
    pub rotation: DMat3,
}

impl View {
    pub fn extract(world: &World) -> Result<Self, RenderError> {
        let mut cameras = world.all::<Camera>();
        cameras.retain(|(_, camera)| camera.active);
        let [(entity, camera)] = cameras[..] else {
            return Err(RenderError::CameraCountInvalid { active: cameras.len() });
        };
        let check = Checker(entity);
        let (spans_a_view, least_near) = match camera.projection {
            Projection::Perspective(fov) => (fov > 0.0 && fov < 180.0, f32::MIN_POSITIVE),
            Projection::Orthographic(half_height) => (half_height > 0.0 && half_height.is_finite(), 0.0),
        };
        let expected = "a field of view between 0 and 180 degrees, or a finite height above 0";
        check.require(spans_a_view, "Camera.projection", &camera.projection, expected)?;
        check.require(camera.near >= least_near, "Camera.near", &camera.near, "above 0, or 0 if orthographic")?;
        check.require(
            camera.far > camera.near && camera.far.is_finite(),
            "Camera.far",
            &camera.far,
            "finite, and beyond near",
        )?;
        check.color("Camera.clear_color", camera.clear_color.truncate())?;
        check.amount("Camera.clear_color", camera.clear_color.w)?;
        check.amount("Camera.exposure", camera.exposure)?;
        let white = camera.white_point;
        check.require(white > 0.0 && white.is_finite(), "Camera.white_point", &white, "a finite number above 0")?;

        let is_sound = !matches!(camera.transparent_sort, TransparentSort::LayerYz(share) if !share.is_finite());
        check.require(is_sound, "Camera.transparent_sort", &camera.transparent_sort, "a finite number")?;

        if let Some(bloom) = camera.bloom {
            check.amount("Bloom.threshold", bloom.threshold).and(check.amount("Bloom.intensity", bloom.intensity))?;
        }

        let Placement { model, rotation } = check.placement(world)?;
        Ok(Self {
            source: (Arc::downgrade(&world.identity), entity),
            camera,
            eye: model.translation,
            rotation: DMat3::from_quat(rotation).transpose(),
        })
    }

    pub fn has_camera_of(&self, other: &Self) -> bool {
        self.source.0.ptr_eq(&other.source.0) && self.source.1 == other.source.1
    }

    pub fn is_perspective(&self) -> bool {
        matches!(self.camera.projection, Projection::Perspective(_))
    }

    pub fn to_view_space(&self, point: DVec3) -> DVec3 {
        self.rotation * (point - self.eye)
    }

    /// Half the width and height of the view, in metres; at a depth of one metre if perspective.
    pub fn half_extent(&self, width: u32, height: u32) -> DVec2 {
        let half_height = match self.camera.projection {
            Projection::Perspective(fov) => (f64::from(fov).to_radians() / 2.0).tan(),
            Projection::Orthographic(half_height) => f64::from(half_height),
        };
        DVec2::new(f64::from(width) / f64::from(height), 1.0) * half_height
    }
}
