//! Finds where a capture passes only because the oracle cannot tell which surface is in front.
//!
//! Along an edge, that is what correct rasterisers do. Over a region, it is also what a missing object looks like.
//! Coplanar surfaces are only counted, since nothing could settle which of them is right.

use std::collections::{BTreeMap, BTreeSet};

use forge_oracle::Role;

use super::Pixel;
use super::choice::Choice;

/// The side of a square of pixels that is too thick to be an edge.
const SQUARE: u32 = 4;
/// An object that is shown nowhere may lose fewer pixels than this to its edges.
const FEWEST_LOST: u64 = 8;
/// In a region of doubt, snapping trades an object's pixels for others. It does not leave only one in this many.
const STARVED: u64 = 8;

/// An object that the capture does not show where the central rays see it.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// Its index in the scene's objects; none for the background.
    pub expected: Option<usize>,
    /// What the capture shows instead at `example`. It may be another face of the same object.
    pub shown: Option<usize>,
    /// How many of its pixels show something else.
    pub pixels: u64,
    pub example: Pixel,
}

/// A pixel at which several surfaces are accepted.
#[derive(Clone, Copy)]
struct Ambiguity {
    place: Pixel,
    expected: Option<usize>,
    shown: Option<usize>,
    /// Whether the capture shows another surface than the central ray's.
    is_displaced: bool,
}

#[derive(Default)]
pub(super) struct DoubtTally {
    /// In the order of rows.
    ambiguities: Vec<Ambiguity>,
    pub coplanar_pixels: u64,
    /// Objects without which some pixel would fail.
    witnessed: BTreeSet<Option<usize>>,
}

impl DoubtTally {
    /// For a pixel that `chosen` holds.
    pub fn count(&mut self, place: Pixel, choices: &[Choice], chosen: &Choice, observed: [f64; 4], is_ambiguous: bool) {
        if chosen.role == Role::Coplanar {
            self.coplanar_pixels += 1;
        } else if is_ambiguous || chosen.role != Role::Central {
            let [expected, shown] = choices[0].objects.contrast(chosen.objects);
            self.ambiguities.push(Ambiguity { place, expected, shown, is_displaced: chosen.role != Role::Central });
        }
        for object in [chosen.objects.top, chosen.objects.opaque] {
            if choices.iter().all(|other| other.objects.includes(object) || !other.interval.holds(observed)) {
                self.witnessed.insert(object);
            }
        }
    }

    /// For a pixel that shows `object`, and could show nothing else.
    pub fn count_alone(&mut self, object: Option<usize>) {
        self.witnessed.insert(object);
    }

    pub fn merge(&mut self, mut later: Self) {
        self.ambiguities.append(&mut later.ambiguities);
        self.coplanar_pixels += later.coplanar_pixels;
        self.witnessed.append(&mut later.witnessed);
    }

    pub fn displaced_pixels(&self) -> u64 {
        self.displaced().count() as u64
    }

    fn displaced(&self) -> impl Iterator<Item = &Ambiguity> {
        self.ambiguities.iter().filter(|pixel| pixel.is_displaced)
    }

    pub fn doubt(&self) -> Option<Doubt> {
        let example =
            self.in_displaced_square().or_else(|| self.of_unseen_object()).or_else(|| self.of_starved_object())?;
        let pixels = self.displaced().filter(|pixel| pixel.expected == example.expected).count() as u64;
        Some(Doubt { expected: example.expected, shown: example.shown, pixels, example: example.place })
    }

    fn in_displaced_square(&self) -> Option<&Ambiguity> {
        let is_displaced = |pixel: &Ambiguity| pixel.is_displaced;
        self.displaced().find(|pixel| self.square(pixel.place).all(|other| other.is_some_and(is_displaced)))
    }

    /// An object too thin or too sparse to fill a square.
    fn of_unseen_object(&self) -> Option<&Ambiguity> {
        let mut lost = BTreeMap::<Option<usize>, u64>::new();
        self.displaced().filter(|pixel| !self.witnessed.contains(&pixel.expected)).find(|pixel| {
            let count = lost.entry(pixel.expected).or_default();
            *count += 1;
            *count >= FEWEST_LOST
        })
    }

    /// An object that is shown elsewhere, but hardly at all in the region of doubt: what is behind a fine mask that was ignored.
    fn of_starved_object(&self) -> Option<&Ambiguity> {
        let is_in_region = |pixel: &&Ambiguity| self.square(pixel.place).all(|other| other.is_some());
        let region = || self.ambiguities.iter().filter(is_in_region);
        let mut expected = BTreeMap::<Option<usize>, u64>::new();
        let mut shown = BTreeMap::<Option<usize>, u64>::new();
        for pixel in region() {
            *expected.entry(pixel.expected).or_default() += 1;
            *shown.entry(pixel.shown).or_default() += 1;
        }
        let is_starved = |object: &Option<usize>| {
            expected[object] >= u64::from(SQUARE * SQUARE)
                && STARVED * shown.get(object).unwrap_or(&0) <= expected[object]
        };
        let starved = expected.keys().copied().find(is_starved)?;
        region().find(|pixel| pixel.expected == starved && pixel.shown != starved)
    }

    /// The pixels of the square whose top left is `corner`. Each is none unless it is ambiguous.
    fn square(&self, corner: Pixel) -> impl Iterator<Item = Option<&Ambiguity>> {
        (corner.y..corner.y + SQUARE).flat_map(move |y| {
            let start = self.ambiguities.partition_point(|pixel| (pixel.place.y, pixel.place.x) < (y, corner.x));
            (corner.x..corner.x + SQUARE)
                .zip(start..)
                .map(move |(x, index)| self.ambiguities.get(index).filter(|pixel| pixel.place == Pixel { x, y }))
        })
    }
}
