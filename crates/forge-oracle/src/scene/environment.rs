//! Light from far away in every direction.

use glam::{DMat3, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::texture::allow_file;
use super::{EncodedImage, is_default, one};

/// It has exactly one of `color`, `harmonics`, `data` and `atmosphere`. Nothing shadows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = allow_file)]
#[non_exhaustive]
pub struct Environment {
    /// The same radiance from every direction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<[f64; 3]>,
    /// RGB for each of 1, 4 or 9 real spherical harmonics, in the order 1, y, z, x, xy, yz, 3z² − 1, xz, x² − y².
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harmonics: Option<Vec<[f64; 3]>>,
    /// An equirectangular HDR or EXR file, as base64. +Y is its top row, +X its middle, and +Z right of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<EncodedImage>,
    /// Whether it is the sky of the light that has an atmosphere, without the sun's disc.
    #[serde(default, skip_serializing_if = "is_default")]
    pub atmosphere: bool,
    /// A gain.
    #[serde(default = "one")]
    pub intensity: f64,
    /// Degrees by which it is turned about +Y, counter-clockwise from above.
    #[serde(default)]
    pub rotation_deg: f64,
    /// Whether it is also drawn in place of the background.
    #[serde(default)]
    pub background: bool,
}

impl Environment {
    /// The same radiance from every direction, which is not drawn.
    pub fn constant(radiance: [f64; 3]) -> Self {
        Self {
            color: Some(radiance),
            harmonics: None,
            data: None,
            atmosphere: false,
            intensity: 1.0,
            rotation_deg: 0.0,
            background: false,
        }
    }

    /// From a direction in the world to the same one before the rotation.
    pub(crate) fn to_source(&self) -> DMat3 {
        let (sin, cos) = libm::sincos(self.rotation_deg.to_radians());
        DMat3::from_cols(DVec3::new(cos, 0.0, sin), DVec3::Y, DVec3::new(-sin, 0.0, cos))
    }
}

/// The sum of the harmonics in a unit direction, with each band scaled by its entry in `gains`.
pub(crate) fn harmonics_at(coefficients: &[[f64; 3]], DVec3 { x, y, z }: DVec3, gains: [f64; 3]) -> DVec3 {
    let norm = |square: f64| (square / (4.0 * std::f64::consts::PI)).sqrt();
    let [constant, linear, quadratic] = [norm(1.0) * gains[0], norm(3.0) * gains[1], norm(15.0) * gains[2]];
    let basis = [
        constant,
        linear * y,
        linear * z,
        linear * x,
        quadratic * x * y,
        quadratic * y * z,
        quadratic * (3.0 * z * z - 1.0) / 12.0_f64.sqrt(),
        quadratic * x * z,
        quadratic * (x * x - y * y) / 2.0,
    ];
    coefficients.iter().zip(basis).map(|(&coefficient, basis)| DVec3::from(coefficient) * basis).sum()
}
