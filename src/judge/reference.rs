//! The oracle's candidates for a case, kept so that further captures of it are judged without shading again.

use std::ops::Range;
use std::sync::OnceLock;

use forge_oracle::{Candidate, Convention, Oracle};

use crate::case::Case;

/// A larger image is swept, and its rows are not kept.
const MAX_KEPT_PIXELS: usize = 1 << 17;

pub(super) struct Reference {
    pub made_for: (Convention, f64),
    pub oracle: Oracle,
    width: u32,
    rows: Vec<OnceLock<Row>>,
}

struct Row {
    candidates: Box<[Candidate]>,
    /// Those of each pixel. Neighbours of one flat colour share theirs.
    pixels: Vec<Range<u32>>,
}

impl Reference {
    pub fn new(case: &Case, convention: Convention, subpixel_step: f64) -> Self {
        let oracle = Oracle::with_subpixel_step(&case.scene, convention, subpixel_step)
            .expect("a loaded case has a valid scene");
        let kept_rows = if case.pixel_count() <= MAX_KEPT_PIXELS { case.scene.height } else { 0 };
        Self {
            made_for: (convention, subpixel_step),
            oracle,
            width: case.scene.width,
            rows: (0..kept_rows).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn is_kept(&self) -> bool {
        !self.rows.is_empty()
    }

    /// As [`Oracle::scan`], over a whole row.
    pub fn scan(&self, y: u32, mut visit: impl FnMut(u32, &[Candidate])) {
        let Some(row) = self.rows.get(y as usize) else { return self.oracle.scan(y, 0..self.width, visit) };
        let Row { candidates, pixels } = row.get_or_init(|| self.shade(y));
        for (x, own) in (0..).zip(pixels) {
            visit(x, &candidates[own.start as usize..own.end as usize]);
        }
    }

    fn shade(&self, y: u32) -> Row {
        let (mut candidates, mut pixels, mut start) = (Vec::with_capacity(2 * self.width as usize), Vec::new(), 0);
        self.oracle.scan(y, 0..self.width, |_, found| {
            if candidates[start..] != *found {
                start = candidates.len();
                candidates.extend_from_slice(found);
            }
            pixels.push(start as u32..candidates.len() as u32);
        });
        Row { candidates: candidates[..].into(), pixels }
    }
}
