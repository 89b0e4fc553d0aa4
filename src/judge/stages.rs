//! The intervals of each stage of a frame with anti-aliasing or bloom, from the captures that the stage was given.

use std::array::from_fn;

use forge_oracle::post::{self, Bounds, Image, Resolve};
use forge_oracle::scene::Antialias;
use forge_oracle::{Convention, Motion, Oracle};
use rayon::prelude::*;

use super::given::Given;
use super::{Chain, Interval, oracle};
use crate::capture::{Capture, Format, Store};
use crate::case::{Case, ColorDomain, Moment, Part, Stage};

/// One frame's captures, and what they are of.
pub struct Frame<'a> {
    pub shot: &'a Case,
    pub moment: &'a Moment,
    /// That of the case.
    pub domain: ColorDomain,
    pub convention: Convention,
    /// One for each of the moment's stages.
    pub captures: &'a [Capture],
    /// The images of TAA and of motion in the frame that is this one's history.
    pub history: Option<&'a [Capture; 2]>,
}

impl Frame<'_> {
    /// None for a stage that the oracle judges as it does a plain case.
    pub fn given(&self, stage: Stage) -> Option<Given> {
        let (camera, format) = (&self.shot.scene.camera, self.captures[0].format);
        let stored = |outcomes: Vec<Bounds>| {
            Vec::from_iter(outcomes.iter().map(|outcome| Interval::from(outcome).stored(format)))
        };
        let pixels = match (stage, camera.antialias) {
            _ if !camera.has_effects() => return None,
            (Stage::Scene, Antialias::Msaa) => self.samples(format),
            (Stage::Scene, _) => return None,
            (Stage::Motion, _) => self.motion()?,
            (Stage::Taa, _) => {
                let images = [self.image(Stage::Scene)?, self.image(Stage::Motion)?];
                let resolve = Resolve::new(
                    images,
                    self.history.map(|history| history.each_ref().map(image)),
                    self.moment.past.as_ref()?.age,
                );
                self.each_pixel(|pixel| stored(resolve.at(pixel)))
            }
            (Stage::Bloom, _) => {
                let bloomed = post::bloom(self.input_of(stage), camera.bloom?, |value| format.grid().unit(value));
                bloomed.into_iter().map(|pixel| stored(vec![pixel])).collect()
            }
            (Stage::Tone | Stage::Output, _) => self.display(stage, format),
        };
        Some(Given { domain: stage.domain(self.domain), pixels })
    }

    /// Each sample is stored, and so may their sum be on the way to their mean.
    fn samples(&self, format: Format) -> Vec<Vec<Interval>> {
        let (oracle, stores) = (oracle(self.shot, self.convention), Store::throughout(ColorDomain::LinearHdr, format));
        let chain = Chain { oracle: &oracle, domain: ColorDomain::LinearHdr, stores: &stores, judges_alpha: true };
        let row = |y| {
            let mut means =
                vec![Interval { value: [0.0; 4], low: [0.0; 4], high: [0.0; 4] }; self.shot.scene.width as usize];
            for sample in 0..4 {
                oracle.scan_sample(y, sample, |x, candidates| {
                    let (mean, mut hull) = (&mut means[x as usize], chain.carry(&candidates[0]));
                    candidates[1..].iter().for_each(|other| hull.include(&chain.carry(other)));
                    let add = |sum: [f64; 4], term: [f64; 4]| from_fn(|at| sum[at] + term[at] / 4.0);
                    *mean = Interval {
                        value: add(mean.value, hull.value),
                        low: add(mean.low, hull.low),
                        high: add(mean.high, hull.high),
                    };
                });
            }
            means.into_iter().map(move |mean| vec![mean.stored(format).stored(format)])
        };
        (0..self.shot.scene.height).into_par_iter().flat_map_iter(row).collect()
    }

    /// The payload is always held in f16.
    fn motion(&self) -> Option<Vec<Vec<Interval>>> {
        let (scene, past) = (&self.shot.scene, self.moment.past.as_ref()?);
        let motion = Motion::new(scene, past.before.as_deref().unwrap_or(scene), past.is_reactive)
            .expect("a timeline's scenes are valid");
        let stored = |outcomes: Vec<Bounds>| {
            outcomes.iter().map(|outcome| Interval::from(outcome).stored(Format::F16)).collect()
        };
        Some((0..scene.height).into_par_iter().flat_map_iter(|y| motion.row(y).into_iter().map(stored)).collect())
    }

    /// The tone curve, or FXAA after it, and whatever follows on the way to the stage's domain.
    fn display(&self, stage: Stage, format: Format) -> Vec<Vec<Interval>> {
        let mut bare = Part::stage(&self.shot.scene);
        bare.overlay.take_if(|_| stage == Stage::Tone);
        let oracle = Oracle::new(&bare, self.convention).expect("a valid scene is valid with nothing in it");
        let (domain, input, smooths) =
            (stage.domain(self.domain), self.input_of(stage), stage.is_output() && self.image(Stage::Tone).is_some());
        // The input is as it was stored.
        let stores = &Store::throughout(domain, format)[1..];
        let chain = Chain { oracle: &oracle, domain, stores, judges_alpha: true };
        self.each_pixel(|pixel| {
            let (first, inputs) = if smooths {
                (ColorDomain::LinearLdr, post::fxaa(input, pixel))
            } else {
                (ColorDomain::LinearHdr, vec![input.exactly(pixel)])
            };
            inputs.iter().map(|input| chain.carry_from(first, &oracle.given(pixel, input))).collect()
        })
    }

    fn each_pixel(&self, intervals: impl Fn([u32; 2]) -> Vec<Interval> + Sync) -> Vec<Vec<Interval>> {
        let width = self.shot.scene.width;
        (0..self.shot.pixel_count() as u32).into_par_iter().map(|at| intervals([at % width, at / width])).collect()
    }

    fn image(&self, stage: Stage) -> Option<Image<'_>> {
        self.moment.stages.iter().position(|&own| own == stage).map(|at| image(&self.captures[at]))
    }

    /// What the stage before it gave.
    fn input_of(&self, stage: Stage) -> Image<'_> {
        image(&self.captures[self.moment.stages.iter().take_while(|&&own| own != stage).count() - 1])
    }
}

fn image(capture: &Capture) -> Image<'_> {
    Image::new(capture.width, &capture.pixels)
}

impl From<&Bounds> for Interval {
    fn from(&Bounds { value, low, high, .. }: &Bounds) -> Self {
        Self { value, low, high }
    }
}
