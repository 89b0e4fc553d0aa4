//! One picture, or the frames of one.

use glam::Vec2;

use super::{Sheet, check_size, flat};
use crate::world::{Checker, Drawable};
use crate::{Handle, Material, RenderError};

/// A rectangle that shows one cell of its material's texture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// Of the same world.
    pub material: Handle<Material>,
    /// In metres.
    pub size: Vec2,
    /// The point that is at the entity's origin, from 0 at the bottom left to 1; the middle by default.
    pub pivot: Vec2,
    /// One cell by default.
    pub sheet: Sheet,
    /// The cell that it starts on.
    pub first_frame: u32,
    /// How many cells it loops through; by default, all from the first on.
    pub frame_count: Option<u32>,
    /// 0, the default, holds it still.
    pub frames_per_second: f32,
    /// How long it has played. The application advances it.
    pub seconds: f64,
}

impl Sprite {
    /// A still sprite of the whole texture.
    pub fn new(material: Handle<Material>, size: Vec2) -> Self {
        let (pivot, sheet) = (Vec2::splat(0.5), Sheet::new(1, 1));
        Self { material, size, pivot, sheet, first_frame: 0, frame_count: None, frames_per_second: 0.0, seconds: 0.0 }
    }

    /// The cell that it shows now.
    pub fn current_frame(&self) -> u32 {
        let played = (self.seconds * f64::from(self.frames_per_second)).floor();
        self.first_frame.saturating_add(played.rem_euclid(self.frames().max(1).into()) as u32)
    }

    fn frames(&self) -> u32 {
        self.frame_count.unwrap_or(self.sheet.cells().saturating_sub(self.first_frame))
    }

    pub(super) fn drawable(self, check: Checker) -> Result<Drawable, RenderError> {
        check_size(check, "Sprite.size", self.size)?;
        check.require(self.pivot.is_finite(), "Sprite.pivot", &self.pivot, "two finite numbers")?;
        let frames = (self.first_frame, self.frames());
        let fits = (1..=self.sheet.cells().saturating_sub(frames.0)).contains(&frames.1);
        check.require(fits, "Sprite.first_frame and frame_count", &frames, "one or more cells of the sheet")?;
        let played = self.seconds * f64::from(self.frames_per_second);
        check.require(played.is_finite(), "Sprite.seconds times frames_per_second", &played, "a finite number")?;

        let (least, most) = (-self.pivot * self.size, (1.0 - self.pivot) * self.size);
        let rectangle = ([least.with_y(most.y), most.with_y(least.y)], self.sheet.region(self.current_frame()));
        Ok(Drawable { drop_to_foot: self.pivot.y * self.size.y, ..flat([rectangle], self.material) })
    }
}
