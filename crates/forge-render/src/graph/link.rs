//! Holds a pass from outside the engine to its programs, before it joins the graph.

use wgpu::ShaderStages;
use wgpu::naga::ShaderStage;

use super::call::{Bound, Source, Work};
use super::reflect::{Reflection, Role};
use super::{Call, Graph, Pass, Shape};
use crate::RenderError;

impl Graph {
    /// Adds a pass.
    ///
    /// # Errors
    /// `render-feature-prepared-state-mismatch` if it uses what another feature prepared, or a resource of another frame;
    /// `render-feature-draw-recording-failed` if a call does not fit its program; `render-feature-pass-order-conflict`
    /// if its name is taken.
    pub fn add(&mut self, mut pass: Pass) -> Result<(), RenderError> {
        let (feature, name) = (self.author.name, pass.name);
        if self.passes.iter().any(|other| other.name == name) {
            return Err(RenderError::FeaturePassOrderConflict {
                feature,
                message: format!("there is already a pass {name}"),
            });
        }
        if !self.is_authors(&pass) {
            return Err(RenderError::FeaturePreparedStateMismatch { feature });
        }
        let is_compute = pass.attachments.is_empty();
        pass.calls.iter_mut().try_for_each(|call| self.link(call, is_compute)).map_err(|message| {
            RenderError::FeatureDrawRecordingFailed { feature, message: format!("in pass {name}, {message}") }
        })?;
        self.push(pass);
        Ok(())
    }

    fn is_authors(&self, pass: &Pass) -> bool {
        let token = &self.author.token;
        let is_own = |source: &Source| match source {
            Source::Resource(id) => self.owns(*id),
            Source::Data(data) => data.token.ptr_eq(token),
            Source::Texture(..) | Source::Radiance(_) | Source::Sampler(..) | Source::Comparison | Source::Table(_) => {
                true
            }
        };
        let is_own_call = |call: &Call| {
            call.program
                .iter()
                .map(|program| &program.token)
                .chain(call.indices.iter().map(|data| &data.token))
                .all(|other| other.ptr_eq(token))
                && call.named.iter().map(|(_, binding)| &binding.source).chain(call.inputs.iter().flatten()).all(is_own)
                && call.arguments.is_none_or(|(buffer, _)| self.owns(buffer.0))
        };
        pass.attachments.iter().all(|write| self.owns(write.resource)) && pass.calls.iter().all(is_own_call)
    }

    fn link(&self, call: &mut Call, is_compute: bool) -> Result<(), String> {
        if matches!(call.work, Work::Dispatch(..)) != is_compute {
            return Err("a draw needs a pass with a target, and a dispatch one with none".into());
        }
        self.check_arguments(call)?;
        let Some(program) = call.program.clone() else { return Ok(()) };
        let Reflection { module, entry_points, slots, streams } = &*program.reflection;
        let is_run = |entry: usize| match (call.work, &entry_points[entry]) {
            (Work::Dispatch(wanted, _), (name, stage)) => name == wanted && *stage == ShaderStage::Compute,
            (_, (_, stage)) => *stage != ShaderStage::Compute,
        };
        if !(0..entry_points.len()).any(is_run) {
            return Err(format!("{module} has no entry point for the call"));
        }
        if let Some((name, _)) = call.named.iter().find(|(name, _)| slots.iter().all(|slot| slot.name != *name)) {
            return Err(format!("{module} has no {name} in group 1"));
        }
        for slot in slots {
            let users = Vec::from_iter(slot.users.iter().copied().filter(|&user| is_run(user)));
            let stages =
                users.iter().fold(ShaderStages::NONE, |stages, &user| stages | stage_bit(entry_points[user].1));
            if users.is_empty() {
                continue;
            }
            let name = if slot.role == Role::Sampler { slot.name.trim_end_matches("_sampler") } else { &slot.name };
            let (_, binding) =
                call.named.iter().rfind(|given| given.0 == name).ok_or(format!("{} is not bound", slot.name))?;
            let source = if slot.role == Role::Sampler { &binding.sampler } else { &binding.source };
            let is_written = matches!(slot.role, Role::Storage { is_writable: true } | Role::StorageTexture);
            if !self.can_be(source, slot.role) {
                return Err(format!("what is bound to {} cannot be its {:?}", slot.name, slot.role));
            }
            let is_storage = matches!(slot.role, Role::Storage { .. });
            call.bound.push(Bound { number: slot.number, stages, source: source.clone(), is_storage, is_written });
        }
        if is_compute {
            return Ok(());
        }

        for (at, argument) in ["vertex", "instance"].into_iter().enumerate() {
            match (&streams[at], call.inputs[at].as_ref().map(|source| (source, self.bytes_of(source)))) {
                (None, None) => {}
                (Some(stream), Some((source, Some(bytes)))) if bytes.is_multiple_of(stream.stride()) => {
                    call.counts[at].get_or_insert((bytes / stream.stride()) as u32);
                    call.streams.push((source.clone(), stream.clone()));
                }
                _ => return Err(format!("the call's input is not a whole number of {module}'s argument {argument}")),
            }
        }
        call.counts[0] = call.indices.as_ref().map(|indices| indices.words.len() as u32).or(call.counts[0]);
        match call.counts[0].is_some() || call.arguments.is_some() {
            true => Ok(()),
            false => Err("the draw has no vertices, indices or vertex count".into()),
        }
    }

    fn check_arguments(&self, call: &Call) -> Result<(), String> {
        let Some((buffer, first_word)) = call.arguments else { return Ok(()) };
        let count = match call.work {
            Work::Dispatch(..) => 3,
            _ if call.program.is_none() => return Err("only a program's call can be indirect".into()),
            _ if call.indices.is_some() => 5,
            _ => 4,
        };
        let words = self.bytes_of(&Source::Resource(buffer.0)).unwrap_or(0) / 4;
        match u64::from(first_word) + count <= words {
            true => Ok(()),
            false => {
                Err(format!("the call's {count} arguments, from word {first_word}, are past the buffer's {words}"))
            }
        }
    }

    fn can_be(&self, source: &Source, role: Role) -> bool {
        match (source, role) {
            (Source::Resource(id), _) => matches!(
                (self.resource(*id).shape, role),
                (Shape::Texture { samples: 1, .. }, Role::Texture)
                    | (Shape::Storage { .. }, Role::Texture | Role::StorageTexture)
                    | (Shape::Scratch { .. } | Shape::Lasting { is_writable: true, .. }, Role::Storage { .. })
                    | (Shape::Lasting { .. }, Role::Storage { is_writable: false })
            ),
            (Source::Data(_), Role::Uniform | Role::Storage { is_writable: false })
            | (Source::Texture(..), Role::Texture)
            | (Source::Sampler(..), Role::Sampler) => true,
            _ => false,
        }
    }

    fn bytes_of(&self, source: &Source) -> Option<u64> {
        match source {
            Source::Data(data) => Some(4 * data.words.len() as u64),
            Source::Resource(id) => match self.resource(*id).shape {
                Shape::Scratch { words } | Shape::Lasting { words, .. } => Some(4 * u64::from(words)),
                _ => None,
            },
            _ => None,
        }
    }
}

fn stage_bit(stage: ShaderStage) -> ShaderStages {
    match stage {
        ShaderStage::Vertex => ShaderStages::VERTEX,
        ShaderStage::Compute => ShaderStages::COMPUTE,
        _ => ShaderStages::FRAGMENT,
    }
}
