//! GGX's directional albedo, tabulated exactly as three.js r184 tabulates it.

use std::sync::LazyLock;

use glam::{DVec2, DVec3};
use half::f16;

use crate::gpu::Gpu;

const SIZE: u32 = 16;
const SAMPLE_COUNT: u32 = 4096;

/// Rows are the cosine of the view angle, and columns are roughness.
static TEXELS: LazyLock<Vec<[f16; 2]>> = LazyLock::new(|| {
    let middle = |texel: u32| (f64::from(texel) + 0.5) / f64::from(SIZE);
    let mut texels = vec![[f16::ZERO; 2]; (SIZE * SIZE) as usize];
    let azimuths: Vec<(f64, f64)> =
        (0..SAMPLE_COUNT).map(|n| (std::f64::consts::TAU * f64::from(n) / f64::from(SAMPLE_COUNT)).sin_cos()).collect();
    for column in 0..SIZE {
        let alpha = middle(column).powi(2);
        let normals = microfacet_normals(alpha, &azimuths);
        for row in 0..SIZE {
            texels[(row * SIZE + column) as usize] =
                albedo(alpha, middle(row), &normals).as_vec2().to_array().map(f16::from_f32);
        }
    }
    texels
});

/// A Hammersley set, importance-sampled for GGX.
fn microfacet_normals(alpha: f64, azimuths: &[(f64, f64)]) -> Vec<DVec3> {
    let normal = |(&(sin, cos), n): (&(f64, f64), u32)| {
        let fraction = f64::from(n.reverse_bits()) / 2_f64.powi(32);
        let tangent = alpha * (fraction / (1.0 - fraction)).sqrt();
        DVec3::new(tangent * sin, tangent * cos, 1.0).normalize()
    };
    azimuths.iter().zip(0..).map(normal).collect()
}

/// Reflected energy as (scale, bias) of F0 (Karis 2013).
fn albedo(alpha: f64, cos_view: f64, normals: &[DVec3]) -> DVec2 {
    let view = DVec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let shadowing = |cosine: f64| (cosine * cosine * (1.0 - alpha * alpha) + alpha * alpha).sqrt();
    let reflected = normals.iter().filter_map(|&half| {
        let (cos_light, cos_half) = ((-view).reflect(half).z, view.dot(half));
        let weight =
            2.0 * cos_half * cos_light / (half.z * (cos_light * shadowing(cos_view) + cos_view * shadowing(cos_light)));
        let schlick = (1.0 - cos_half).powi(5);
        (cos_light > 0.0).then_some(DVec2::new(1.0 - schlick, schlick) * weight)
    });
    reflected.sum::<DVec2>() / f64::from(SAMPLE_COUNT)
}

pub(super) fn upload(gpu: &Gpu) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&Gpu::describe_texture(
        "albedo-table",
        [SIZE; 2],
        wgpu::TextureFormat::Rg16Float,
        usage,
    ));
    gpu.write_texels(&texture, bytemuck::cast_slice(&TEXELS));
    texture.create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn diagonal_matches_the_table_in_three() {
        for (texel, expected) in
            [(0, [0.14709473, 0.85205078]), (119, [0.84472656, 0.03013611]), (255, [0.34521484, 7.05123e-5])]
        {
            assert_relative_eq!(TEXELS[texel].map(f16::to_f64)[..], expected[..], max_relative = 1e-6);
        }
    }
}
