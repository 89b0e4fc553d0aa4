//! A read-only account of what a frame ran.

use super::call::{Bound, Source};
use super::{Graph, Pass, ResourceId};
use crate::prepare::Prepared;

/// The passes and resources of one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphListing {
    /// In the order they ran.
    pub passes: Vec<PassListing>,
    /// The transient resources that were allocated.
    pub resources: Vec<String>,
}

/// One pass of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassListing {
    /// Its name.
    pub name: String,
    /// The resources it reads.
    pub reads: Vec<String>,
    /// The resources it writes.
    pub writes: Vec<String>,
    /// What the frame's bind group holds, and that of its first call that has one.
    pub bind_groups: Vec<Vec<String>>,
}

impl GraphListing {
    pub(super) fn new(graph: &Graph, order: &[&Pass]) -> Self {
        let name = |id: ResourceId| graph.resource(id).name.to_owned();
        let is_used = |resource: &ResourceId| order.iter().any(|pass| pass.resources().any(|used| used == *resource));
        let bound = |pass: &Pass| {
            let describe = |bound: &Bound| match &bound.source {
                Source::Resource(id) => name(*id),
                Source::Data(_) => "data".into(),
                Source::Texture(..) | Source::Radiance(_) => "texture".into(),
                Source::Sampler(..) | Source::Comparison => "sampler".into(),
                Source::Table(_) => "table".into(),
            };
            pass.calls
                .iter()
                .find(|call| !call.bound.is_empty())
                .map_or(Vec::new(), |call| call.bound.iter().map(describe).collect())
        };
        let describe = |pass: &&Pass| PassListing {
            name: pass.name.to_owned(),
            reads: pass.reads.iter().copied().map(name).collect(),
            writes: pass.writes.iter().map(|write| name(write.resource)).collect(),
            bind_groups: vec![Prepared::BINDINGS.map(String::from).into(), bound(pass)],
        };
        Self {
            passes: order.iter().map(describe).collect(),
            resources: (0..graph.resources.len())
                .map(|index| ResourceId(index, graph.stamp))
                .filter(is_used)
                .map(name)
                .collect(),
        }
    }
}
