//! The oracle's candidates for a case, kept so that further captures of it are judged without shading again.

use std::sync::OnceLock;

use forge_oracle::{Candidate, Convention, Oracle};

use crate::case::Case;

/// A larger image is swept, and its rows are not kept.
const MAX_KEPT_PIXELS: usize = 1 << 17;

pub(super) struct Reference {
    pub made_for: (Convention, f64),
    pub oracle: Oracle,
    width: u32,
    /// The candidates of a row, and where each pixel's end.
    rows: Vec<OnceLock<(Vec<Candidate>, Vec<usize>)>>,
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
        let (candidates, ends) = row.get_or_init(|| {
            let (mut candidates, mut ends) = (Vec::new(), Vec::new());
            self.oracle.scan(y, 0..self.width, |_, found| {
                candidates.extend_from_slice(found);
                ends.push(candidates.len());
            });
            (candidates, ends)
        });
        let mut start = 0;
        for (x, &end) in (0..).zip(ends) {
            visit(x, &candidates[std::mem::replace(&mut start, end)..end]);
        }
    }
}
