//! Checks the numbers of a material's layers.

use super::{Checked, Fields, MAX_MAGNITUDE};
use crate::scene::{Layers, Light, Scene};

/// Beyond any real film, and beyond where f32 keeps the phase of its waves.
const MAX_FILM_NANOMETRES: f64 = 100_000.0;

pub(super) fn check(scene: &Scene, layers: &Layers, fields: &Fields) -> Checked {
    let Layers { ior, specular, clearcoat, sheen, anisotropy, iridescence } = layers;
    let share = |name, value| fields.within(name, value, 0.0, 1.0, "0 is none of it, and 1 is all");
    let roughness = |name, value| fields.within(name, value, 0.0, 1.0, "0 is smooth and 1 is matte");
    if let Some(ior) = ior.filter(|&ior| ior != 0.0) {
        fields.within("ior", ior, 1.0, MAX_MAGNITUDE, "glass has 1.5, and 0 stands for infinity")?;
    }
    if let Some(specular) = specular {
        share("specular.factor", specular.factor)?;
        fields.color("specular.color", specular.color, MAX_MAGNITUDE)?;
    }
    if let Some(coat) = clearcoat {
        share("clearcoat.factor", coat.factor)?;
        roughness("clearcoat.roughness", coat.roughness)?;
        fields.within(
            "clearcoat.normalScale",
            coat.normal_scale,
            -MAX_MAGNITUDE,
            MAX_MAGNITUDE,
            "1 changes nothing",
        )?;
    }
    if let Some(sheen) = sheen {
        fields.color("sheen.color", sheen.color, 1.0)?;
        roughness("sheen.roughness", sheen.roughness)?;
    }
    if let Some(anisotropy) = anisotropy {
        share("anisotropy.strength", anisotropy.strength)?;
        let degrees = anisotropy.rotation_deg;
        fields.within("anisotropy.rotationDeg", degrees, -MAX_MAGNITUDE, MAX_MAGNITUDE, "angles are degrees")?;
    }
    if let Some(film) = iridescence {
        share("iridescence.factor", film.factor)?;
        fields.within("iridescence.ior", film.ior, 1.0, 100.0, "the default is 1.3")?;
        for (end, thickness) in film.thickness.into_iter().enumerate() {
            let name = format!("iridescence.thickness[{end}]");
            fields.within(&name, thickness, 0.0, MAX_FILM_NANOMETRES, "it is in nanometres, and 400 is usual")?;
        }
    }
    fields.require(
        !scene.lights.iter().any(|light| matches!(light, Light::Rect { .. })),
        "",
        &format_args!("given in a scene with a rectangular light"),
        "left out, since engines agree on nothing for layers under one",
        "light it with punctual lights, ambient light or an environment",
    )
}
