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
const PASSING_BUDGET: usize = 40 << 20;
const TOTAL_BUDGET: usize = 120 << 20;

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
    /// The grid, and the blobs of expected, observed, share and band.
    grids: HashMap<GridId, (Value, [Arc<str>; 4])>,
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
        let Some(worst) = outcome.figures.as_ref().map(|figures| figures.worst_pixel) else { return };
        let PreviewGrid { first, step, columns, pixels } = grid();
        let row = pixels.chunks(columns).nth((worst.y / step) as usize).unwrap_or_default();
        let share = |GridPixel { interval, observed, .. }: &GridPixel| {
            // Three digits are enough, and a failure must not round down to a pass.
            let share = interval.share_used(observed.map(f64::from));
            half::f16::from_f32((share.signum() * (share.abs() * 100.0).ceil() / 100.0) as f32).to_f32()
        };
        let planes: [Vec<f32>; 4] = [
            (0..4).flat_map(|channel| pixels.iter().map(move |pixel| pixel.expected[channel] as f32)).collect(),
            (0..4).flat_map(|channel| pixels.iter().map(move |pixel| pixel.observed[channel])).collect(),
            pixels.iter().map(share).collect(),
            (0..6)
                .flat_map(|plane| {
                    row.iter().map(move |pixel| [pixel.interval.low, pixel.interval.high][plane / 3][plane % 3] as f32)
                })
                .collect(),
        ];
        let blobs = planes.map(|values| {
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
