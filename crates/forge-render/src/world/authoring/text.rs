//! Lines of glyphs.

use glam::Vec2;

use super::{Font, check_size, flat};
use crate::world::{Checker, Drawable};
use crate::{Handle, Material, RenderError};

/// Text whose top left corner is at the entity's origin. It is laid out by advances alone, with no kerning or shaping.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Text {
    /// `\n` starts a line. Every other character must be in the font, or be a space.
    pub string: String,
    /// The glyphs.
    pub font: Font,
    /// One whose texture is the font's atlas, such as [`Font::material`] gives.
    pub material: Handle<Material>,
    /// Metres from one line to the next.
    pub line_height: f32,
}

impl Text {
    /// Text whose lines are `line_height` metres apart.
    pub fn new(string: impl Into<String>, font: &Font, material: Handle<Material>, line_height: f32) -> Self {
        Self { string: string.into(), font: font.clone(), material, line_height }
    }

    pub(super) fn drawable(self, check: Checker) -> Result<Drawable, RenderError> {
        check_size(check, "Text.line_height", Vec2::splat(self.line_height))?;
        let (mut rectangles, scale) = (Vec::new(), Vec2::new(1.0, -1.0) * self.line_height);
        for (line, text) in self.string.lines().enumerate() {
            let mut pen = Vec2::new(0.0, line as f32);
            for character in text.chars() {
                let glyph = self.font.glyph(character);
                check.require(glyph.is_some(), "a character of Text.string", &character, "one that the font has")?;
                let Some(glyph) = glyph else { continue };
                rectangles
                    .extend(glyph.ink.map(|(bounds, region)| (bounds.map(|corner| (pen + corner) * scale), region)));
                pen.x += glyph.advance;
            }
        }
        Ok(flat(rectangles, self.material))
    }
}
