//! The rows of the scene's tables. Each declaration gives the Rust struct, its WGSL and its vertex attributes.

use bytemuck::{Pod, Zeroable};
use wgpu::VertexFormat;

/// A mesh's vertices take the locations below this.
const FIRST_LOCATION: u32 = 3;

trait Field {
    const WGSL: &str;
    const FORMAT: VertexFormat;
}

macro_rules! fields {
    ($($type:ty: $wgsl:literal $format:ident),*) => {$(
        impl Field for $type {
            const WGSL: &str = $wgsl;
            const FORMAT: VertexFormat = VertexFormat::$format;
        }
    )*};
}

fields!(u32: "u32" Uint32, [f32; 3]: "vec3f" Float32x3, [f32; 4]: "vec4f" Float32x4);

pub(crate) trait Row: Pod + Default + PartialEq {
    const NAME: &str;
    /// Each with its WGSL type, its format as an attribute, and its offset.
    const FIELDS: &[(&str, &str, VertexFormat, usize)];

    fn attributes() -> impl Iterator<Item = (u32, VertexFormat)> {
        (FIRST_LOCATION..).zip(Self::FIELDS.iter().map(|field| field.2))
    }

    fn wgsl() -> String {
        let member = |(location, (name, wgsl, ..)): (u32, &(&str, &str, _, _))| {
            format!("    @location({location}) {name}: {wgsl},\n")
        };
        format!("struct {} {{\n{}}}\n", Self::NAME, String::from_iter((FIRST_LOCATION..).zip(Self::FIELDS).map(member)))
    }
}

macro_rules! rows {
    ($($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$about])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            pub(crate) struct $name { $($(#[$note])* pub $field: $type,)* }

            impl Row for $name {
                const NAME: &str = stringify!($name);
                const FIELDS: &[(&str, &str, VertexFormat, usize)] =
                    &[$((stringify!($field), <$type>::WGSL, <$type>::FORMAT, std::mem::offset_of!($name, $field))),*];
            }
        )*

        /// The module `rows`.
        pub(crate) fn wgsl() -> String {
            [$($name::wgsl()),*].concat()
        }
    };
}

rows! {
    /// The rows of a model matrix, of the one before it, and of the normals' matrix.
    TransformRow {
        model_x: [f32; 4],
        model_y: [f32; 4],
        model_z: [f32; 4],
        before_x: [f32; 4],
        before_y: [f32; 4],
        before_z: [f32; 4],
        normal_x: [f32; 3],
        /// The one frame for which `before` holds, so that coming to rest uploads nothing.
        moved_at: u32,
        normal_y: [f32; 3],
        /// The frame that it was first meant for.
        born_at: u32,
        normal_z: [f32; 4],
    }

    /// One submesh in one place.
    InstanceRow {
        is_live: u32,
        transform: u32,
        batch: u32,
    }

    /// A submesh: its box, and its run of indices or vertices.
    PrimitiveRow {
        center: [f32; 3],
        first: u32,
        half_size: [f32; 3],
        count: u32,
    }

    /// What the cull needs of a material. Its parameters have a layout of their own, and so a buffer of their own.
    MaterialRow {
        alpha_mode: u32,
    }

    /// The template of one draw, and its share of the list of visible rows.
    BatchRow {
        is_live: u32,
        primitive: u32,
        material: u32,
        /// A mirroring transform reverses the winding of the front faces.
        is_mirrored: u32,
        casts_shadows: u32,
        receives_shadows: u32,
        first_visible: u32,
        capacity: u32,
    }
}
