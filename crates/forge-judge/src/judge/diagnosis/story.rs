//! An account of how a capture went wrong, and whether a pixel bears it out.

use std::ops::Range;

use forge_case::case::ColorDomain;
use forge_oracle::{Candidate, Estimate, Fault, Oracle, Sample, Viewer, srgb};
use rayon::prelude::*;

use super::super::reference::MAX_KEPT_PIXELS;
use super::super::witnesses::Witnesses;
use super::super::{Accepted, Chain};
use super::Picture;
use crate::capture::{Format, Store};
use crate::faults::{Layout, Step};

pub struct Story<'a> {
    pub picture: &'a Picture<'a>,
    steps: Vec<Step>,
    oracle: Oracle,
    stores: Vec<Store>,
    /// Its steps make a scene that is not valid, so it allows nothing.
    is_void: bool,
}

impl<'a> Story<'a> {
    pub fn new(picture: &'a Picture<'a>, steps: Vec<Step>) -> Self {
        let steps = Vec::from_iter(steps.into_iter().flat_map(Step::flattened));
        let mut faults: Vec<Fault> =
            steps.iter().filter_map(|step| if let Step::Render(fault) = step { Some(*fault) } else { None }).collect();
        // Another convention would undo any fault that is one choice.
        faults.sort_by_key(|fault| !matches!(fault, Fault::Convention(_)));
        let mut stores = picture.chain.stores.to_vec();
        // A colour that is changed after it was stored is stored again.
        if steps.iter().any(|step| matches!(step, Step::Surfaces(_) | Step::Sky(_) | Step::Render(Fault::LightGain(_))))
        {
            stores.extend(stores.last().copied());
        }
        let is_misread = steps.iter().any(|step| matches!(step, Step::Misread(_) | Step::Prepared(_)));
        let misread = is_misread.then(|| misread(picture, &steps)).flatten();
        let oracle = misread.as_ref().unwrap_or(picture.chain.oracle).with_faults(&faults);
        Self { picture, oracle, steps, stores, is_void: is_misread && misread.is_none() }
    }

    /// How many faces were made again for it, if its scene is not the case's.
    pub fn built_faces(&self) -> Option<usize> {
        let is_rebuilt = !self.oracle.shares_geometry(self.picture.chain.oracle);
        let is_misread = self.steps.iter().any(|step| matches!(step, Step::Misread(_)));
        (is_rebuilt || is_misread).then(|| if is_rebuilt { self.oracle.face_count() } else { 0 })
    }

    /// Where the oracle's pixel is in the capture, unless it was lost or is out of the oracle's sight.
    pub fn place(&self, [mut x, mut y]: [u32; 2]) -> Option<usize> {
        let (width, height) = (self.picture.capture.width, self.picture.capture.height);
        let mut stride = width;
        for step in &self.steps {
            match *step {
                Step::Render(Fault::PixelOffset([dx, dy])) => {
                    let is_inside = |at: u32, by: f64, side: u32| {
                        (0.2..=f64::from(side) - 0.2).contains(&(f64::from(at) + 0.5 + by))
                    };
                    (is_inside(x, dx, width) && is_inside(y, dy, height)).then_some(())?;
                }
                Step::Moved(Layout::FlipX) => x = width - 1 - x,
                Step::Moved(Layout::FlipY) => y = height - 1 - y,
                Step::Moved(Layout::Padded(padded)) => stride = padded,
                _ => {}
            }
        }
        Some(y as usize * stride as usize + x as usize).filter(|&index| index < self.picture.capture.pixels.len())
    }

    pub fn observed(&self, pixel: [u32; 2]) -> Option<[f64; 4]> {
        let capture = self.picture.capture;
        let mut observed = capture.pixels[self.place(pixel)?].map(f64::from);
        if let [.., Step::Vignette(strength)] = self.steps[..] {
            let [x, y] = [(pixel[0], capture.width), (pixel[1], capture.height)]
                .map(|(at, side)| (f64::from(at) + 0.5) / f64::from(side) - 0.5);
            observed[..3].iter_mut().for_each(|channel| *channel /= 1.0 - strength * (x * x + y * y));
        }
        Some(observed)
    }

    fn interval(&self, candidate: &Candidate) -> Accepted {
        self.through(&self.stores, candidate)
    }

    fn through(&self, stores: &[Store], candidate: &Candidate) -> Accepted {
        let mut candidate = *candidate;
        for step in &self.steps {
            if let (Step::Surfaces(recolor), Some(_), _) | (Step::Sky(recolor), None, true) =
                (step, candidate.object, candidate.is_subject)
            {
                candidate.radiance = recolor.apply(candidate.radiance);
            }
        }
        let interval = Chain { oracle: &self.oracle, stores, ..self.picture.chain }.carry(&candidate);
        let format = stores.last().map_or(Format::F32, |store| store.format);
        self.steps.iter().fold(interval, |interval, step| match *step {
            Step::Image(recolor) => interval.with_color(recolor.apply(interval.color())).stored(format),
            Step::Encoded => interval.with_color(srgb::carry(interval.color())).stored(format),
            Step::Rounded { step, is_relative } => {
                // Small floats, such as f16, stop gaining precision below 2⁻¹⁴.
                let slack = |value: f64| step * if is_relative { value.abs().max(1.0 / 16384.0) } else { 1.0 };
                let ceiling = if is_relative { 65000.0 } else { 1.0 };
                let mut rounded = interval;
                rounded.low = interval.low.map(|low| low.min(ceiling) - slack(low));
                rounded.high = interval.high.map(|high| high + slack(high));
                rounded
            }
            _ => interval,
        })
    }

