//! The things that one pixel may show, and which of them a capture is held to.

use forge_oracle::{Candidate, Role};

use super::{Accepted, Chain};

/// One thing that a pixel may show, in the domain that is judged.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub interval: Accepted,
    pub role: Role,
    pub objects: Objects,
    /// False for the plain background.
    pub is_subject: bool,
}

/// Indices in the scene's objects. None is the background or the sky.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Objects {
    pub top: Option<usize>,
    /// Under any blended surfaces.
    pub opaque: Option<usize>,
}

impl Objects {
    pub fn of(candidate: &Candidate) -> Self {
        Self { top: candidate.object, opaque: candidate.opaque_object }
    }

    /// The object of each in which they differ. It is the same one if they differ only in its faces.
    pub fn contrast(self, other: Self) -> [Option<usize>; 2] {
        if self.top == other.top && self.opaque != other.opaque {
            [self.opaque, other.opaque]
        } else {
            [self.top, other.top]
        }
    }

    pub fn includes(self, object: Option<usize>) -> bool {
        self.top == object || self.opaque == object
    }
}

impl Choice {
    pub fn new(chain: &Chain, candidate: &Candidate) -> Self {
        Self {
            interval: chain.carry(candidate),
            role: candidate.role,
            objects: Objects::of(candidate),
            is_subject: candidate.is_subject,
        }
    }

    /// The least doubtful that holds the pixel, and of those the closest. Failing that, the nearest in colour.
    pub fn best(choices: &[Self], observed: [f64; 4]) -> &Self {
        if choices[0].interval.holds(observed) {
            return &choices[0];
        }
        let rank = |choice: &Self| (choice.role, choice.interval.share_used(observed).abs().to_bits());
        let holding = choices.iter().filter(|choice| choice.interval.holds_what_is_left(observed));
        let distances =
            |choice: &&Self| [0..3, 3..4].map(|part| choice.interval.distance(observed, part).abs().to_bits());
        let nearest = || choices.iter().min_by_key(distances);
        holding.min_by_key(|choice| rank(choice)).or_else(nearest).unwrap_or(&choices[0])
    }

    pub fn hull(choices: &[Self]) -> Accepted {
        let mut hull = choices[0].interval;
        choices[1..].iter().for_each(|other| hull.include(&other.interval));
        hull
    }

    /// Whether a surface of another colour than the central ray's is accepted too.
    pub fn is_ambiguous(choices: &[Self]) -> bool {
        choices.iter().any(|other| other.role != Role::Central && !choices[0].interval.holds(other.interval.value))
    }
}
