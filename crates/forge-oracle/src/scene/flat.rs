//! Sprites, text and tilemaps: rectangles that face +Z, each showing one cell of a texture.

use glam::{DVec2, DVec3, dvec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Shape, ones};

/// One cell of the material's texture. Cells are counted from 0 along each row from the top.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Sprite {
    /// Where its pivot is.
    pub position: [f64; 3],
    /// Width and height.
    #[serde(default = "ones")]
    pub size: [f64; 2],
    /// From 0 at its bottom left to 1 at its top right.
    #[serde(default = "middle")]
    pub pivot: [f64; 2],
    /// Cells across and down the texture.
    #[serde(default = "one_cell")]
    pub sheet: [u32; 2],
    /// The cell that it starts on. It loops from there to the last.
    #[serde(default)]
    pub first_frame: u32,
    /// How fast it plays.
    #[serde(default)]
    pub frames_per_second: f64,
    /// How long it has played.
    #[serde(default)]
    pub seconds: f64,
}

/// Lines in a fixed-width font, whose glyphs are the cells of the material's texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Text {
    /// Its top left corner.
    pub position: [f64; 3],
    /// What it says. A space that is not among the characters is a gap.
    pub string: String,
    /// What each cell shows, in order.
    pub characters: String,
    /// Cells across and down the texture.
    pub sheet: [u32; 2],
    /// The height of a cell. Its width follows from its texels.
    pub line_height: f64,
}

/// A grid of cells of the material's texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Tilemap {
    /// Its top left corner.
    pub position: [f64; 3],
    /// The width and height of a tile.
    #[serde(default = "ones")]
    pub tile_size: [f64; 2],
    /// Cells across and down the texture.
    pub sheet: [u32; 2],
    /// Rows from the top, each with a cell for every tile, or null for a gap.
    pub tiles: Vec<Vec<Option<u32>>>,
}

fn middle() -> [f64; 2] {
    [0.5; 2]
}

fn one_cell() -> [u32; 2] {
    [1; 2]
}

/// Each cell is its column and row in a grid of `pitch` that hangs from `top_left`, and which of the sheet it shows.
fn grid(
    top_left: DVec3,
    pitch: DVec2,
    [columns, rows]: [u32; 2],
    cells: impl Iterator<Item = ([usize; 2], u32)>,
) -> Shape {
    let mut shape = Shape::default();
    for ([x, y], cell) in cells {
        let corners = [dvec2(0.0, 1.0), dvec2(1.0, 1.0), dvec2(1.0, 0.0), dvec2(0.0, 0.0)];
        let place =
            |corner: DVec2| top_left + ((dvec2(x as f64, y as f64) + corner) * pitch * dvec2(1.0, -1.0)).extend(0.0);
        let uv = |corner: DVec2| {
            (dvec2((cell % columns).into(), (cell / columns).into()) + corner) / dvec2(columns.into(), rows.into())
        };
        shape.push_face(&corners.map(place), &corners.map(uv));
    }
    shape
}

impl Sprite {
    pub(super) fn shape(&self) -> Shape {
        let frames = f64::from(self.sheet[0] * self.sheet[1] - self.first_frame);
        let frame = self.first_frame + (self.seconds * self.frames_per_second).floor().rem_euclid(frames) as u32;
        let top_left = dvec2(-self.pivot[0], 1.0 - self.pivot[1]) * DVec2::from(self.size);
        grid(
            DVec3::from(self.position) + top_left.extend(0.0),
            self.size.into(),
            self.sheet,
            [([0, 0], frame)].into_iter(),
        )
    }
}

impl Text {
    pub(super) fn cell_of(&self, character: char) -> Option<u32> {
        self.characters.chars().position(|known| known == character).map(|cell| cell as u32)
    }

    pub(super) fn shape(&self, [width, height]: [u32; 2]) -> Shape {
        let aspect = f64::from(width) * f64::from(self.sheet[1]) / (f64::from(height) * f64::from(self.sheet[0]));
        let glyphs = self.string.lines().enumerate().flat_map(|(y, line)| {
            line.chars().enumerate().filter_map(move |(x, character)| Some(([x, y], self.cell_of(character)?)))
        });
        grid(self.position.into(), dvec2(aspect, 1.0) * self.line_height, self.sheet, glyphs)
    }
}

impl Tilemap {
    pub(super) fn shape(&self) -> Shape {
        let tiles = self
            .tiles
            .iter()
            .enumerate()
            .flat_map(|(y, row)| row.iter().enumerate().filter_map(move |(x, cell)| Some(([x, y], (*cell)?))));
        grid(self.position.into(), self.tile_size.into(), self.sheet, tiles)
    }
}
