//! One row of an image.

use std::ops::Range;

use crate::geometry::Scanline;
use crate::{Candidate, Oracle};

/// One row of an [`Oracle`]'s image.
pub struct Row<'a> {
    oracle: &'a Oracle,
    line: Scanline<'a>,
}

impl Oracle {
    /// Row `y`, counted from the top.
    pub fn row(&self, y: u32) -> Row<'_> {
        Row { oracle: self, line: self.scanline(y, 0..self.stage.view.width) }
    }
}

impl Row<'_> {
    /// As [`Oracle::scan`].
    pub fn scan(&self, columns: Range<u32>, mut visit: impl FnMut(u32, &[Candidate])) {
        let mut candidates = Vec::new();
        self.line.scan(columns, |x, sight| {
            self.oracle.collect(sight, &mut candidates);
            visit(x, &candidates);
        });
    }

    pub(crate) fn width(&self) -> u32 {
        self.oracle.stage.view.width
    }
}
