//! The changes of colour space inside tone curves.

use glam::DVec3;

use crate::convention::AgxMatrices;
use crate::number::{Color, Interval};
use crate::rounding::ROUNDING;

/// A change of colour space in a tone curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the step of its name")]
pub enum ToneMatrix {
    AcesInput,
    AcesOutput,
    AgxToRec2020,
    AgxInset,
    AgxOutset,
    AgxToSrgb,
}

/// Row by row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix([[f64; 3]; 3]);

#[derive(Debug)]
pub(crate) struct Matrices {
    pub aces_input: Matrix,
    pub aces_output: Matrix,
    pub to_rec2020: Matrix,
    pub agx_inset: Matrix,
    pub agx_outset: Matrix,
    pub to_srgb: Matrix,
}

impl Matrix {
    pub fn transposed(self) -> Self {
        Self([0, 1, 2].map(|column| self.0.map(|row| row[column])))
    }

    pub(super) fn apply(&self, color: Color) -> Color {
        self.0.map(|row| DVec3::from(row).dot(color)).into()
    }

    /// Terms of opposite sign cancel in the value, but their errors add. Each has a rounded constant, a product and two sums.
    pub(super) fn carry(&self, color: Interval<Color>) -> Interval<Color> {
        let error = (color.high - color.value).max(color.value - color.low) + 4.0 * ROUNDING * color.value.abs();
        Interval::around(self.apply(color.value), self.0.map(|row| DVec3::from(row).abs().dot(error)).into())
    }
}

impl Matrices {
    pub fn of(agx: AgxMatrices) -> &'static Self {
        match agx {
            AgxMatrices::Three => &Self::THREE,
            AgxMatrices::Playcanvas => &Self::PLAYCANVAS,
        }
    }

    /// Its inset has the change to Rec. 2020 multiplied in.
    const PLAYCANVAS: Self = Self {
        to_rec2020: Matrix([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
        agx_inset: Matrix([
            [0.5449046634, 0.3737799450, 0.0813857278],
            [0.1404396285, 0.7541105648, 0.1054334821],
            [0.0888268956, 0.1788773492, 0.7322502399],
        ]),
        to_srgb: Matrix([
            [1.6602133532, -0.5875643107, -0.0728275822],
            [-0.1245520386, 1.1329461928, -0.0083483300],
            [-0.0181550265, -0.1006047909, 1.1188316722],
        ]),
        ..Self::THREE
    };

    const THREE: Self = Self {
        aces_input: Matrix([[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]]),
        aces_output: Matrix([
            [1.60475, -0.53108, -0.07367],
            [-0.10208, 1.10813, -0.00605],
            [-0.00327, -0.07276, 1.07602],
        ]),
        to_rec2020: Matrix([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0113], [0.0164, 0.0880, 0.8956]]),
        agx_inset: Matrix([
            [0.856627153315983, 0.0951212405381588, 0.0482516061458583],
            [0.137318972929847, 0.761241990602591, 0.101439036467562],
            [0.11189821299995, 0.0767994186031903, 0.811302368396859],
        ]),
        agx_outset: Matrix([
            [1.1271005818144368, -0.11060664309660323, -0.016493938717834573],
            [-0.1413297634984383, 1.157823702216272, -0.016493938717834257],
            [-0.14132976349843826, -0.11060664309660294, 1.2519364065950405],
        ]),
        to_srgb: Matrix([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]),
    };

    pub fn map(&self, change: impl Fn(ToneMatrix, Matrix) -> Matrix) -> Self {
        Self {
            aces_input: change(ToneMatrix::AcesInput, self.aces_input),
            aces_output: change(ToneMatrix::AcesOutput, self.aces_output),
            to_rec2020: change(ToneMatrix::AgxToRec2020, self.to_rec2020),
            agx_inset: change(ToneMatrix::AgxInset, self.agx_inset),
            agx_outset: change(ToneMatrix::AgxOutset, self.agx_outset),
            to_srgb: change(ToneMatrix::AgxToSrgb, self.to_srgb),
        }
    }
}
