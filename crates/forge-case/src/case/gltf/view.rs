//! The camera, image size and lights with which a model is seen.

use anyhow::{Context, Result};
use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};
use serde_json::{Value, json};

use super::format;

/// Pixels along the image's longer side, unless the case says. Smaller images leave textures finer than their pixels.
const LONGER_SIDE: f64 = 512.0;
const FRAMING_FOV_DEG: f64 = 40.0;
/// The frame is this much larger than the model.
const MARGIN: f64 = 1.04;
/// An aspect ratio is kept if the image's edge is within this many pixels of where it would be.
const ASPECT_SLACK: f64 = 0.001;

pub(super) struct View {
    /// A case's `camera`.
    pub camera: Value,
    /// Its width over its height, if it has one.
    pub aspect: Option<f64>,
    pub axes: Axes,
    eye: DVec3,
    /// Half the width and height of the view: at a depth of 1 m in perspective.
    half_extent: DVec2,
    is_perspective: bool,
}

/// Unit vectors.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    right: DVec3,
    up: DVec3,
    back: DVec3,
}

impl Axes {
    pub fn new(back: DVec3, up: DVec3) -> Self {
        let back = back.normalize_or(DVec3::Z);
        let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
        Self { right, up: back.cross(right), back }
    }

    /// From the front, the right and above.
    pub fn three_quarters() -> Self {
        Self::new(dvec3(1.2, 1.0, 2.7), DVec3::Y)
    }

    fn local(self, point: DVec3) -> DVec3 {
        dvec3(point.dot(self.right), point.dot(self.up), point.dot(self.back))
    }

    fn world(self, local: DVec3) -> DVec3 {
        self.right * local.x + self.up * local.y + self.back * local.z
    }

    /// A key light from over the viewer's left shoulder, and a fill light from below on the right.
    pub fn lights(self) -> [Value; 2] {
        [(dvec3(0.45, -0.55, -0.7), 2.5), (dvec3(-0.65, 0.35, -0.65), 0.8)].map(|(direction, lux)| {
            json!({ "type": "directional", "direction": self.world(direction).to_array(), "intensity": lux })
        })
    }
}

fn greatest(points: &[DVec3], of: impl Fn(DVec3) -> f64) -> f64 {
    points.iter().map(|&point| of(point)).fold(f64::MIN, f64::max)
}

impl View {
    /// One of the model's own. `points` are the model's vertices.
    pub fn of_camera(camera: &format::Camera, to_world: DAffine3, points: &[DVec3]) -> Result<Self> {
        let eye = to_world.translation;
        let axes = Axes::new(to_world.matrix3.z_axis, to_world.matrix3.y_axis);
        let lens = camera.perspective.as_ref().or(camera.orthographic.as_ref()).context("a camera has no lens")?;
        // An infinite far plane draws the same as one well past everything.
        let far = lens.zfar.unwrap_or_else(|| (10.0 * greatest(points, |point| point.distance(eye))).max(1000.0));
        let mut described = json!({
            "position": eye.to_array(), "target": (eye - axes.back).to_array(), "up": axes.up.to_array(),
            "near": lens.znear, "far": far,
        });
        let is_perspective = camera.perspective.is_some();
        let aspect = if is_perspective { lens.aspect_ratio } else { Some((lens.xmag / lens.ymag).abs()) };
        let aspect = aspect.filter(|aspect| aspect.is_finite() && *aspect > 0.0);
        let half_height = if is_perspective {
            described["type"] = json!("perspective");
            described["fovYDeg"] = json!(lens.yfov.to_degrees());
            libm::tan(lens.yfov / 2.0)
        } else {
            described["type"] = json!("orthographic");
            described["halfHeight"] = json!(lens.ymag);
            lens.ymag
        };
        let half_extent = dvec2(aspect.unwrap_or(1.0), 1.0) * half_height;
        Ok(Self { camera: described, aspect, axes, eye, half_extent, is_perspective })
    }

