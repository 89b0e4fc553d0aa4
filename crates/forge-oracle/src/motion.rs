//! TAA's payload: how far each pixel's surface has moved across the image since the frame before.

use std::collections::HashMap;

use glam::{DAffine3, DVec2, DVec3, DVec4, dvec4};

use crate::Sampling;
use crate::estimate::Bounds;
use crate::geometry::{Geometry, Patch, Scanline, View, sheets};
use crate::number::Interval;
use crate::paint::Binding;
use crate::rounding::ROUNDING;
use crate::scene::{Assembly, Scene, SceneError};

/// A point that was further off, or behind the eye, has this velocity.
const OFF_SCREEN: f64 = 2.0;
const EMPTY: DVec4 = dvec4(0.0, 0.0, -1.0, 1.0);

/// The payload of one frame: uv now less uv before, log₂(1 + view depth), and 1 where history is not to be trusted.
pub struct Motion {
    geometry: Geometry,
    view_before: View,
    /// For each object, from where its points are to where they were.
    retreats: Vec<DAffine3>,
    is_reactive: bool,
}

/// Where the camera and each named, visible object were in one frame.
#[derive(Clone)]
pub struct Poses {
    view: View,
    objects: HashMap<String, DAffine3>,
}

impl Poses {
    /// The scene must be valid.
    pub fn of(scene: &Scene) -> Self {
        let objects = scene.visible().filter_map(|(_, object)| Some((object.name.clone()?, object.posing())));
        Self { view: View::new(scene).steady(), objects: objects.collect() }
    }

    /// Whether it has an object of that name.
    pub fn has(&self, name: &str) -> bool {
        self.objects.contains_key(name)
    }

    /// Forgets the others, which then have no motion of their own.
    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.objects.retain(|name, _| keeps(name));
    }
}

impl Motion {
    /// With no `before`, nothing has moved. Any jitter is left out.
    ///
    /// # Errors
    /// If the scene is not valid.
    pub fn new(scene: &Scene, before: Option<&Poses>, is_reactive: bool) -> Result<Self, SceneError> {
        let mut now = scene.clone();
        now.camera.jitter = [0.0; 2];
        now.validate()?;
        let retreats = now.objects.iter().map(|object| {
            match before.zip(object.name.as_ref()).and_then(|(before, name)| before.objects.get(name)) {
                Some(&pose) if pose != object.posing() => pose * object.posing().inverse(),
                _ => DAffine3::IDENTITY,
            }
        });
        let view_before = before.map_or_else(|| View::new(&now), |before| before.view.clone());
        Ok(Self {
            retreats: retreats.collect(),
            geometry: Geometry::new(&now, Sampling::default(), Assembly::default()),
            view_before,
            is_reactive,
        })
    }

    /// For each pixel of a row, all that it may hold before it is stored. The first is what the central ray sees.
    pub fn row(&self, y: u32) -> Vec<Vec<Bounds>> {
        let geometry = &self.geometry;
        let mut row = Vec::new();
        Scanline::new(geometry, (y, 0..geometry.view.width), DVec2::ZERO, Binding::AS_GIVEN).scan(
            0..geometry.view.width,
            |_, sight| {
                let layers = sheets(geometry, sight.blended);
                let surface = |patch: &Patch| {
                    let (nearest, farthest) = patch.depths;
                    let is_covered = layers.iter().any(|sheet| {
                        sheet.covers && sheet.patches.iter().all(|&index| sight.blended[index].depths.1 < nearest)
                    });
                    let may_be_covered = sight.blended.iter().any(|layer| layer.depths.0 <= farthest);
                    let marks = [(0.0, !is_covered && !self.is_reactive), (1.0, may_be_covered || self.is_reactive)];
                    let range = self.over(patch);
                    marks
                        .into_iter()
                        .filter(|mark| mark.1)
                        .map(move |(mark, _)| Bounds::of(range.map(|end| end.extend(mark))))
                };
                let empty = sight.may_be_background.then(|| Bounds::of(Interval::exact(EMPTY)));
                let central = sight.hit.into_iter().flat_map(|hit| surface(&sight.patches[hit]));
                row.push(central.chain(empty).chain(sight.patches.iter().flat_map(surface)).collect());
            },
        );
        row
    }

    /// Each channel is monotonic along any line on a plane, so the corners bound it.
    fn over(&self, patch: &Patch) -> Interval<DVec3> {
        let (view, body) = (&self.geometry.view, self.geometry.body_of(patch.facet));
        let at = |point: DVec3| {
            let earlier = self.retreats[body.object].transform_point3(view.direction_to_world(point) + view.eye);
            let before = self.view_before.point_to_view(earlier);
            let depth = libm::log2(1.0 + (-point.z).max(0.0));
            let depth_error = 2.0 * body.position_error + 16.0 * ROUNDING * (1.0 + depth);
            let misplaced = body.position_error + 4.0 * ROUNDING * (earlier.length() + self.view_before.eye.length());
            if self.view_before.pixel_size(before + DVec3::Z * 2.0 * misplaced) <= 0.0 {
                let is_behind = self.view_before.pixel_size(before - DVec3::Z * 2.0 * misplaced) < 0.0;
                return (
                    DVec2::splat(OFF_SCREEN).extend(depth),
                    DVec2::splat(if is_behind { 0.0 } else { 2.0 * OFF_SCREEN }).extend(depth_error),
                );
            }
            let uv = |view: &View, point: DVec3| {
                let obliquity =
                    1.0 + (point - view.ray_origin(point)).truncate().length() / point.z.abs().max(f64::MIN_POSITIVE);
                let uv = view.project(point) / view.size();
                (uv, misplaced * obliquity / view.pixel_size(point) / view.size() + 16.0 * ROUNDING * (1.0 + uv.abs()))
            };
            let ((now, now_error), (then, then_error)) = (uv(view, point), uv(&self.view_before, before));
            (
                (now - then).clamp(DVec2::splat(-OFF_SCREEN), DVec2::splat(OFF_SCREEN)).extend(depth),
                (now_error + then_error).extend(depth_error),
            )
        };
        let mut range = Interval::exact(at(patch.middle()).0);
        for (value, error) in patch.corners().chain([patch.middle()]).map(at) {
            range.include(&Interval::around(value, error));
        }
        range
    }
}
