//! A read-only account of what a frame ran.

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
    /// What each of its bind groups holds.
    pub bind_groups: Vec<Vec<String>>,
}

impl GraphListing {
    pub(super) fn new(graph: &Graph, order: &[&Pass]) -> Self {
        let name = |id: ResourceId| graph.resource(id).name.to_owned();
        let is_used = |resource: &ResourceId| order.iter().any(|pass| pass.resources().any(|used| used == *resource));
        let describe = |pass: &&Pass| PassListing {
            name: pass.name.to_owned(),
            reads: pass.reads.iter().copied().map(name).collect(),
            writes: pass.writes.iter().map(|write| name(write.resource)).collect(),
            bind_groups: vec![Prepared::BINDINGS.map(String::from).into(), pass.bound().map(name).collect()],
        };
        Self {
            passes: order.iter().map(describe).collect(),
            resources: (0..graph.resources.len()).map(ResourceId).filter(is_used).map(name).collect(),
        }
    }
}
