//! glTF's material extensions, and the fields of a case's `layers` that they stand for.

use serde_json::{Value, json};

/// What one property of an extension holds.
#[derive(Clone, Copy)]
pub(super) enum Holds {
    /// A number or a colour, with the JSON of its default in glTF.
    Plain(&'static str),
    /// An angle that a case has in degrees.
    Radians,
    /// A texture, with its colour space.
    Texture(&'static str),
}

/// Its name in glTF, a JSON pointer into its layer in a case, and what it holds.
pub(super) type Property = (&'static str, &'static str, Holds);

pub(super) struct Extension {
    pub name: &'static str,
    /// The field of `layers`.
    pub layer: &'static str,
    pub properties: &'static [Property],
}

const LINEAR: Holds = Holds::Texture("linear");
const SRGB: Holds = Holds::Texture("srgb");

pub(super) const EXTENSIONS: [Extension; 6] = [
    Extension { name: "KHR_materials_ior", layer: "ior", properties: &[("ior", "", Holds::Plain("1.5"))] },
    Extension {
        name: "KHR_materials_specular",
        layer: "specular",
        properties: &[
            ("specularFactor", "/factor", Holds::Plain("1")),
            ("specularTexture", "/texture", LINEAR),
            ("specularColorFactor", "/color", Holds::Plain("[1, 1, 1]")),
            ("specularColorTexture", "/colorTexture", SRGB),
        ],
    },
    Extension {
        name: "KHR_materials_clearcoat",
        layer: "clearcoat",
        properties: &[
            ("clearcoatFactor", "/factor", Holds::Plain("0")),
            ("clearcoatTexture", "/texture", LINEAR),
            ("clearcoatRoughnessFactor", "/roughness", Holds::Plain("0")),
            ("clearcoatRoughnessTexture", "/roughnessTexture", LINEAR),
            ("clearcoatNormalTexture", "/normalTexture", LINEAR),
        ],
    },
    Extension {
        name: "KHR_materials_sheen",
        layer: "sheen",
        properties: &[
            ("sheenColorFactor", "/color", Holds::Plain("[0, 0, 0]")),
            ("sheenColorTexture", "/colorTexture", SRGB),
            ("sheenRoughnessFactor", "/roughness", Holds::Plain("0")),
            ("sheenRoughnessTexture", "/roughnessTexture", LINEAR),
        ],
    },
    Extension {
        name: "KHR_materials_anisotropy",
        layer: "anisotropy",
        properties: &[
            ("anisotropyStrength", "/strength", Holds::Plain("0")),
            ("anisotropyRotation", "/rotationDeg", Holds::Radians),
            ("anisotropyTexture", "/texture", LINEAR),
        ],
    },
    Extension {
        name: "KHR_materials_iridescence",
        layer: "iridescence",
        properties: &[
            ("iridescenceFactor", "/factor", Holds::Plain("0")),
            ("iridescenceTexture", "/texture", LINEAR),
            ("iridescenceIor", "/ior", Holds::Plain("1.3")),
            ("iridescenceThicknessMinimum", "/thickness/0", Holds::Plain("100")),
            ("iridescenceThicknessMaximum", "/thickness/1", Holds::Plain("400")),
            ("iridescenceThicknessTexture", "/thicknessTexture", LINEAR),
        ],
    },
];

/// The place in a layer that `pointer` names, which is made if it is not there.
pub(super) fn place<'a>(layer: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(layer, |within, step| match step.parse::<usize>() {
        Ok(index) => {
            if within.is_null() {
                *within = json!([0, 0]);
            }
            &mut within[index]
        }
        Err(_) => &mut within[step],
    })
}
