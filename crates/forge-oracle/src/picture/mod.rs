//! Images as texels: every code that a correct renderer may hold in each mip level.

mod file;
mod loss;
mod mipmaps;
mod radiance;
mod transfer;

use std::sync::OnceLock;

use glam::{I64Vec2, U8Vec4};

use crate::number::Interval;
pub use file::EncodedImage;
use loss::Loss;
pub(crate) use mipmaps::Averaging;
pub use radiance::RadianceMap;
pub(crate) use transfer::decode_srgb;

/// The RGBA codes of one texel.
pub(crate) type Codes = Interval<U8Vec4>;

/// The same for a row of texels, with each end apart.
#[derive(Default)]
struct Row {
    value: Vec<[u8; 4]>,
    low: Vec<[u8; 4]>,
    high: Vec<[u8; 4]>,
}

/// An image and its mip levels, each of which is made when it is first read.
pub(crate) struct Picture {
    pub size: I64Vec2,
    texels: Vec<[u8; 4]>,
    loss: Loss,
    /// From level 1 on. Without them, levels are generated.
    given: Vec<Vec<[u8; 4]>>,
    /// From level 1 on, for each way of averaging.
    generated: [Vec<OnceLock<Vec<Codes>>>; 2],
    /// The least and greatest code of each channel, in each level, for each way of averaging.
    extremes: [Vec<OnceLock<[U8Vec4; 2]>>; 2],
}

/// One mip level.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub size: I64Vec2,
    texels: Texels<'a>,
    /// Codes by which a file's decoder may move each channel.
    pub rounding: U8Vec4,
    extremes: &'a OnceLock<[U8Vec4; 2]>,
}

#[derive(Clone, Copy)]
enum Texels<'a> {
    Stored(&'a [[u8; 4]]),
    /// Stored, with chroma that a decoder has made up between its samples.
    Upsampled(&'a [[u8; 4]]),
    Generated(&'a [Codes]),
}

impl Picture {
    /// `given` is empty, or every further level.
    pub fn new(size: [u32; 2], texels: Vec<[u8; 4]>, given: Vec<Vec<[u8; 4]>>) -> Self {
        let last = size[0].max(size[1]).max(1).ilog2() as usize;
        Self {
            size: size.map(i64::from).into(),
            texels,
            loss: Loss::NONE,
            given,
            generated: [(); 2].map(|()| vec![OnceLock::new(); last]),
            extremes: [(); 2].map(|()| vec![OnceLock::new(); last + 1]),
        }
    }

    /// As our decoder gives them.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }

    /// Whether every decoder gives the same texels.
    pub fn is_exact(&self) -> bool {
        self.loss == Loss::NONE
    }

    /// The number of the level that is 1×1.
    pub fn last_level(&self) -> usize {
        self.generated[0].len()
    }

    pub fn base(&self) -> Level<'_> {
        self.level(0, Averaging::Codes)
    }

    #[inline(always)]
    pub fn level(&self, number: usize, averaging: Averaging) -> Level<'_> {
        let texels = match number.checked_sub(1) {
            None if self.loss.is_subsampled => Texels::Upsampled(&self.texels),
            None => Texels::Stored(&self.texels),
            Some(index) if !self.given.is_empty() => Texels::Stored(&self.given[index]),
            Some(index) => Texels::Generated(
                self.generated[averaging as usize][index]
                    .get_or_init(|| mipmaps::halved(self.level(index, averaging), averaging)),
            ),
        };
        let size = (self.size >> number as i64).max(I64Vec2::ONE);
        Level {
            size,
            texels,
            rounding: self.loss.rounding(number),
            extremes: &self.extremes[averaging as usize][number],
        }
    }
}

impl Level<'_> {
    #[inline(always)]
    pub fn codes(&self, at: I64Vec2) -> Codes {
        let Codes { value, low, high } = self.before_rounding(at);
        Interval::new(value, low.saturating_sub(self.rounding), high.saturating_add(self.rounding))
    }

    /// The least codes and the greatest of two columns of two rows, before [`Self::rounding`].
    ///
    /// It is a part of their ranges, since it leaves out other ways of upsampling chroma.
    #[inline(always)]
    pub fn square(&self, first: I64Vec2, last: I64Vec2) -> [[[u8; 4]; 4]; 2] {
        let (upper, lower) = ((first.y * self.size.x) as usize, (last.y * self.size.x) as usize);
        let (left, right) = (first.x as usize, last.x as usize);
        match self.texels {
            Texels::Stored(all) | Texels::Upsampled(all) => {
                [[all[upper + left], all[upper + right], all[lower + left], all[lower + right]]; 2]
            }
            Texels::Generated(all) => {
                let [a, b, c, d] = [&all[upper + left], &all[upper + right], &all[lower + left], &all[lower + right]];
                [
                    [a.low.into(), b.low.into(), c.low.into(), d.low.into()],
                    [a.high.into(), b.high.into(), c.high.into(), d.high.into()],
                ]
            }
        }
    }

    /// What the next level is made from. Moving every code by so much moves their mean by no more, even in light.
    #[inline(always)]
    fn before_rounding(&self, at: I64Vec2) -> Codes {
        let index = (at.y * self.size.x + at.x) as usize;
        match self.texels {
            Texels::Stored(texels) => Interval::exact(texels[index].into()),
            Texels::Upsampled(texels) => loss::upsampled(texels, self.size, at),
            Texels::Generated(texels) => texels[index],
        }
    }

    /// [`Self::before_rounding`] for a whole row. One that is a single texel is given twice.
    fn read_row(&self, y: i64, Row { value, low, high }: &mut Row) {
        let indices = (y * self.size.x) as usize..((y + 1) * self.size.x) as usize;
        [&mut *value, low, high].into_iter().for_each(Vec::clear);
        match self.texels {
            Texels::Stored(texels) => {
                [&mut *value, low, high].into_iter().for_each(|end| end.extend(&texels[indices.clone()]))
            }
            Texels::Upsampled(texels) => {
                value.extend(&texels[indices]);
                loss::upsample_row(texels, self.size, y, [low, high]);
            }
            Texels::Generated(texels) => {
                value.extend(texels[indices.clone()].iter().map(|codes| codes.value.to_array()));
                low.extend(texels[indices.clone()].iter().map(|codes| codes.low.to_array()));
                high.extend(texels[indices].iter().map(|codes| codes.high.to_array()));
            }
        }
        if self.size.x == 1 {
            [value, low, high].into_iter().for_each(|end| end.push(end[0]));
        }
    }

    /// The least and greatest code of each channel.
    pub fn extremes(&self) -> [U8Vec4; 2] {
        *self.extremes.get_or_init(|| {
            let (mut row, mut least, mut most) = (Row::default(), U8Vec4::MAX, U8Vec4::MIN);
            for y in 0..self.size.y {
                self.read_row(y, &mut row);
                least = row.low.iter().fold(least, |least, &codes| least.min(codes.into()));
                most = row.high.iter().fold(most, |most, &codes| most.max(codes.into()));
            }
            [least.saturating_sub(self.rounding), most.saturating_add(self.rounding)]
        })
    }
}

pub(crate) fn extremes(texels: impl Iterator<Item = Codes>) -> [U8Vec4; 2] {
    texels.fold([U8Vec4::MAX, U8Vec4::MIN], |[least, most], codes| [least.min(codes.low), most.max(codes.high)])
}
