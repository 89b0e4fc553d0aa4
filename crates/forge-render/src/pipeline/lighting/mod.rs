//! What every pipeline's lit calls read beside the punctual lights: shadow maps, indirect light and rectangles.

mod prefilter;
mod rects;
mod shadow_views;
mod shadows;
mod surroundings;

use crate::Graph;
use crate::extract::Snapshot;
pub(crate) use prefilter::PREFILTER;
#[cfg(test)]
pub(crate) use {
    prefilter::LevelUniform,
    rects::{RectUniform, RectsUniform},
    shadows::{MapUniform, ShadowUniform, ShadowsUniform},
    surroundings::{PlacementUniform, SurroundingsUniform},
};

/// A frame that has none of them gains nothing.
pub(super) fn append(graph: &mut Graph, snapshot: &Snapshot) {
    shadows::append(graph, snapshot);
    surroundings::append(graph, snapshot);
    rects::append(graph, snapshot);
}
