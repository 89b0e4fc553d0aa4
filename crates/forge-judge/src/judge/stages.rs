//! The intervals of each stage of a frame with anti-aliasing or bloom, from the captures that the stage was given.

use std::array::from_fn;

use forge_case::case::{Case, ColorDomain, Moment, Part, Stage, Timeline};
use forge_oracle::post::{self, Bounds, Image, Resolve};
use forge_oracle::scene::Antialias;
use forge_oracle::{Convention, Motion, Oracle, Role};
use rayon::prelude::*;

use super::band::GROSS_ERROR;
use super::choice::{Choice, Objects};
use super::coverage::scaled;
use super::given::Given;
use super::{Accepted, Chain, Channels, oracle};
use crate::capture::{Capture, Format, Store};

/// One frame's captures, and what they are of.
pub struct Frame<'a> {
    pub shot: &'a Case,
    pub moment: &'a Moment,
    pub timeline: &'a Timeline,
    pub convention: Convention,
    /// One for each of the moment's stages.
    pub captures: &'a [Capture],
    /// The images of TAA and of motion in the frame that is this one's history.
    pub history: Option<&'a [Capture; 2]>,
}

impl Frame<'_> {
    /// None for a stage that the oracle judges as it does a plain case.
    pub(super) fn given(&self, stage: Stage) -> Option<Given> {
        let (camera, format) = (&self.shot.scene.camera, self.captures[0].format);
        let stored = |outcomes: Vec<Bounds>| {
            Vec::from_iter(outcomes.iter().map(|outcome| Accepted::from(outcome).stored(format)))
        };
        if !camera.has_effects() || stage == Stage::Scene && camera.antialias != Antialias::Msaa {
            return None;
        }
        let ((is_subject, background), mut is_sensitive) = (self.subject(format), true);
        let budget = if self.moment.stages.last() == Some(&stage) { self.timeline.budget } else { Default::default() };
        let domain = stage.domain(self.timeline.domain);
        let intervals: Vec<Vec<Accepted>> = match (stage, camera.antialias) {
            (Stage::Scene, _) => {
                let pixels = self.samples(format);
                let tells =
                    |hull: Accepted| !hull.holds(background) && !hull.holds(scaled(hull.value, 1.0 - GROSS_ERROR));
                let is_sensitive = pixels.iter().any(|[_, any]| any.is_subject && tells(any.interval));
                let pixels = pixels.into_iter().map(Vec::from).collect();
                return Some(Given { domain, pixels, is_sensitive, is_rasterised: true, budget });
            }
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
            (Stage::Tone | Stage::Output, _) => {
                let (pixels, shows_gain): (_, Vec<_>) = self.display(stage, format).into_iter().unzip();
                is_sensitive =
                    shows_gain.into_iter().zip(&is_subject).any(|(shows_gain, &is_subject)| shows_gain && is_subject);
                pixels
            }
        };
        let choices = |(intervals, is_subject): (Vec<Accepted>, bool)| {
            let choice = |interval| Choice { interval, role: Role::Central, objects: Objects::default(), is_subject };
            intervals.into_iter().map(choice).collect()
        };
        let pixels = intervals.into_iter().zip(is_subject).map(choices).collect();
        Some(Given { domain, pixels, is_sensitive, is_rasterised: false, budget })
    }

    /// Which pixels of the rasteriser's image are not the background, and the background's colour.
    fn subject(&self, format: Format) -> (Vec<bool>, [f64; 4]) {
        let color = self.shot.scene.background;
        let background = Accepted::exact(color).stored(format).stored(format).stored(format);
        (
            self.captures[0].pixels.iter().map(|pixel| !background.holds(pixel.map(f64::from))).collect(),
            background.value,
        )
    }

    /// For each pixel under MSAA: the mean of what its samples' own rays see, and the mean of all that they may show.
    ///
    /// A sample is stored, and so may their sum be.
    fn samples(&self, format: Format) -> Vec<[Choice; 2]> {
        let oracle = oracle(self.shot, self.convention);
        let stores = Store::throughout(ColorDomain::LinearHdr, format);
        let chain =
            Chain { oracle: &oracle, domain: ColorDomain::LinearHdr, stores: &stores, channels: Channels::Rgba };
        let row = |y| {
            let mut pixels = vec![[Vec::new(), Vec::new()]; self.shot.scene.width as usize];
            for sample in 0..4 {
                oracle.scan_sample(y, sample, |x, candidates| {
                    let mut choices = Vec::from_iter(candidates.iter().map(|one| Choice::new(&chain, one)));
                    let [own, any] = &mut pixels[x as usize];
                    any.push(merged(&choices));
                    choices.retain(|choice| choice.role == Role::Central);
                    own.push(merged(&choices));
                });
            }
            pixels.into_iter().map(move |sides| {
                sides.map(|samples| Choice {
                    interval: mean(&samples).stored(format).stored(format),
                    ..merged(&samples)
                })
            })
        };
        (0..self.shot.scene.height).into_par_iter().flat_map_iter(row).collect()
    }

    /// The payload is always held in f16.
    fn motion(&self) -> Option<Vec<Vec<Accepted>>> {
        let (scene, past) = (&self.shot.scene, self.moment.past.as_ref()?);
        let motion =
            Motion::new(scene, past.before.as_deref(), past.is_reactive).expect("a timeline's scenes are valid");
        let stored = |outcomes: Vec<Bounds>| {
            outcomes.iter().map(|outcome| Accepted::from(outcome).stored(Format::F16)).collect()
        };
        Some((0..scene.height).into_par_iter().flat_map_iter(|y| motion.row(y).into_iter().map(stored)).collect())
    }

    /// The tone curve, or FXAA after it, and whatever follows; each pixel with whether a gross error in its input would show.
    fn display(&self, stage: Stage, format: Format) -> Vec<(Vec<Accepted>, bool)> {
        let mut bare = Part::stage(&self.shot.scene);
        bare.overlay.take_if(|_| stage == Stage::Tone);
        let oracle = Oracle::new(&bare, self.convention).expect("a valid scene is valid with nothing in it");
        let (domain, input, smooths) = (
            stage.domain(self.timeline.domain),
            self.input_of(stage),
            stage.is_output() && self.image(Stage::Tone).is_some(),
        );
        // The input is as it was stored.
        let stores = &Store::throughout(domain, format)[1..];
        let chain = Chain { oracle: &oracle, domain, stores, channels: Channels::Rgba };
        self.each_pixel(|pixel| {
            let (first, inputs) = if smooths {
                (ColorDomain::LinearLdr, post::fxaa(input, pixel))
            } else {
                (ColorDomain::LinearHdr, vec![input.exactly(pixel)])
            };
            let intervals =
                Vec::from_iter(inputs.iter().map(|input| chain.carry_from(first, &oracle.given(pixel, input))));
            let is_lost = |gain: f64| intervals[0].holds(chain.with_gain(&oracle.given(pixel, &inputs[0]), gain));
            let shows_gain = smooths || !is_lost(1.0 + GROSS_ERROR) || !is_lost(1.0 - GROSS_ERROR);
            (intervals, shows_gain)
        })
    }

    fn each_pixel<T: Send>(&self, intervals: impl Fn([u32; 2]) -> T + Sync) -> Vec<T> {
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

/// One choice that holds them all, and is as doubtful as the worst.
fn merged(choices: &[Choice]) -> Choice {
    let most_doubtful = choices.iter().rev().max_by_key(|choice| choice.role).expect("a sample has a choice");
    let is_subject = choices.iter().all(|choice| choice.is_subject);
    Choice { interval: Choice::hull(choices), is_subject, ..*most_doubtful }
}

fn mean(samples: &[Choice]) -> Accepted {
    let mean = |end: fn(&Accepted) -> [f64; 4]| {
        from_fn(|channel| samples.iter().map(|sample| end(&sample.interval)[channel] / samples.len() as f64).sum())
    };
    Accepted::new(mean(|sample| sample.value), mean(|sample| sample.low), mean(|sample| sample.high))
}

fn image(capture: &Capture) -> Image<'_> {
    Image::new(capture.width, &capture.pixels)
}

impl From<&Bounds> for Accepted {
    fn from(&Bounds { value, low, high, .. }: &Bounds) -> Self {
        Self::new(value, low, high)
    }
}
