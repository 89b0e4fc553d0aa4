//! What a feature's WGSL binds and takes as vertices, as naga reads it.

use wgpu::VertexFormat as Format;
use wgpu::naga::{self, AddressSpace, ScalarKind, ShaderStage, TypeInner};

use crate::prepare::Stream;
use crate::shaders;

const GROUP: u32 = 1;

#[derive(Debug)]
pub(crate) struct Reflection {
    pub module: &'static str,
    pub(super) entry_points: Vec<(String, ShaderStage)>,
    pub(super) slots: Vec<Slot>,
    /// For the arguments `vertex` and `instance`.
    pub(super) streams: [Option<Stream>; 2],
}

#[derive(Debug)]
pub(super) struct Slot {
    pub name: String,
    pub number: u32,
    pub role: Role,
    /// The entry points that use it.
    pub users: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Uniform,
    Storage { is_writable: bool },
    Texture,
    StorageTexture,
    Sampler,
}

impl Reflection {
    pub fn has_entry_point(&self) -> bool {
        !self.entry_points.is_empty()
    }

    pub fn of(name: &'static str, source: &str) -> Result<Self, String> {
        let (module, info) = shaders::analyse(source)?;
        let slots = module.global_variables.iter().filter_map(|(handle, global)| {
            let role = match (global.space, &module.types[global.ty].inner) {
                (AddressSpace::Uniform, _) => Role::Uniform,
                (AddressSpace::Storage { access }, _) => {
                    Role::Storage { is_writable: access.contains(naga::StorageAccess::STORE) }
                }
                (_, TypeInner::Sampler { .. }) => Role::Sampler,
                (_, TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. }) => Role::StorageTexture,
                _ => Role::Texture,
            };
            let users = (0..module.entry_points.len())
                .filter(|&entry| !info.get_entry_point(entry)[handle].is_empty())
                .collect();
            Some(Slot {
                name: global.name.clone()?,
                number: global.binding.filter(|at| at.group == GROUP)?.binding,
                role,
                users,
            })
        });
        let vertex_stage = module.entry_points.iter().find(|entry| entry.stage == ShaderStage::Vertex);
        let stream = |name: &str| {
            let argument =
                vertex_stage?.function.arguments.iter().find(|argument| argument.name.as_deref() == Some(name))?;
            let members = match &module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => {
                    members.iter().map(|member| (&member.binding, member.ty)).collect()
                }
                _ => vec![(&argument.binding, argument.ty)],
            };
            let attributes = members.into_iter().filter_map(|(binding, ty)| match binding {
                Some(naga::Binding::Location { location, .. }) => Some((*location, format(&module.types[ty].inner)?)),
                _ => None,
            });
            Some(Stream::packed(name == "instance", attributes)).filter(|stream| stream.stride() > 0)
        };
        Ok(Self {
            module: name,
            entry_points: module.entry_points.iter().map(|entry| (entry.name.clone(), entry.stage)).collect(),
            slots: slots.collect(),
            streams: ["vertex", "instance"].map(stream),
        })
    }
}

fn format(inner: &TypeInner) -> Option<Format> {
    let (size, scalar) = inner.vector_size_and_scalar()?;
    let formats = match scalar.kind {
        ScalarKind::Float => [Format::Float32, Format::Float32x2, Format::Float32x3, Format::Float32x4],
        ScalarKind::Uint => [Format::Uint32, Format::Uint32x2, Format::Uint32x3, Format::Uint32x4],
        _ => [Format::Sint32, Format::Sint32x2, Format::Sint32x3, Format::Sint32x4],
    };
    Some(formats[size.map_or(0, |size| size as usize - 1)])
}
