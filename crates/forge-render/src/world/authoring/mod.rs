//! Sprites, text and tilemaps. Each lies in its entity's XY plane, faces +Z, and is drawn as a mesh with any material.
//!
//! ```
//! use forge_render::authoring::{Sheet, Sprite, Tilemap};
//! use forge_render::{glam::*, *};
//!
//! let mut world = World::new();
//! let art = Texture::new(2, 1, vec![255, 0, 0, 255, 0, 0, 255, 128])?;
//! let ink = Material::unlit(Vec3::ONE).with("color_texture", TextureSlot::new(&art, ColorSpace::Srgb));
//! let ink = world.add_material(ink.with_alpha(AlphaMode::Blend));
//!
//! world.spawn((Tilemap::new(ink.clone(), Sheet::new(2, 1), 2, vec![Some(0), None, Some(1), Some(0)]),));
//! let mut sprite = Sprite::new(ink, Vec2::ONE);
//! (sprite.sheet, sprite.frames_per_second) = (Sheet::new(2, 1), 8.0);
//! let hero = world.spawn((sprite, Layer(1)));
//! world.update(hero, |sprite: &mut Sprite| sprite.seconds += 0.125)?;
//! assert_eq!(world.get::<Sprite>(hero).unwrap().current_frame(), 1);
//! # Ok::<(), RenderError>(())
//! ```

mod font;
mod sprite;
mod text;
mod tilemap;

use std::any::TypeId;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::world::{Checker, Drawable};
use crate::{Entity, Handle, Material, Mesh, RenderError, World};
pub use font::Font;
pub use sprite::Sprite;
pub use text::Text;
pub use tilemap::Tilemap;

/// A texture cut into equal cells, which are counted from 0 along each row from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sheet {
    /// Cells across.
    pub columns: u16,
    /// Cells down.
    pub rows: u16,
}

impl Sheet {
    /// A sheet of so many cells across and down.
    pub fn new(columns: u16, rows: u16) -> Self {
        Self { columns, rows }
    }

    fn cells(self) -> u32 {
        u32::from(self.columns) * u32::from(self.rows)
    }

    /// The UVs of a cell's top left and bottom right.
    fn region(self, cell: u32) -> [Vec2; 2] {
        let (columns, size) = (u32::from(self.columns), Vec2::new(self.columns.into(), self.rows.into()));
        let corner = Vec2::new((cell % columns) as f32, (cell / columns) as f32);
        [corner / size, (corner + 1.0) / size]
    }
}

pub(crate) fn components() -> [TypeId; 3] {
    [TypeId::of::<Sprite>(), TypeId::of::<Text>(), TypeId::of::<Tilemap>()]
}

pub(crate) fn is_on(world: &World, entity: Entity) -> bool {
    world.has::<Sprite>(entity) || world.has::<Text>(entity) || world.has::<Tilemap>(entity)
}

pub(crate) fn drawables(world: &World, entity: Entity) -> impl Iterator<Item = Result<Drawable, RenderError>> {
    let check = Checker(entity);
    let sprite = world.get::<Sprite>(entity).map(|sprite| sprite.drawable(check));
    let text = world.get::<Text>(entity).map(|text| text.drawable(check));
    [sprite, text, world.get::<Tilemap>(entity).map(|map| map.drawable(check))].into_iter().flatten()
}

/// Each rectangle is its top left and bottom right, and their UVs.
fn flat(rectangles: impl IntoIterator<Item = ([Vec2; 2], [Vec2; 2])>, material: Handle<Material>) -> Drawable {
    let mut mesh = Mesh::empty();
    for ([from, to], region) in rectangles {
        let corners = [from.with_y(to.y), to, to.with_y(from.y), from].map(|corner| corner.extend(0.0));
        mesh.push_quad(corners, Vec3::Z, region.map(Into::into));
    }
    Drawable { mesh: Arc::new(mesh), overrides: vec![Some(material)], drop_to_foot: 0.0 }
}

fn check_size(check: Checker, field: &'static str, size: Vec2) -> Result<(), RenderError> {
    check.require(size.is_finite() && size.min_element() > 0.0, field, &size, "finite, and above 0")
}
