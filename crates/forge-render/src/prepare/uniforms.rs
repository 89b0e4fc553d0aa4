//! The Rust side of the structs in `view.wgsl` and `light.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, dvec4};

use crate::extract::{Light, MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS, Snapshot};
use crate::view::View;
use crate::{Fog, FrameSettings};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub projection: [[f32; 4]; 4],
    pub rotation: [[f32; 4]; 3],
    pub eye: [f32; 3],
    pub is_perspective: u32,
    pub fog_color: [f32; 3],
    pub fog_density: f32,
    pub fog_height_falloff: f32,
    pub fog_max_opacity: f32,
    pub local_light_count: u32,
    pub directional_light_count: u32,
    pub tone_curve: u32,
    pub exposure: f32,
    pub white_point: f32,
    pub color_ceiling: f32,
    pub middle: [f32; 2],
    pub pitch: f32,
    pub far: f32,
    pub rotation_before: [[f32; 4]; 3],
    pub eye_before: [f32; 3],
    pub frame: u32,
    pub jitter: [f32; 2],
    pub reactive: f32,
    padding: u32,
}

impl ViewUniform {
    pub(super) fn new(snapshot: &Snapshot, settings: &FrameSettings, jitter: DVec2) -> Self {
        let (view, camera) = (&snapshot.view, &snapshot.view.camera);
        let fog = snapshot.fog.values().unwrap_or(Fog { density: 0.0, ..Fog::default() });
        let half_extent = view.half_extent(settings.width, settings.height);
        let before = snapshot.taa.as_ref().and_then(|taa| taa.before.as_ref().ok());
        let shift = 2.0 * jitter / DVec2::new(settings.width.into(), -f64::from(settings.height));
        let rotation = |view: &View| view.rotation.as_mat3().to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        Self {
            projection: (DMat4::from_translation(shift.extend(0.0)) * projection(view, half_extent))
                .as_mat4()
                .to_cols_array_2d(),
            rotation: rotation(view),
            eye: view.eye.as_vec3().into(),
            is_perspective: view.is_perspective().into(),
            fog_color: fog.color.into(),
            fog_density: fog.density,
            fog_height_falloff: fog.height_falloff,
            fog_max_opacity: fog.max_opacity,
            local_light_count: snapshot.lights.local.len() as u32,
            directional_light_count: snapshot.lights.directional.len() as u32,
            tone_curve: camera.tonemap as u32,
            exposure: camera.exposure,
            white_point: camera.white_point,
            color_ceiling: settings.format.ceiling(),
            middle: [settings.width, settings.height].map(|side| side as f32 / 2.0),
            pitch: (2.0 * half_extent.y / f64::from(settings.height)) as f32,
            far: camera.far,
            rotation_before: rotation(before.unwrap_or(view)),
            eye_before: before.unwrap_or(view).eye.as_vec3().into(),
            frame: before.map_or(0, |_| snapshot.frame),
            jitter: jitter.as_vec2().into(),
            reactive: snapshot.taa.as_ref().is_some_and(|taa| taa.is_reactive).into(),
            padding: 0,
        }
    }
}

/// Depth runs from 1 at the near plane to 0 at the far one, where floats are densest.
fn projection(view: &View, half_extent: DVec2) -> DMat4 {
    let (near, far) = (f64::from(view.camera.near), f64::from(view.camera.far));
    let (z_axis, w_axis) = if view.is_perspective() {
        let scale = near / (far - near);
        (dvec4(0.0, 0.0, scale, -1.0), dvec4(0.0, 0.0, scale * far, 0.0))
    } else {
        (dvec4(0.0, 0.0, 1.0 / (far - near), 0.0), dvec4(0.0, 0.0, far / (far - near), 1.0))
    };
    DMat4::from_cols(
        dvec4(1.0 / half_extent.x, 0.0, 0.0, 0.0),
        dvec4(0.0, 1.0 / half_extent.y, 0.0, 0.0),
        z_axis,
        w_axis,
    )
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightUniform {
    pub position: [f32; 3],
    pub inverse_range: f32,
    pub strength: [f32; 3],
    pub cos_outer: f32,
    pub direction: [f32; 3],
    pub inverse_penumbra: f32,
}

impl LightUniform {
    const SLOTS: usize = MAX_LOCAL_LIGHTS + MAX_DIRECTIONAL_LIGHTS;
    /// Where the decays of the local lights follow the slots.
    pub const DECAYS_AT: usize = size_of::<Self>() * Self::SLOTS;
    pub const BUFFER_BYTES: usize = Self::DECAYS_AT + size_of::<f32>() * MAX_LOCAL_LIGHTS;

    /// Local lights, then directional ones, in view space.
    pub(super) fn all(snapshot: &Snapshot) -> Vec<Self> {
        snapshot
            .lights
            .local
            .iter()
            .chain(&snapshot.lights.directional)
            .map(|light| Self::new(light, &snapshot.view))
            .collect()
    }

    fn new(light: &Light, view: &View) -> Self {
        // A point light is a cone that every direction is well inside.
        let (cos_inner, cos_outer) = light.cone.unwrap_or((-1.5, -2.0));
        Self {
            position: view.to_view_space(light.position).as_vec3().into(),
            inverse_range: light.range.map_or(0.0, |range| range.recip() as f32),
            strength: light.strength.into(),
            cos_outer: cos_outer as f32,
            direction: (view.rotation * light.direction).as_vec3().into(),
            inverse_penumbra: (cos_inner - cos_outer).max(1e-12).recip() as f32,
        }
    }
}
