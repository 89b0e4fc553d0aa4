//! How far a convention's numbers may go. Past these limits, a choice would excuse a fault.

use super::Convention;
use crate::scene::SceneError;

impl Convention {
    /// Checks each number. Do so for a convention that comes from a file.
    ///
    /// # Errors
    /// The first field that is out of range.
    pub fn validate(&self) -> Result<(), SceneError> {
        let limits = [
            ("nearClamp", self.near_clamp, 1e-6..=1.0, "it is in metres; use 0.000001 for none"),
            ("roughnessFloor", self.roughness_floor, 0.0..=1.0, "use 0 for none"),
            ("alphaFloor", self.alpha_floor, 0.0..=0.1, "it is the square of a roughness; use 0 for none"),
            ("alphaOffset", self.alpha_offset, 0.0..=0.01, "Babylon.js adds 0.0005; use 0 for none"),
            ("lightRadius", self.light_radius, 0.0..=0.001, "a case's lights are points; Babylon.js has 0.00001"),
            ("leastPenumbra", self.least_penumbra, 1e-6..=0.01, "glTF recommends 0.001"),
            ("leastNDotL", self.least_n_dot_l, 0.0..=1e-4, "it only keeps a division from zero; use 0 for none"),
            ("leastNDotV", self.least_n_dot_v, 0.0..=0.01, "it only keeps a division from zero; use 0 for none"),
            ("fogPower", self.fog_power, 1.0..=2.4, "Babylon.js has 2.2; use 1 for none"),
        ];
        match limits.into_iter().find(|(_, value, allowed, _)| !allowed.contains(value)) {
            None => Ok(()),
            Some((field, value, allowed, hint)) => Err(SceneError {
                field: field.into(),
                actual: format!("{value:?}"),
                allowed: format!("a number from {} to {}", allowed.start(), allowed.end()),
                hint,
            }),
        }
    }
}
