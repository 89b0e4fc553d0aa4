//! Each result's pixels, packed for the page and stored once however many results share them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use forge_case::document::sha256;
use forge_judge::judge::{GridPixel, PreviewGrid};
use forge_judge::outcome::{Outcome, Verdict};
use serde_json::{Value, json};

use crate::artifact::Artifact;
use crate::report::Key;

/// Past this many bytes of pixels, passing results go without, so that the page stays quick and memory bounded.
const PASSING_BUDGET: usize = 24 << 20;
const TOTAL_BUDGET: usize = 64 << 20;

const BLOBS: usize = 5;

/// Of a sequence: the shot that should be in force, and the frame's file.
type Shown<'a> = Option<(usize, &'a Artifact)>;
type GridId = (Key, Option<(usize, Artifact)>);

fn id(key: &Key, shown: Shown) -> GridId {
    (key.clone(), shown.map(|(shot, artifact)| (shot, artifact.clone())))
}

#[derive(Default)]
pub struct Images(Mutex<Held>);

#[derive(Default)]
struct Held {
    /// The grid, and its blobs in the order of `planes.js`.
    grids: HashMap<GridId, (Value, [Arc<str>; BLOBS])>,
    blobs: HashMap<String, Arc<str>>,
    bytes: usize,
}

impl Images {
    /// `grid` is called only if there is room.
    pub fn add(&self, key: &Key, shown: Shown, outcome: &Outcome, grid: impl FnOnce() -> PreviewGrid) {
        let held = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if held().bytes > if outcome.verdict == Verdict::Pass { PASSING_BUDGET } else { TOTAL_BUDGET } {
            return;
        }
        let PreviewGrid { first, step, columns, pixels } = grid();
        let blobs = planes(&pixels).map(|values| {
            // Byte by byte, since the high bytes of neighbours are alike.
            let bytes: Vec<u8> =
                (0..4).flat_map(|byte| values.iter().map(move |value| value.to_le_bytes()[byte])).collect();
            let hash = sha256(&bytes);
            let known = held().blobs.get(&hash).cloned();
            known.unwrap_or_else(|| {
                let blob: Arc<str> = base64::prelude::BASE64_STANDARD
                    .encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 1))
                    .into();
                let mut held = held();
                held.bytes += blob.len();
                Arc::clone(held.blobs.entry(hash).or_insert(blob))
            })
        });
        let grid =
            json!({ "x": first.x, "y": first.y, "step": step, "columns": columns, "rows": pixels.len() / columns });
        held().grids.insert(id(key, shown), (grid, blobs));
    }

    pub(super) fn take_album(&self) -> Album {
        Album {
            held: std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)),
            numbers: HashMap::new(),
            blobs: Vec::new(),
        }
    }
}

/// What depends only on the case comes apart from the rest, so that a case's results share it.
fn planes(pixels: &[GridPixel]) -> [Vec<f32>; BLOBS] {
    let rgba = |value: &dyn Fn(&GridPixel, usize) -> f32| {
        Vec::from_iter((0..4).flat_map(|channel| pixels.iter().map(move |pixel| value(pixel, channel))))
    };
    let each = |value: &dyn Fn(&GridPixel) -> f32| Vec::from_iter(pixels.iter().map(value));
    let shift = rgba(&|pixel, at| (pixel.interval.value[at] - pixel.expected[at]) as f32);
    let below = rgba(&|pixel, at| coarse(pixel.interval.value[at] - pixel.interval.low[at]));
    let above = rgba(&|pixel, at| coarse(pixel.interval.high[at] - pixel.interval.value[at]));
    // As the page words it.
    let share = each(&|pixel| if pixel.share.abs() < 10.0 { (pixel.share * 100.0).round() / 100.0 } else { pixel.share.round() } as f32);
    let difference =
        each(&|&GridPixel { difference: [red, green, blue], .. }| u32::from_le_bytes([red, green, blue, 0]) as f32);
    let wrong_channels = each(&|pixel| {
        let is_wrong = |&at: &usize| !pixel.interval.holds_channel(at, pixel.observed[at].into());
        (0..4).filter(is_wrong).map(|at| 1 << at).sum::<u8>().into()
    });
    [
        rgba(&|pixel, at| pixel.expected[at] as f32),
        [below, above, each(&|pixel| f32::from(pixel.catch as u8))].concat(),
        shift,
        rgba(&|pixel, at| pixel.observed[at]),
        [share, difference, wrong_channels].concat(),
    ]
}

/// Eight significant bits are enough of a tolerance, and the rest would not compress.
fn coarse(tolerance: f64) -> f32 {
    half::bf16::from_f64(tolerance).to_f32()
}

/// Numbers the blobs in the order of their first use.
pub(super) struct Album {
    held: Held,
    numbers: HashMap<*const str, usize>,
    pub blobs: Vec<Arc<str>>,
}

impl Album {
    /// The grid with the numbers of its blobs, or null.
    pub fn preview_grid(&mut self, key: &Key, shown: Shown) -> Value {
        let Some((mut grid, blobs)) = self.held.grids.get(&id(key, shown)).cloned() else { return Value::Null };
        grid["blobs"] = json!(blobs.map(|blob| *self.numbers.entry(Arc::as_ptr(&blob)).or_insert_with(|| {
            self.blobs.push(blob);
            self.blobs.len() - 1
        })));
        grid
    }
}
