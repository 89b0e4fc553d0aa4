//! A grid of pictures.

use glam::Vec2;

use super::{Sheet, check_size, flat};
use crate::world::{Checker, Drawable};
use crate::{Handle, Material, RenderError};

/// Tiles in one mesh, whose top left corner is at the entity's origin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tilemap {
    /// Of the same world. With a linear filter, a tile's edge shows some of the next cell.
    pub material: Handle<Material>,
    /// How the material's texture is cut.
    pub sheet: Sheet,
    /// Tiles across.
    pub width: usize,
    /// Each tile's cell, along each row from the top; none for a gap.
    pub tiles: Vec<Option<u32>>,
    /// In metres; 1 by default.
    pub tile_size: Vec2,
}

impl Tilemap {
    /// A map that is `width` tiles across.
    pub fn new(material: Handle<Material>, sheet: Sheet, width: usize, tiles: Vec<Option<u32>>) -> Self {
        Self { material, sheet, width, tiles, tile_size: Vec2::ONE }
    }

    pub(super) fn drawable(self, check: Checker) -> Result<Drawable, RenderError> {
        check_size(check, "Tilemap.tile_size", self.tile_size)?;
        check.require(self.width > 0, "Tilemap.width", &self.width, "at least 1")?;
        let stray = self.tiles.iter().flatten().find(|&&cell| cell >= self.sheet.cells());
        check.require(stray.is_none(), "a tile of Tilemap.tiles", &stray, "a cell of the sheet")?;
        // Neighbours compute a shared corner alike, so no crack opens between them.
        let corner = |x: usize, y: usize| Vec2::new(x as f32, -(y as f32)) * self.tile_size;
        let tiles = self.tiles.iter().enumerate().filter_map(|(at, cell)| {
            let (x, y) = (at % self.width, at / self.width);
            Some(([corner(x, y), corner(x + 1, y + 1)], self.sheet.region((*cell)?)))
        });
        Ok(flat(tiles, self.material.clone()))
    }
}
