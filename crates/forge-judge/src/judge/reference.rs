//! The oracle's candidates for a case, kept so that further captures of it are judged without shading again.

use std::ops::Range;
use std::sync::OnceLock;

use forge_case::case::Case;
use forge_oracle::{Candidate, Convention, Estimate, Oracle, Sampling};

/// Enough for a model at its default size. The rows of a larger image are shaded again for each capture.
pub(super) const MAX_KEPT_PIXELS: usize = 512 * 512;
/// How far back along a row a like candidate is sought.
const RECENT_KINDS: usize = 4;

pub(super) struct Reference {
    pub made_for: (Convention, Sampling),
    pub oracle: Oracle,
    width: u32,
    rows: Vec<OnceLock<Row>>,
}

/// Candidates are large, and neighbours mostly differ in radiance alone.
struct Row {
    kinds: Box<[Candidate]>,
    /// Each one's kind and radiance.
    candidates: Box<[(u32, Estimate)]>,
    /// Those of each pixel. Neighbours of one flat colour share theirs.
    pixels: Vec<Range<u32>>,
}

impl Reference {
    pub fn new(case: &Case, convention: Convention, sampling: Sampling) -> Self {
        let oracle = super::oracle_with(case, convention, sampling);
        let kept_rows = if case.pixel_count() <= MAX_KEPT_PIXELS { case.scene.height } else { 0 };
        Self {
            made_for: (convention, sampling),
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
        let Row { kinds, candidates, pixels } = row.get_or_init(|| self.shade(y));
        let (mut unpacked, mut last) = (Vec::<Candidate>::new(), &candidates[..0]);
        for (x, own) in (0..).zip(pixels) {
            let own = &candidates[own.start as usize..own.end as usize];
            if !own.iter().map(|&(kind, _)| kind).eq(last.iter().map(|&(kind, _)| kind)) {
                unpacked.clear();
                unpacked.extend(own.iter().map(|&(kind, _)| &kinds[kind as usize]));
            }
            unpacked.iter_mut().zip(own).for_each(|(candidate, &(_, radiance))| candidate.radiance = radiance);
            visit(x, &unpacked);
            last = own;
        }
    }

    fn shade(&self, y: u32) -> Row {
        let (mut candidates, mut pixels, mut start) = (Vec::with_capacity(2 * self.width as usize), Vec::new(), 0);
        let (mut kinds, mut packed) = (Vec::new(), Vec::new());
        self.oracle.scan(y, 0..self.width, |_, found| {
            packed.clear();
            packed.extend(found.iter().map(|candidate| (kind_among(&mut kinds, candidate), candidate.radiance)));
            if candidates[start..] != *packed {
                start = candidates.len();
                candidates.extend_from_slice(&packed);
            }
            pixels.push(start as u32..candidates.len() as u32);
        });
        Row { kinds: kinds[..].into(), candidates: candidates[..].into(), pixels }
    }
}

/// The index of one that equals `candidate` in all but radiance, which is added if need be.
fn kind_among(kinds: &mut Vec<Candidate>, candidate: &Candidate) -> u32 {
    for (index, kind) in kinds.iter_mut().enumerate().rev().take(RECENT_KINDS) {
        kind.radiance = candidate.radiance;
        if kind == candidate {
            return index as u32;
        }
    }
    kinds.push(*candidate);
    kinds.len() as u32 - 1
}