    /// The exact colour that this story gives a pixel. `sample` is the correct oracle's, which is quicker if it serves.
    pub fn predict(&self, pixel: [u32; 2], sample: Option<&Sample>) -> [f64; 4] {
        // A store before a tone curve would give the value a range, and the curve eight corners to map.
        let stores = if self.picture.chain.domain == ColorDomain::LinearHdr { &self.stores[..] } else { &[] };
        let candidate = match sample {
            Some(sample) if self.oracle.shares_geometry(self.picture.chain.oracle) => self.oracle.shade(sample),
            _ => match self.oracle.sample(pixel[0], pixel[1]) {
                Some(own) => self.oracle.shade(&own),
                None => self.central(pixel).0,
            },
        };
        self.through(stores, &candidate).value
    }

    /// What the central ray sees, and how many things the pixel may show.
    pub fn central(&self, [x, y]: [u32; 2]) -> (Candidate, usize) {
        let mut central = (self.oracle.background(), 1);
        self.oracle.scan(y, x..x + 1, |_, candidates| central = (candidates[0], candidates.len()));
        central
    }

    /// The interval of what the central ray sees.
    pub fn expects(&self, pixel: [u32; 2]) -> Accepted {
        self.interval(&self.central(pixel).0)
    }

    /// Half the width of each channel's interval, for what the central ray sees.
    pub fn tolerance(&self, [x, y]: [u32; 2]) -> [f64; 4] {
        let mut tolerance = [0.0; 4];
        self.oracle.scan(y, x..x + 1, |_, candidates| {
            let mut hull = self.interval(&candidates[0]);
            candidates[1..].iter().for_each(|other| hull.include(&self.interval(other)));
            tolerance = std::array::from_fn(|channel| (hull.high[channel] - hull.low[channel]) / 2.0);
        });
        tolerance
    }

    pub fn allows(&self, [x, y]: [u32; 2]) -> bool {
        self.objections(y, x..x + 1).is_empty()
    }

    /// The first pixel of the capture that contradicts the story.
    pub fn first_objection(&self) -> Option<[u32; 2]> {
        let in_row = |y| Some([*self.objections(y, 0..self.picture.capture.width).first()?, y]);
        (0..self.picture.capture.height).into_par_iter().step_by(self.picture.row_step()).find_map_first(in_row)
    }

    /// Those of `columns` in row `y` that contradict the story.
    pub fn objections(&self, y: u32, columns: Range<u32>) -> Vec<u32> {
        if self.is_void {
            return columns.collect();
        }
        let mut row = HeardRow { story: self, y, objections: Vec::new(), last: None };
        match columns == (0..self.picture.capture.width) && self.picture.case.pixel_count() > MAX_KEPT_PIXELS {
            true => self.oracle.show(y, &mut row),
            false => self.oracle.scan(y, columns, |x, candidates| row.judge(x, candidates)),
        }
        row.objections
    }
}

/// Finds the pixels of one row that contradict a story. Each step keeps a witness inside its pixel's interval.
struct HeardRow<'a> {
    story: &'a Story<'a>,
    y: u32,
    objections: Vec<u32>,
    /// Flat colour repeats along a row, and carrying it through a tone curve is costly.
    last: Option<(Candidate, Accepted)>,
}

impl HeardRow<'_> {
    fn allows(&mut self, x: u32, candidates: &[Candidate]) -> bool {
        let Some(observed) = self.story.observed([x, self.y]) else { return true };
        let is_finite = observed.iter().all(|channel| channel.is_finite());
        let may_be_anything = || self.story.steps.iter().any(|step| matches!(step, Step::NotFinite));
        candidates.iter().any(|candidate| {
            if !is_finite && (may_be_anything() || candidate.radiance.value()[0].is_nan()) {
                return true;
            }
            self.last.take_if(|(other, _)| other != candidate);
            self.last.get_or_insert_with(|| (*candidate, self.story.interval(candidate))).1.holds_what_is_left(observed)
        })
    }
}

impl Viewer for HeardRow<'_> {
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let witnesses = Witnesses::new(&self.story.picture.chain, kind, radiance);
        let allowed =
            columns.enumerate().filter(|&(at, x)| witnesses.has(at) && self.allows(x, &[witnesses.candidate(at)]));
        allowed.map(|(at, _)| 1 << at).sum()
    }

    fn wants_witness(&mut self, x: u32) -> bool {
        self.objections.last().is_none_or(|last| last + 1 < x)
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        if !self.allows(x, candidates) {
            self.objections.push(x);
        }
    }
}

/// The oracle of the scene that `steps` make of the case's, unless that is not valid.
fn misread(picture: &Picture, steps: &[Step]) -> Option<Oracle> {
    let (mut scene, mut slip) = (picture.case.scene.clone(), None);
    for step in steps {
        match step {
            Step::Misread(edit) => edit(&mut scene).then_some(())?,
            Step::Prepared(own) => slip.replace(*own).is_none().then_some(())?,
            _ => {}
        }
    }
    picture.chain.oracle.of_edited(&picture.case.scene, &scene, slip).ok()
}
