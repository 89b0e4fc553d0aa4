//! A digest of a wrong picture, by which the same failure is known on another driver.
//!
//! It is a list of ranges, of averages over the whole image and over the cells of a grid. Two signatures are of one
//! failure if each range of one meets that of the other.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use forge_judge::capture::{Capture, Format};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Cells along each side.
const CELLS: usize = 6;
/// A larger image is sampled.
const MAX_SAMPLES_ACROSS: usize = 256;
/// An allowance for what two drivers' arithmetic and stores may differ by, as a share of a value.
const DRIVER_ALLOWANCE: f64 = 0.004;
/// Two rasterisers may shade points this many pixels apart: each snaps by up to 1/16.
const SNAP: f64 = 1.0 / 8.0;
/// A float below this counts by its difference, and not by its ratio.
const FLOAT_FLOOR: f64 = 1e-4;
/// On the logarithmic scale, it stands for any value that is not finite, and is the greatest.
const NOT_FINITE: f64 = 31.0;
/// Steps in one unit of that scale.
const STEPS: f64 = 1024.0;

/// How a picture is wrong, in a form that survives a change of driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Signature(String);

/// One value of a pixel on the logarithmic scale, and the most that it differs from a neighbour's.
#[derive(Clone, Copy)]
struct Reading {
    level: f64,
    contrast: f64,
}

impl Signature {
    /// Of the pictures together, in order.
    pub fn of<'c>(captures: impl IntoIterator<Item = &'c Capture>) -> Self {
        let code = |[low, high]: [f64; 2]| [(low * STEPS).floor() as i16, (high * STEPS).ceil() as i16];
        let ends = captures.into_iter().flat_map(ranges).flat_map(code);
        Self(STANDARD_NO_PAD.encode(Vec::from_iter(ends.flat_map(i16::to_le_bytes))))
    }

    pub fn matches(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.ranges().zip(other.ranges()) else { return false };
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(one, other)| one[0] <= other[1] && other[0] <= one[1])
    }

    pub fn is_well_formed(&self) -> bool {
        self.ranges().is_some()
    }

    fn ranges(&self) -> Option<Vec<[i16; 2]>> {
        let bytes = STANDARD_NO_PAD.decode(self.0.trim()).ok()?;
        let (ranges @ [_, ..], []) = bytes.as_chunks() else { return None };
        Some(ranges.iter().map(|&[a, b, c, d]| [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])]).collect())
    }
}

/// Brightness in each cell, and then each channel over the whole image.
fn ranges(capture: &Capture) -> Vec<[f64; 2]> {
    let (width, height) = (capture.width as usize, capture.height as usize);
    // One code of an integer format then counts as the allowance does.
    let floor =
        if let Format::Unorm(_) = capture.format { capture.format.grid().step / DRIVER_ALLOWANCE } else { FLOAT_FLOOR };
    let level = |x: usize, y: usize, channels: &std::ops::Range<usize>| {
        let sum: f64 = capture.pixels[y * width + x][channels.clone()].iter().map(|&value| f64::from(value)).sum();
        let level = libm::log1p(sum.abs() / (floor * channels.len() as f64)).min(NOT_FINITE).copysign(sum);
        if sum.is_finite() { level } else { NOT_FINITE }
    };
    let read = |(x, y): (usize, usize), channels: &std::ops::Range<usize>| {
        let beside = [(x.saturating_sub(1), y), (x + 1, y), (x, y.saturating_sub(1)), (x, y + 1)];
        let own = level(x, y, channels);
        let contrast = beside.map(|(x, y)| (level(x.min(width - 1), y.min(height - 1), channels) - own).abs());
        Reading { level: own, contrast: contrast.into_iter().fold(0.0, f64::max) }
    };
    let step = width.max(height).div_ceil(MAX_SAMPLES_ACROSS);
    let pixels = || (0..height).step_by(step).flat_map(|y| (0..width).step_by(step).map(move |x| (x, y)));

    let mut groups = vec![Vec::new(); CELLS * CELLS];
    pixels()
        .for_each(|pixel @ (x, y)| groups[y * CELLS / height * CELLS + x * CELLS / width].push(read(pixel, &(0..3))));
    groups.extend((0..4).map(|channel| pixels().map(|pixel| read(pixel, &(channel..channel + 1))).collect()));
    groups.iter().filter(|group| !group.is_empty()).flat_map(|group| [mean(group), upper_quartile(group)]).collect()
}

/// Every pixel counts, so it shows a change in a small part. An edge moves a few pixels by its whole contrast.
fn mean(readings: &[Reading]) -> [f64; 2] {
    let mean = |of: fn(&Reading) -> f64| readings.iter().map(of).sum::<f64>() / readings.len() as f64;
    let (level, slack) = (mean(|own| own.level), SNAP * mean(|own| own.contrast) + DRIVER_ALLOWANCE);
    [level - slack, level + slack]
}

/// Edges barely move it, so it shows a small change in a cell that has them.
fn upper_quartile(readings: &[Reading]) -> [f64; 2] {
    [(-1.0, 0.7), (1.0, 0.8)].map(|(side, rank): (f64, f64)| {
        let mut ends =
            Vec::from_iter(readings.iter().map(|own| own.level + side * (SNAP * own.contrast + DRIVER_ALLOWANCE)));
        *ends.select_nth_unstable_by((rank * readings.len() as f64) as usize, f64::total_cmp).1
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use forge_case::case::Case;
    use forge_judge::capture::exr;

    use super::*;

    fn frame(id: &str, way: &str) -> Capture {
        let file =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/fixtures/three-r184/{id}.{way}.exr"));
        let scene = Case::bundled(id).scene;
        exr::decode(&std::fs::read(file).unwrap(), [scene.width, scene.height], None).unwrap()
    }

    #[test]
    fn real_frames_match_across_drivers_and_formats_and_not_after_a_change() {
        let changes: [fn(&mut Capture); 4] = [
            |own| own.pixels.iter_mut().flat_map(|pixel| &mut pixel[..3]).for_each(|value| *value *= 1.05),
            |own| own.pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2)),
            |own| own.pixels.iter_mut().for_each(|pixel| pixel[3] = 0.9),
            |own| {
                own.pixels
                    .iter_mut()
                    .skip(20 * own.width as usize)
                    .take(3 * own.width as usize)
                    .for_each(|pixel| pixel[1] = f32::NAN)
            },
        ];
        for id in ["many-lights", "glossy-metal", "directional-standard-grid", "spot-lambert-penumbra", "grazing"] {
            let known = Signature::of([&frame(id, "webgpu-lavapipe.f32")]);
            for way in ["webgpu-swiftshader.f32", "webgpu-lavapipe.f16"] {
                assert!(known.matches(&Signature::of([&frame(id, way)])), "{id} on {way}");
                for (index, change) in changes.iter().enumerate() {
                    let mut changed = frame(id, way);
                    change(&mut changed);
                    assert!(!known.matches(&Signature::of([&changed])), "{id} on {way}, change {index}");
                }
            }
        }
    }
}