    /// The nearest view along `axes` that holds all of `points`. With no `aspect`, it takes the model's own shape.
    pub fn framing(points: &[DVec3], axes: Axes, aspect: Option<f64>) -> Self {
        let mut points = Vec::from_iter(points.iter().map(|&point| axes.local(point)));
        if points.is_empty() {
            points.push(DVec3::ZERO);
        }
        let span =
            |axis: usize| (greatest(&points, |point| point[axis]) + greatest(&points, |point| -point[axis])).max(1e-3);
        // In sixteenths, which a whole number of pixels can keep.
        let aspect = aspect.unwrap_or_else(|| ((span(0) / span(1)).clamp(0.5, 2.0) * 16.0).round() / 16.0);
        let half_extent = dvec2(aspect, 1.0) * libm::tan(FRAMING_FOV_DEG.to_radians() / 2.0);

        // Each pair of the frustum's sides is pushed in until it touches the model. The pair that meets farther off decides.
        let [(x, back_for_x), (y, back_for_y)] = [0, 1].map(|axis| {
            let slope = half_extent[axis] / MARGIN;
            let [high, low] = [1.0, -1.0].map(|side| greatest(&points, |point| side * point[axis] + slope * point.z));
            ((high - low) / 2.0, (high + low) / (2.0 * slope))
        });
        let front = greatest(&points, |point| point.z);
        let back = back_for_x.max(back_for_y).max(front + 0.1 * span(0).max(span(1)).max(span(2)));
        let eye = axes.world(dvec3(x, y, back));
        let gap = back - front;
        let camera = json!({
            "type": "perspective", "fovYDeg": FRAMING_FOV_DEG,
            "position": eye.to_array(), "target": (eye - axes.back * gap).to_array(), "up": axes.up.to_array(),
            "near": gap / 2.0, "far": 2.0 * (gap + span(2)),
        });
        Self { camera, aspect: Some(aspect), axes, eye, half_extent, is_perspective: true }
    }

    /// The share of the frame that is inside the rectangle round `points`.
    pub fn share_filled(&self, points: &[DVec3]) -> f64 {
        let mut bounds = [DVec2::ONE, DVec2::NEG_ONE];
        for &point in points {
            let local = self.axes.local(point - self.eye);
            // A surface that passes beside the eye reaches the frame's edge.
            let depth = if self.is_perspective { (-local.z).max(1e-9) } else { 1.0 };
            let place = (local.truncate() / (self.half_extent * depth)).clamp(DVec2::NEG_ONE, DVec2::ONE);
            bounds = [bounds[0].min(place), bounds[1].max(place)];
        }
        (bounds[1] - bounds[0]).max(DVec2::ZERO).element_product() / 4.0
    }
}

/// The size nearest the usual one that has this aspect ratio; failing that, the size that comes closest to having it.
pub(super) fn image_size(aspect: f64) -> [f64; 2] {
    let usual = (LONGER_SIDE / aspect.max(1.0)).round().max(1.0);
    let heights = ((usual * 0.6) as u32..=(usual * 1.5) as u32).map(|height| f64::from(height.max(1)));
    let cost =
        |&height: &f64| (miss(aspect, [(height * aspect).round(), height]).max(ASPECT_SLACK), (height - usual).abs());
    let height =
        heights.min_by(|one, other| cost(one).partial_cmp(&cost(other)).expect("neither is NaN")).unwrap_or(usual);
    [(height * aspect).round().max(1.0), height]
}

pub(super) fn has_aspect(size: [f64; 2], aspect: f64) -> bool {
    miss(aspect, size) <= ASPECT_SLACK
}

/// In pixels, at the image's side.
fn miss(aspect: f64, [width, height]: [f64; 2]) -> f64 {
    (width - height * aspect).abs() / 2.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn common_aspect_ratios_are_kept_exactly_even_from_an_f32() {
        assert_eq!(image_size(f64::from(16.0_f32 / 9.0)), [512.0, 288.0]);
        assert_eq!(image_size(1.5), [510.0, 340.0]);
        assert_eq!(image_size(0.5625), [288.0, 512.0]);
        assert_eq!(image_size(2.39), [478.0, 200.0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_framing_view_holds_every_point(points in prop::collection::vec(prop::array::uniform3(-50.0..50.0), 1..20)) {
            let points = Vec::from_iter(points.into_iter().map(DVec3::from));
            let view = View::framing(&points, Axes::three_quarters(), None);
            let [near, far] = ["near", "far"].map(|plane| view.camera[plane].as_f64().unwrap());
            for point in points {
                let local = view.axes.local(point - view.eye);
                prop_assert!((near..far).contains(&-local.z));
                prop_assert!(local.truncate().abs().cmple(view.half_extent * -local.z).all());
            }
        }
    }
}
