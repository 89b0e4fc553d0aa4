//! The camera: rays, projection and depth.

use glam::{DMat3, DVec2, DVec3, dvec2, dvec3};

use crate::scene::{Projection, Scene};

#[derive(Clone)]
pub(crate) struct View {
    pub eye: DVec3,
    pub width: u32,
    pub height: u32,
    pub near: f64,
    pub far: f64,
    to_view: DMat3,
    pub is_perspective: bool,
    /// The side of a pixel: metres if orthographic, else metres per metre of depth.
    pitch: f64,
    jitter: DVec2,
}

impl View {
    pub fn new(scene: &Scene) -> Self {
        let camera = &scene.camera;
        let eye = DVec3::from(camera.position);
        let back = (eye - DVec3::from(camera.target)).normalize();
        let right = DVec3::from(camera.up).cross(back).normalize();
        let half_height = camera.fov_y_deg.map(|fov| libm::tan(fov.to_radians() / 2.0)).or(camera.half_height);
        Self {
            eye,
            width: scene.width,
            height: scene.height,
            near: camera.near,
            far: camera.far,
            to_view: DMat3::from_cols(right, back.cross(right), back).transpose(),
            jitter: camera.jitter.into(),
            is_perspective: camera.projection == Projection::Perspective,
            pitch: 2.0 * half_height.unwrap_or_default() / f64::from(scene.height),
        }
    }

    pub fn steady(self) -> Self {
        Self { jitter: DVec2::ZERO, ..self }
    }

    pub fn direction_to_view(&self, world: DVec3) -> DVec3 {
        self.to_view * world
    }

    pub fn direction_to_world(&self, view: DVec3) -> DVec3 {
        self.to_view.transpose() * view
    }

    pub fn point_to_view(&self, world: DVec3) -> DVec3 {
        self.direction_to_view(world - self.eye)
    }

    pub fn world_height(&self, point: DVec3) -> f64 {
        self.eye.y + self.to_view.y_axis.dot(point)
    }

    /// The side of a pixel in metres, at the depth of `point`.
    pub fn pixel_size(&self, point: DVec3) -> f64 {
        if self.is_perspective { -point.z * self.pitch } else { self.pitch }
    }

    /// Where the ray that reaches `point` starts.
    pub fn ray_origin(&self, point: DVec3) -> DVec3 {
        if self.is_perspective { DVec3::ZERO } else { point.with_z(0.0) }
    }

    pub fn toward_eye(&self, point: DVec3) -> DVec3 {
        if self.is_perspective { -point.normalize() } else { DVec3::Z }
    }

    /// Pixel coordinates, from the top left corner of the image.
    pub fn project(&self, point: DVec3) -> DVec2 {
        dvec2(point.x, -point.y) / self.pixel_size(point) + self.middle()
    }

    pub fn sees(&self, point: DVec3) -> bool {
        (self.near..=self.far).contains(&-point.z)
            && (self.project(point) - self.size() / 2.0).abs().cmple(self.size() / 2.0).all()
    }

    /// Positive for points right of pixel coordinate `x`, and linear in the point.
    pub fn right_of(&self, x: f64, point: DVec3) -> f64 {
        point.x - (x - self.middle().x) * self.pixel_size(point)
    }

    /// Positive for points below pixel coordinate `y`, and linear in the point.
    pub fn below(&self, y: f64, point: DVec3) -> f64 {
        -point.y - (y - self.middle().y) * self.pixel_size(point)
    }

    /// Where the line of sight through `pixel` meets a plane. It may do so behind the eye.
    #[inline(always)]
    pub fn cast(&self, pixel: DVec2, on_plane: DVec3, normal: DVec3) -> Option<DVec3> {
        let offset = (pixel - self.middle()) * dvec2(self.pitch, -self.pitch);
        let (origin, direction) = if self.is_perspective {
            (DVec3::ZERO, dvec3(offset.x, offset.y, -1.0))
        } else {
            (offset.extend(0.0), DVec3::NEG_Z)
        };
        let depth = normal.dot(on_plane - origin) / normal.dot(direction);
        depth.is_finite().then(|| origin + direction * depth)
    }

    /// The point at the far distance along the ray through `pixel`.
    pub fn far_along(&self, pixel: DVec2) -> DVec3 {
        let offset = (pixel - self.middle()) * dvec2(self.pitch, -self.pitch);
        if self.is_perspective { offset.extend(-1.0).normalize() * self.far } else { offset.extend(-self.far) }
    }

    /// What a conventional depth buffer holds: 0 at the near plane and 1 at the far one.
    pub fn buffer_depth(&self, depth: f64) -> f64 {
        let linear = (depth - self.near) / (self.far - self.near);
        if self.is_perspective { linear * self.far / depth.max(f64::MIN_POSITIVE) } else { linear }
    }

    /// [`Self::buffer_depth`] where the line of sight through `pixel` meets a plane. It is linear in the pixel.
    pub fn buffer_depth_of_plane(&self, pixel: DVec2, on_plane: DVec3, normal: DVec3) -> f64 {
        let offset = (pixel - self.middle()) * dvec2(self.pitch, -self.pitch);
        if !self.is_perspective {
            return self.buffer_depth(normal.dot(offset.extend(0.0) - on_plane) / normal.z);
        }
        let inverse_depth = normal.dot(offset.extend(-1.0)) / normal.dot(on_plane);
        (1.0 - self.near * inverse_depth) * self.far / (self.far - self.near)
    }

    /// The inverse of [`Self::buffer_depth`].
    pub fn view_depth(&self, buffer_depth: f64) -> f64 {
        let span = self.far - self.near;
        if self.is_perspective {
            self.near * self.far / (self.far - buffer_depth * span).max(0.0)
        } else {
            self.near + buffer_depth * span
        }
    }

    pub fn size(&self) -> DVec2 {
        dvec2(f64::from(self.width), f64::from(self.height))
    }

    /// Where the camera's axis is in the image.
    fn middle(&self) -> DVec2 {
        self.size() / 2.0 + self.jitter
    }
}
