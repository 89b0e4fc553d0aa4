//! Validates a graph, and puts the passes that matter in order.

use super::{Graph, Pass, ResourceId};
use crate::RenderError;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    Open,
    Scheduled,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// For each resource, its writers in running order.
    writers: Vec<Vec<usize>>,
    marks: Vec<Mark>,
    order: Vec<&'a Pass>,
}

impl Graph {
    pub(crate) fn schedule(&self) -> Result<Vec<&Pass>, RenderError> {
        let marks = vec![Mark::Unseen; self.passes.len()];
        let mut scheduler = Scheduler { graph: self, writers: self.writers()?, marks, order: Vec::new() };
        for &export in &self.exports {
            scheduler.require(export, None, "export")?;
        }
        Ok(scheduler.order)
    }

    fn writers(&self) -> Result<Vec<Vec<usize>>, RenderError> {
        let mut writers = vec![Vec::new(); self.resources.len()];
        for creates in [true, false] {
            for (index, pass) in self.passes.iter().enumerate() {
                for write in pass.writes.iter().filter(|write| write.clear.is_some() == creates) {
                    let earlier = &mut writers[write.resource.0];
                    match (creates, earlier.is_empty()) {
                        (true, false) => {
                            return Err(self.invalid(pass.name, "is the second to create", write.resource));
                        }
                        (false, true) => return Err(self.invalid(pass.name, "needs a pass to create", write.resource)),
                        _ => earlier.push(index),
                    }
                }
            }
        }
        Ok(writers)
    }

    fn invalid(&self, pass: &'static str, rule: &'static str, resource: ResourceId) -> RenderError {
        RenderError::GraphInvalid { pass, rule, resource: self.resource(resource).name }
    }
}

impl Scheduler<'_> {
    /// Schedules the writers of `resource`: those ahead of `writer`, or all of them.
    fn require(
        &mut self,
        resource: ResourceId,
        writer: Option<usize>,
        needed_by: &'static str,
    ) -> Result<(), RenderError> {
        if self.writers[resource.0].is_empty()
            && self.graph.uploaded(resource).is_none()
            && !self.graph.recalled.contains(&resource)
        {
            return Err(self.graph.invalid(needed_by, "needs a pass to create", resource));
        }
        for index in self.writers[resource.0].clone().into_iter().take_while(|&index| Some(index) != writer) {
            match self.marks[index] {
                Mark::Scheduled => {}
                Mark::Open => return Err(self.graph.invalid(needed_by, "depends on itself through", resource)),
                Mark::Unseen => self.place(index)?,
            }
        }
        Ok(())
    }

    fn place(&mut self, index: usize) -> Result<(), RenderError> {
        let pass = &self.graph.passes[index];
        self.marks[index] = Mark::Open;
        for &read in &pass.reads {
            self.require(read, None, pass.name)?;
        }
        for write in &pass.writes {
            self.require(write.resource, Some(index), pass.name)?;
        }
        self.marks[index] = Mark::Scheduled;
        self.order.push(pass);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec4;

    use super::super::{Call, ColorTexture};
    use super::*;

    /// Schedules passes over textures a, b and c, exporting b. Each is a name, what it reads, and what it clears or keeps.
    fn order(passes: &[(&'static str, &str, &str)]) -> Result<Vec<&'static str>, String> {
        let mut graph = Graph::new([1, 1], wgpu::TextureFormat::Rgba16Float, 0);
        let textures = ["a", "b", "c"].map(|name| graph.color(name));
        let texture = |name: u8| -> ColorTexture { textures[usize::from(name - b'a')] };
        for &(name, reads, write) in passes {
            let pass =
                Pass::new(name).calls(reads.bytes().map(|read| Call::full_screen("tone_pass").reading(texture(read))));
            graph.push(match *write.as_bytes() {
                [b'+', kept] => pass.writes(texture(kept)),
                _ => pass.clears(texture(write.as_bytes()[0]), Vec4::ZERO),
            });
        }
        graph.export(textures[1].0);
        Ok(graph.schedule().map_err(|error| error.to_string())?.iter().map(|pass| pass.name).collect())
    }

    #[test]
    fn creators_run_before_writers_before_readers_and_unused_passes_are_culled() {
        let passes = [
            ("read", "a", "b"),
            ("unused", "a", "c"),
            ("blend-1", "", "+a"),
            ("create", "", "a"),
            ("blend-2", "", "+a"),
        ];
        assert_eq!(order(&passes).unwrap(), ["create", "blend-1", "blend-2", "read"]);
    }

    #[test]
    fn broken_graphs_name_the_pass_and_the_resource() {
        for (passes, message) in [
            (&[("p", "a", "b")][..], "pass p cannot be scheduled: it needs a pass to create a"),
            (&[("p", "", "+b")], "pass p cannot be scheduled: it needs a pass to create b"),
            (&[("p", "", "b"), ("q", "", "b")], "pass q cannot be scheduled: it is the second to create b"),
            (&[("p", "a", "b"), ("q", "b", "a")], "pass q cannot be scheduled: it depends on itself through b"),
            (&[("p", "b", "b")], "pass p cannot be scheduled: it depends on itself through b"),
        ] {
            assert_eq!(order(passes).unwrap_err(), message);
        }
    }
}
