//! An environment at every power of two in size, and its integral under a lobe.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::lookup::{Texels, bilinear};
use crate::number::{Color, Interval};
use crate::picture::RadianceMap;

/// Level n is 8 · 2ⁿ cells across.
const COARSEST_WIDTH: usize = 8;
/// Engines light from cubes of about this many texels round.
const MOST_STORED_WIDTH: usize = 1024;
/// Cells that resolve the narrowest lobe. They are interpolated from the finest that is stored.
const LEVELS: usize = 11;
/// A cell is split while it is wider than this share of the angle over which the lobe changes there.
const CELL_SHARE: f64 = 0.35;
/// The same for a cell whose light is gathered in one place, as round a sun.
const PEAKED_CELL_SHARE: f64 = 0.125;
/// Its brightest texel over its mean.
const PEAKED: f32 = 4.0;

/// The sine and cosine at each column's and each row's middle, and the solid angle of a cell in each row.
struct Grid {
    columns: Vec<(f64, f64)>,
    rows: Vec<((f64, f64), f64)>,
}

static GRIDS: LazyLock<[Grid; LEVELS]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let width = COARSEST_WIDTH << level;
        let step = TAU / width as f64;
        let row = |y: f64| (libm::sincos((y + 0.5) * step), step * (libm::cos(y * step) - libm::cos((y + 1.0) * step)));
        Grid {
            columns: (0..width).map(|x| libm::sincos((x as f64 + 0.5) * step - PI)).collect(),
            rows: (0..width / 2).map(|y| row(y as f64)).collect(),
        }
    })
});

#[derive(Clone, Copy)]
struct Cell {
    mean: [f32; 3],
    /// The greatest sum of red, green and blue in it.
    peak: f32,
}

pub(super) struct Pyramid {
    /// From the coarsest.
    levels: Vec<Vec<Cell>>,
    /// The last of them, as an image.
    pub finest: RadianceMap,
    /// The range of its texels.
    pub extremes: Interval<Color>,
}

impl Pyramid {
    pub fn new(source: &RadianceMap) -> Self {
        let width = (source.size[0] as usize).next_power_of_two().clamp(COARSEST_WIDTH, MOST_STORED_WIDTH);
        let finest = resampled(source, width);
        let cells = finest.texels.iter().map(|&mean| Cell { mean, peak: mean.iter().sum() }).collect();
        let mut levels: Vec<Vec<Cell>> = vec![cells];
        for level in (0..(width / COARSEST_WIDTH).ilog2() as usize).rev() {
            levels.insert(0, halved(&levels[0], level));
        }
        let mut extremes = Interval::exact(finest.texel(0));
        (0..finest.texels.len()).for_each(|index| extremes.include(&Interval::exact(finest.texel(index))));
        Self { levels, finest, extremes }
    }

    /// Calls `visit` with the direction, solid angle and radiance of cells that tile the sphere.
    ///
    /// They are finest round `axis`, for a lobe that changes over `width` radians there, and more slowly away from it.
    /// None is wider than `widest` radians. Those that are wholly behind the plane with the normal `above` are left out.
    #[inline(always)]
    pub fn for_each_cell(
        &self,
        [axis, above]: [DVec3; 2],
        [width, widest]: [f64; 2],
        mut visit: impl FnMut(DVec3, f64, Color),
    ) {
        let side = |level: usize| TAU / (COARSEST_WIDTH << level) as f64;
        // For plain cells and peaked ones: the square of the distance from the axis within which they are split.
        let reaches: [[f64; 2]; LEVELS] = std::array::from_fn(|level| {
            [CELL_SHARE, PEAKED_CELL_SHARE].map(|share| match side(level) / share {
                _ if level + 1 == LEVELS => 0.0,
                reach if reach > widest / CELL_SHARE => f64::INFINITY,
                reach if reach > width => reach * reach,
                _ => 0.0,
            })
        });
        let (grids, depths) = (&*GRIDS, std::array::from_fn::<_, LEVELS, _>(|level| -side(level)));
        let mut waiting = Vec::with_capacity(COARSEST_WIDTH * COARSEST_WIDTH + 3 * LEVELS);
        waiting
            .extend((0..COARSEST_WIDTH * COARSEST_WIDTH / 2).map(|at| (0, at % COARSEST_WIDTH, at / COARSEST_WIDTH)));
        while let Some((level, x, y)) = waiting.pop() {
            let (grid, across) = (&grids[level], COARSEST_WIDTH << level);
            let ((sin, cos), ((radius, height), solid_angle)) = (grid.columns[x], grid.rows[y]);
            let toward = dvec3(radius * cos, height, radius * sin);
            if toward.dot(above) < depths[level] {
                continue;
            }
            let cell = self.levels.get(level).map(|cells| cells[y * across + x]);
            let is_peaked = cell.is_some_and(|cell| cell.peak > PEAKED * cell.mean.iter().sum::<f32>());
            if toward.distance_squared(axis) < reaches[level][usize::from(is_peaked)] {
                let (level, x, y) = (level + 1, 2 * x, 2 * y);
                waiting.extend([(level, x, y), (level, x + 1, y), (level, x, y + 1), (level, x + 1, y + 1)]);
                continue;
            }
            let between = || bilinear(&self.finest, dvec2(x as f64 + 0.5, 2.0 * y as f64 + 1.0) / across as f64);
            visit(toward, solid_angle, cell.map_or_else(between, |cell| cell.mean.map(f64::from).into()));
        }
    }
}

/// Each texel is the mean of as many bilinear samples as the source has texels under it.
fn resampled(source: &RadianceMap, width: usize) -> RadianceMap {
    let (size, taps) = ([width as u32, width as u32 / 2], source.size[0].div_ceil(width as u32));
    let texel = |at: u32| {
        let corner = dvec2((at % size[0]).into(), (at / size[0]).into());
        let place = |tap: u32| corner + (dvec2((tap % taps).into(), (tap / taps).into()) + 0.5) / f64::from(taps);
        let sum: Color =
            (0..taps * taps).map(|tap| bilinear(source, place(tap) / DVec2::from(size.map(f64::from)))).sum();
        (sum / f64::from(taps * taps)).as_vec3().into()
    };
    RadianceMap { size, texels: (0..size[0] * size[1]).map(texel).collect() }
}

/// The cells of `level`, from those of the next.
fn halved(finer: &[Cell], level: usize) -> Vec<Cell> {
    let across = COARSEST_WIDTH << level;
    let cell = |at: usize| {
        let (x, y) = (at % across, at / across);
        let (mut sum, mut peak) = (Color::ZERO, 0.0_f32);
        for (row, column) in [0, 1, 2, 3].map(|child| (2 * y + child / 2, 2 * x + child % 2)) {
            let child = finer[row * 2 * across + column];
            sum += DVec3::from(child.mean.map(f64::from)) * GRIDS[level + 1].rows[row].1;
            peak = peak.max(child.peak);
        }
        Cell { mean: (sum / GRIDS[level].rows[y].1).as_vec3().into(), peak }
    };
    (0..across * across / 2).map(cell).collect()
}
