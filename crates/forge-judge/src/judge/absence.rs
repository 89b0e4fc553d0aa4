//! Finds a shadow or a light that a capture lacks, where the intervals are too wide to fail it for that.

use std::ops::Range;

use forge_case::error::Reason;
use forge_oracle::scene::{Light, Scene};
use forge_oracle::{Candidate, Estimate, Fault, Viewer};
use rayon::prelude::*;

use super::Chain;
use super::band::GROSS_ERROR;
use super::witnesses::Witnesses;
use crate::capture::Capture;

/// A shadow or a highlight of fewer pixels may be filtered away.
const LEAST_PIXELS: usize = 16;
/// Far more than the share by which f64 gives two values for one witness.
const ROUNDING_ERROR: f64 = 1e-9;

/// For a capture in which no pixel is wrong. It accepts nothing; it only withholds a pass.
pub(super) fn find(scene: &Scene, chain: &Chain, capture: &Capture, uses_witnesses: bool) -> Option<Reason> {
    let has_shadows = scene.lights.iter().any(|light| light.shadow().is_some());
    let shadows = has_shadows.then(|| {
        let hint = "to make its shadows certain, keep casters and receivers inside the map, close each caster or make it \
                    doubleSided, and use biases that are well below the gap between the two";
        (Fault::ShadowMissing, "its shadows".to_owned(), hint)
    });
    let rects = scene.lights.iter().enumerate().filter(|(_, light)| matches!(light, Light::Rect { .. }));
    let rects = rects.map(|(index, _)| {
        let hint = "a rectangle's highlight is judged loosely, so let it light a diffuse surface too";
        (Fault::LightMissing(index), format!("lights[{index}]"), hint)
    });
    shadows.into_iter().chain(rects).find_map(|(fault, what, hint)| {
        let pixels = pixels_without(fault, chain, capture, uses_witnesses).filter(|&pixels| pixels >= LEAST_PIXELS)?;
        let detail =
            format!("it is also a correct picture of the scene without {what}, which should change {pixels} pixels");
        Some(Reason::new("capture-in-doubt", detail, "a capture that shows every shadow and light", hint))
    })
}

/// None unless the capture fits the scene with `fault`. Otherwise, the pixels whose exact values that changes grossly.
fn pixels_without(fault: Fault, chain: &Chain, capture: &Capture, uses_witnesses: bool) -> Option<usize> {
    let oracle = chain.oracle.with_faults(&[fault]);
    let faulty = Chain { oracle: &oracle, ..*chain };
    let fits = |y: u32| {
        let observed = &capture.pixels[(y * capture.width) as usize..][..capture.width as usize];
        let mut row = FittedRow { chain: &faulty, observed, fits: true };
        match uses_witnesses {
            true => oracle.show(y, &mut row),
            false => oracle.scan(y, 0..capture.width, |x, candidates| row.judge(x, candidates)),
        }
        row.fits
    };
    let changed = |y: u32| {
        let mut columns = Vec::from_iter(0..capture.width);
        if uses_witnesses {
            let [with, without] = [chain, &faulty].map(|chain| {
                let mut row = WitnessValues { chain, values: vec![None; capture.width as usize] };
                chain.oracle.show(y, &mut row);
                row.values
            });
            let is_unchanged = |x: usize| with[x].zip(without[x]).is_some_and(|pair| !differs(pair, ROUNDING_ERROR));
            columns.retain(|&x| !is_unchanged(x as usize));
        }
        let [with, without] = [chain, &faulty].map(|chain| {
            let mut row = Vec::new();
            chain.oracle.scan_among(y, columns.iter().copied(), |_, found| row.push(chain.carry(&found[0]).value));
            row
        });
        with.into_iter().zip(without).filter(|&pair| differs(pair, GROSS_ERROR)).count()
    };
    // In an order that soon reaches every part of the picture, since one row that does not fit ends the search.
    let mut rows = Vec::from_iter(0..capture.height);
    rows.sort_by_key(|y| y.reverse_bits());
    rows.par_iter().all(|&y| fits(y)).then(|| rows.into_par_iter().map(changed).sum())
}

/// Whether some channel does, by more than that share.
fn differs((one, other): ([f64; 4], [f64; 4]), share: f64) -> bool {
    (0..3).any(|at| (one[at] - other[at]).abs() > share * one[at].max(other[at]))
}

/// Finds whether every pixel of a row is acceptable.
struct FittedRow<'a> {
    chain: &'a Chain<'a>,
    observed: &'a [[f32; 4]],
    fits: bool,
}

impl Viewer for FittedRow<'_> {
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let observed = &self.observed[columns.start as usize..columns.end as usize];
        if self.fits { Witnesses::new(self.chain, kind, radiance).holding(observed) } else { u64::MAX }
    }

    fn wants_witness(&mut self, _: u32) -> bool {
        true
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let observed = self.observed[x as usize].map(f64::from);
        self.fits = self.fits && candidates.iter().any(|candidate| self.chain.carry(candidate).holds(observed));
    }
}

/// Takes the value of each first witness in a row.
struct WitnessValues<'a> {
    chain: &'a Chain<'a>,
    values: Vec<Option<[f64; 4]>>,
}

impl Viewer for WitnessValues<'_> {
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let values = &mut self.values[columns.start as usize..columns.end as usize];
        let witnesses = Witnesses::new(self.chain, kind, radiance);
        values.iter_mut().enumerate().for_each(|(at, value)| *value = witnesses.has(at).then(|| witnesses.value(at)));
        u64::MAX
    }

    fn wants_witness(&mut self, _: u32) -> bool {
        true
    }

    fn judge(&mut self, _: u32, _: &[Candidate]) {}
}
