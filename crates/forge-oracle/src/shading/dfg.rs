//! three.js r184's table of directional albedo, regenerated from its definition.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec2, dvec2};
use half::f16;

use super::brdf::visibility;

const SIDE: usize = 16;
/// three's table was made with this many samples; a better integral would not match it.
const SAMPLES: u32 = 4096;
/// Texels. Texture units commonly hold bilinear weights in 8 bits, the least that Direct3D 11 allows.
const FILTER_STEP: f64 = 1.0 / 256.0;

/// (scale, bias) of F0, by cosine and then roughness.
static TABLE: LazyLock<[[DVec2; SIDE]; SIDE]> = LazyLock::new(|| {
    let hammersley: Vec<DVec2> = (0..SAMPLES)
        .map(|n| {
            dvec2(libm::sin(TAU * f64::from(n) / f64::from(SAMPLES)), f64::from(n.reverse_bits()) / 4_294_967_296.0)
        })
        .collect();
    std::array::from_fn(|row| {
        std::array::from_fn(|column| integrate(texel_centre(column), texel_centre(row), &hammersley))
    })
});

pub(super) struct Sample {
    pub value: DVec2,
    /// How far a texture unit's filtering may be from `value`.
    pub error: DVec2,
}

fn texel_centre(index: usize) -> f64 {
    (index as f64 + 0.5) / SIDE as f64
}

/// The split-sum integral (Karis 2013), over points given as (sine of azimuth, radical inverse).
fn integrate(roughness: f64, nv: f64, points: &[DVec2]) -> DVec2 {
    let alpha_squared = (roughness * roughness) * (roughness * roughness);
    let mut sum = DVec2::ZERO;
    for point in points {
        let nh = ((1.0 - point.y) / (1.0 + (alpha_squared - 1.0) * point.y)).sqrt();
        let vh = (1.0 - nv * nv).sqrt() * (1.0 - nh * nh).sqrt() * point.x + nv * nh;
        let nl = 2.0 * vh * nh - nv;
        if nl > 0.0 {
            let grazing = (1.0 - vh) * (1.0 - vh);
            let fresnel = grazing * grazing * (1.0 - vh);
            sum += dvec2(1.0 - fresnel, fresnel) * (4.0 * visibility(alpha_squared, nl, nv) * vh * nl / nh);
        }
    }
    (sum / f64::from(SAMPLES)).map(nearest_half)
}

/// `f16::from_f64` rounds once or twice depending on the CPU; going through f32 is the same everywhere.
fn nearest_half(value: f64) -> f64 {
    f16::from_f32(value as f32).to_f64()
}

pub(super) fn sample(roughness: f64, cosine: f64) -> Sample {
    let locate = |coordinate: f64| {
        let texel = (coordinate * SIDE as f64 - 0.5).clamp(0.0, SIDE as f64 - 1.0);
        let first = (texel as usize).min(SIDE - 2);
        let is_filtered = texel > 0.0 && texel < SIDE as f64 - 1.0;
        (first, texel - first as f64, if is_filtered { FILTER_STEP } else { 0.0 })
    };
    let ((column, across, across_step), (row, down, down_step)) = (locate(roughness), locate(cosine));
    let table = &*TABLE;
    let [upper_slope, lower_slope] = [row, row + 1].map(|row| table[row][column + 1] - table[row][column]);
    let upper = table[row][column] + upper_slope * across;
    let lower = table[row + 1][column] + lower_slope * across;
    Sample {
        value: upper + (lower - upper) * down,
        error: (lower - upper).abs() * down_step
            + (upper_slope + (lower_slope - upper_slope) * down).abs() * across_step,
    }
}

/// Both ends of a range of roughness, and each point between at which the table's slope changes.
pub(super) fn knots(low: f64, high: f64) -> impl Iterator<Item = f64> {
    (0..SIDE).map(texel_centre).filter(move |&knot| low < knot && knot < high).chain([low, high])
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn table_holds_the_numbers_that_three_ships() {
        for (index, scale, bias) in
            [(0, 0.14709473, 0.85205078), (7, 0.84472656, 0.03013611), (15, 0.34521484, 0.0000705123)]
        {
            assert_relative_eq!(TABLE[index][index].x, scale, max_relative = 1e-6);
            assert_relative_eq!(TABLE[index][index].y, bias, max_relative = 1e-6);
        }
    }
}
