//! Glyphs in an atlas.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ab_glyph::{Font as _, FontRef, ScaleFont};
use glam::{UVec2, Vec2, Vec3};

use super::Sheet;
use crate::{AlphaMode, ColorSpace, Material, RenderError, Texture, TextureSlot};

/// The side of a texture that every device allows.
const MAX_ATLAS_SIDE: u32 = 2048;

/// A set of glyphs. Clones share them.
///
/// ```no_run
/// use forge_render::authoring::{Font, Text};
/// use forge_render::{glam::Vec3, *};
///
/// let font = Font::outline(&std::fs::read("Sans.ttf")?, 48.0, ' '..='~')?;
/// let mut world = World::new();
/// let ink = world.add_material(font.material(Vec3::ONE));
/// world.spawn((Text::new("Mind the fog", &font, ink, 0.5),));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Font {
    atlas: Texture,
    glyphs: Arc<HashMap<char, Glyph>>,
}

/// Lengths are in lines, from the pen at the top of its line, with y down.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub advance: f32,
    /// The top left and bottom right, and their UVs; none for a blank.
    pub ink: Option<([Vec2; 2], [Vec2; 2])>,
}

impl Font {
    /// A fixed-width font: `characters` are the cells of `sheet` in order, and each is a line high.
    ///
    /// # Errors
    /// `font-invalid`, if the sheet has too few cells.
    pub fn bitmap(atlas: &Texture, sheet: Sheet, characters: &str) -> Result<Self, RenderError> {
        if characters.chars().count().max(1) > sheet.cells() as usize {
            return Err(RenderError::FontInvalid { reason: "the sheet has fewer cells than there are characters" });
        }
        let cell = UVec2::from(atlas.size()).as_vec2() / Vec2::new(sheet.columns.into(), sheet.rows.into());
        let (advance, mut glyphs) = (cell.x / cell.y, HashMap::new());
        glyphs.insert(' ', Glyph { advance, ink: None });
        for (character, cell) in characters.chars().zip(0..) {
            glyphs.insert(
                character,
                Glyph { advance, ink: Some(([Vec2::ZERO, Vec2::new(advance, 1.0)], sheet.region(cell))) },
            );
        }
        Ok(Self { atlas: atlas.clone(), glyphs: Arc::new(glyphs) })
    }

    /// Rasterises those of `characters` that a TrueType or OpenType file has, at so many texels to a line.
    ///
    /// # Errors
    /// `font-invalid`, if the file cannot be read or the glyphs do not fit in 2048 × 2048 texels.
    pub fn outline(
        file: &[u8],
        line_texels: f32,
        characters: impl IntoIterator<Item = char>,
    ) -> Result<Self, RenderError> {
        let font =
            FontRef::try_from_slice(file).map_err(|_| RenderError::FontInvalid { reason: "the file is not a font" })?;
        let too_large = RenderError::FontInvalid { reason: "its glyphs do not fit an atlas at that size" };
        if !(1.0..=MAX_ATLAS_SIDE as f32).contains(&line_texels) {
            return Err(too_large);
        }
        let scaled = font.as_scaled(line_texels);
        let (mut placed, mut pen, mut size) = (Vec::new(), UVec2::ZERO, UVec2::ONE);
        for character in BTreeSet::from_iter(characters.into_iter().chain([' '])) {
            let Some(id) = Some(font.glyph_id(character)).filter(|id| id.0 != 0) else { continue };
            let outline = font.outline_glyph(id.with_scale_and_position(line_texels, (0.0, scaled.ascent())));
            // A clear border keeps filtering from reaching a neighbour, or being cut off.
            let bounds = outline.as_ref().map(|outline| outline.px_bounds()).unwrap_or_default();
            let cell =
                (Vec2::new(bounds.width(), bounds.height()) + 2.0).as_uvec2().min(UVec2::splat(2 * MAX_ATLAS_SIDE));
            if pen.x + cell.x > MAX_ATLAS_SIDE {
                pen = UVec2::new(0, size.y);
            }
            size = size.max(pen + cell);
            if size.max_element() > MAX_ATLAS_SIDE {
                return Err(too_large);
            }
            placed.push((
                character,
                scaled.h_advance(id),
                outline,
                [pen, pen + cell],
                Vec2::new(bounds.min.x, bounds.min.y) - 1.0,
            ));
            pen.x += cell.x;
        }

        let (mut texels, mut glyphs) = (vec![[255, 255, 255, 0]; size.element_product() as usize], HashMap::new());
        for (character, advance, outline, cell, corner) in placed {
            let ink = outline.map(|outline| {
                outline.draw(|x, y, coverage| {
                    texels[((cell[0].y + 1 + y) * size.x + cell[0].x + 1 + x) as usize][3] =
                        (coverage * 255.0).round() as u8;
                });
                let bounds = [corner, corner + (cell[1] - cell[0]).as_vec2()].map(|corner| corner / line_texels);
                (bounds, cell.map(|corner| corner.as_vec2() / size.as_vec2()))
            });
            glyphs.insert(character, Glyph { advance: advance / line_texels, ink });
        }
        Ok(Self { atlas: Texture::new(size.x, size.y, texels.into_flattened())?, glyphs: Arc::new(glyphs) })
    }

    /// The texture that holds the glyphs. An outline font's is white, with coverage as alpha.
    pub fn atlas(&self) -> &Texture {
        &self.atlas
    }

    /// An unlit, blended material for this font.
    pub fn material(&self, color: Vec3) -> Material {
        Material::unlit(color)
            .with("color_texture", TextureSlot::new(&self.atlas, ColorSpace::Srgb))
            .with_alpha(AlphaMode::Blend)
    }

    pub(super) fn glyph(&self, character: char) -> Option<&Glyph> {
        self.glyphs.get(&character)
    }
}
