//! A pass: its targets, and the calls that it makes.

use glam::Vec4;

use super::call::{Source, Work};
use super::{Call, ColorTexture, DepthTexture, Graph, ResourceId, Shape};
use crate::prepare::MeshSet;

/// Draws into its targets, or dispatches if it has none.
#[derive(Clone, Debug)]
#[must_use = "a pass does nothing until it is added to a graph"]
pub struct Pass {
    pub(super) name: &'static str,
    pub(super) feature: Option<&'static str>,
    pub(super) attachments: Vec<Write>,
    /// Where the first attachment is resolved to.
    pub(super) resolved: Option<ResourceId>,
    pub(super) calls: Vec<Call>,
    pub(super) is_timed: bool,
    /// The kept texture that it helps to make.
    pub(super) bakes: Option<ResourceId>,
    /// These two follow from the rest, as the pass is added.
    pub(super) reads: Vec<ResourceId>,
    pub(super) writes: Vec<Write>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub resource: ResourceId,
    /// The pass that clears or fills a resource creates it. Any other writer keeps its contents.
    pub clear: Option<Vec4>,
}

impl Pass {
    /// A pass with no target and no call. Its name must be its own within the frame.
    pub fn new(name: &'static str) -> Self {
        let (attachments, calls, reads, writes) = Default::default();
        Self { name, feature: None, attachments, resolved: None, calls, is_timed: false, bakes: None, reads, writes }
    }

    /// Attaches a colour target, and clears it first. Exactly one pass must do so.
    pub fn clears(self, target: ColorTexture, color: Vec4) -> Self {
        self.attaching(target.0, Some(color))
    }

    /// Attaches a colour target, and keeps what it holds.
    pub fn writes(self, target: ColorTexture) -> Self {
        self.attaching(target.0, None)
    }

    /// Attaches a depth buffer, and clears it to the far plane first.
    pub fn clears_depth(self, depth: DepthTexture) -> Self {
        self.attaching(depth.0, Some(Vec4::ZERO))
    }

    /// Attaches a depth buffer, and keeps what it holds.
    pub fn tests_depth(self, depth: DepthTexture) -> Self {
        self.attaching(depth.0, None)
    }

    /// Appends a call.
    pub fn call(self, call: Call) -> Self {
        self.calls([call])
    }

    /// Appends any number of calls.
    pub fn calls(mut self, calls: impl IntoIterator<Item = Call>) -> Self {
        self.calls.extend(calls);
        self
    }

    pub(super) fn resolves(self, source: ColorTexture, into: ColorTexture) -> Self {
        Self { resolved: Some(into.0), ..self.writes(source) }
    }

    /// Marks the compute pass that a timing capture brackets.
    pub(crate) fn timed(self) -> Self {
        Self { is_timed: true, ..self }
    }

    /// It is not run while the device still has `result` from an earlier frame.
    pub(crate) fn baking(self, result: ColorTexture) -> Self {
        Self { bakes: Some(result.0), ..self }
    }

    fn attaching(mut self, resource: ResourceId, clear: Option<Vec4>) -> Self {
        self.attachments.push(Write { resource, clear });
        self
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.reads.iter().copied().chain(self.writes.iter().map(|write| write.resource))
    }
}

impl Graph {
    /// Adds a pass whose calls are bound already.
    pub(crate) fn push(&mut self, mut pass: Pass) {
        for call in
            pass.calls.iter_mut().filter(|call| matches!(call.work, Work::Meshes(set) if set != MeshSet::Transparent))
        {
            call.culled = call.culled.or(self.culled);
        }
        pass.calls
            .iter_mut()
            .filter(|call| call.is_lit())
            .for_each(|call| call.bound.extend_from_slice(&self.lighting));
        let used = || {
            let culled = pass
                .calls
                .iter()
                .flat_map(|call| call.culled)
                .flat_map(|culled| [(culled.rows.0, false), (culled.draws.0, false)]);
            let bound = pass.calls.iter().flat_map(|call| &call.bound).map(|bound| (&bound.source, bound.is_written));
            let streams = pass.calls.iter().flat_map(|call| &call.streams).map(|(source, _)| (source, false));
            bound
                .chain(streams)
                .filter_map(
                    |(source, is_written)| {
                        if let Source::Resource(id) = source { Some((*id, is_written)) } else { None }
                    },
                )
                .chain(culled)
                .chain(pass.calls.iter().filter_map(|call| Some((call.arguments?.0.0, false))))
        };
        let (mut reads, mut writes) = (Vec::new(), pass.attachments.clone());
        let written = used().filter(|used| used.1).map(|used| used.0).chain(pass.resolved);
        for resource in written {
            let is_of = |write: &Write| write.resource == resource;
            let is_first = !self.passes.iter().flat_map(|pass| &pass.writes).any(is_of);
            if !writes.iter().any(is_of) {
                writes.push(Write { resource, clear: is_first.then_some(Vec4::ZERO) });
            }
        }
        for (resource, _) in used() {
            if !reads.contains(&resource) && !used().any(|other| other == (resource, true)) {
                reads.push(resource);
            }
        }
        (pass.reads, pass.writes, pass.feature) = (reads, writes, self.author.is_feature.then_some(self.author.name));
        self.passes.push(pass);
    }

    /// The passes from `first` on that draw into `target`.
    pub(crate) fn passes_into(&self, target: ColorTexture, first: usize) -> impl Iterator<Item = &Pass> {
        self.passes[first..].iter().filter(move |pass| {
            !pass.calls.is_empty() && pass.attachments.iter().any(|write| write.resource == target.0)
        })
    }

    /// Draws their calls again with no jitter, to mark those pixels in the motion payload. The meshes are there already.
    pub(crate) fn mark_reactive(&mut self, target: ColorTexture, first: usize) {
        let Some((payload, depth)) = self.motion else { return };
        let is_depth = |write: &Write| matches!(self.resource(write.resource).shape, Shape::Texture { format, .. } if format.has_depth_aspect());
        let marking = |pass: &Pass| {
            let calls = pass.calls.iter().filter(|call| call.program.is_some()).map(|call| call.clone().marking());
            let marks = Pass::new("taa-reactive").writes(payload).calls(calls);
            if pass.attachments.iter().any(is_depth) { marks.tests_depth(depth) } else { marks }
        };
        Vec::from_iter(self.passes_into(target, first).map(marking)).into_iter().for_each(|pass| self.push(pass));
    }
}
