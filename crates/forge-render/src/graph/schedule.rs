//! Validates a graph, and puts the passes that matter in order.
//!
//! For each resource, the pass that creates it runs first, then its other writers in the order they
//! were added, then its readers.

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
    pub(super) fn schedule(&self) -> Result<Vec<&Pass>, RenderError> {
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
        if self.writers[resource.0].is_empty() && self.graph.upload_of(resource).is_none() {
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
    use super::super::{ColorTexture, Work};
    use super::*;

    const CLEAR: Option<wgpu::Color> = Some(wgpu::Color::BLACK);

    fn pass(name: &'static str) -> Pass {
        Pass::new(name, Work::FullScreen("tone_pass"))
    }

    /// Schedules passes over textures a, b and c, exporting b.
    fn order(passes: impl FnOnce([ColorTexture; 3]) -> Vec<Pass>) -> Result<Vec<&'static str>, String> {
        let mut graph = Graph::new(1, 1);
        let textures = ["a", "b", "c"].map(|name| graph.color(name, wgpu::TextureFormat::Rgba16Float));
        graph.passes = passes(textures);
        graph.export(textures[1]);
        Ok(graph.schedule().map_err(|error| error.to_string())?.iter().map(|pass| pass.name).collect())
    }

    #[test]
    fn creators_run_before_writers_before_readers_and_unused_passes_are_culled() {
        let order = order(|[a, b, c]| {
            vec![
                pass("read").reads(a).writes(b, CLEAR),
                pass("unused").reads(a).writes(c, CLEAR),
                pass("blend-1").writes(a, None),
                pass("create").writes(a, CLEAR),
                pass("blend-2").writes(a, None),
            ]
        });
        assert_eq!(order.unwrap(), ["create", "blend-1", "blend-2", "read"]);
    }

    #[test]
    fn broken_graphs_name_the_pass_and_the_resource() {
        let unwritten = order(|[a, b, _]| vec![pass("p").reads(a).writes(b, CLEAR)]);
        assert_eq!(unwritten.unwrap_err(), "pass p cannot be scheduled: it needs a pass to create a");
        let uncleared = order(|[_, b, _]| vec![pass("p").writes(b, None)]);
        assert_eq!(uncleared.unwrap_err(), "pass p cannot be scheduled: it needs a pass to create b");
        let twice = order(|[_, b, _]| vec![pass("p").writes(b, CLEAR), pass("q").writes(b, CLEAR)]);
        assert_eq!(twice.unwrap_err(), "pass q cannot be scheduled: it is the second to create b");
        let cycle = order(|[a, b, _]| vec![pass("p").reads(a).writes(b, CLEAR), pass("q").reads(b).writes(a, CLEAR)]);
        assert_eq!(cycle.unwrap_err(), "pass q cannot be scheduled: it depends on itself through b");
        let feedback = order(|[_, b, _]| vec![pass("p").reads(b).writes(b, CLEAR)]);
        assert_eq!(feedback.unwrap_err(), "pass p cannot be scheduled: it depends on itself through b");
    }
}
