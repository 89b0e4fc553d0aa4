//! The terms behind one pixel.

use forge_case::case::ColorDomain;
use forge_case::text::{number, numbers, printable, word};
use forge_judge::judge::Pixel;
use forge_oracle::{Explanation, IndirectTerms, LevelTerms, LightTerms, MaterialLayerTerms};
use serde::Serialize;

/// What `explain` prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub case_id: String,
    pub pixel: Pixel,
    pub convention: String,
    pub color_domain: ColorDomain,
    /// RGBA in `color_domain`.
    pub expected: [f64; 4],
    /// The exact value in each domain on the way.
    pub stages: Vec<Stage>,
    /// Everything that a correct capture may show here.
    pub accepted: Vec<Accepted>,
    #[serde(flatten)]
    pub terms: Explanation,
}

#[derive(Serialize)]
pub struct Stage {
    pub domain: ColorDomain,
    pub value: [f64; 4],
}

#[derive(Serialize)]
pub struct Accepted {
    /// None for the background.
    pub object: Option<usize>,
    pub low: [f64; 4],
    pub high: [f64; 4],
}

impl Account {
    /// `format` names the storage that `accepted` allows for.
    pub fn to_text(&self, format: &str) -> String {
        let Self { pixel: Pixel { x, y }, terms, .. } = self;
        let mut text = format!("{}, pixel {x},{y}, under {}\n\n", printable(&self.case_id), self.convention);
        match &terms.surface {
            None if terms.is_sky => text += "the ray ends on the sky\n",
            None => text += "the ray hits nothing, so the pixel is the background\n",
            Some(surface) => {
                text += &format!("objects[{}]\n", surface.object);
                text += &line("position", numbers(surface.position));
                text += &line("normal", numbers(surface.normal));
                text.extend(surface.unmapped_normal.map(|normal| line("before its map", numbers(normal))));
                text.extend(surface.is_back.then(|| line("side", "the back".into())));
                text += &line("toward the eye", numbers(surface.toward_eye));
                text += &line("view depth", number(surface.view_depth) + " m");
                text.extend(surface.roughness.map(|roughness| line("roughness", number(roughness))));
                text.extend(surface.levels.iter().map(|LevelTerms { slot, level, range: [least, most], .. }| {
                    line("mip level", format!("{level:.2} in {slot}, and may be {least:.2} to {most:.2}"))
                }));
                text.extend(surface.emission.map(|emission| line("emission", numbers(emission))));
                text.extend(surface.layers.as_ref().map(layers));
                text += &line("radiance", numbers(surface.radiance));
            }
        }
        text.extend(terms.lights.iter().map(|terms| format!("lights[{}]\n{}", terms.light, light(terms))));
        text.extend(terms.indirect.iter().map(indirect));
        if let Some(fog) = &terms.fog {
            text += "fog\n";
            if let Some(stock) = &fog.stock {
                text += &line("kind", format!("{}, mixed in at the {} stage", word(&stock.kind), word(&stock.stage)));
                text += &line("distance", format!("{} m, {}", number(fog.distance), word(&stock.measure)));
                text += &line("transmittance", format!("{} to the power {}", number(stock.transmittance), stock.power));
            } else {
                text += &line("ray length", number(fog.distance) + " m");
                text += &line("heights", format!("{} m to {} m", number(fog.start_height), number(fog.end_height)));
                text += &line("optical depth", number(fog.optical_depth));
            }
            text += &line("opacity", number(fog.opacity));
            text += &line("colour", numbers(fog.color));
        }
        for layer in &terms.layers {
            text += &format!(
                "objects[{}], {}\n",
                layer.object,
                if layer.is_additive { "added" } else { "blended over that" }
            );
            text += &(line("fogged colour", numbers(layer.color)) + &line("alpha", number(layer.alpha)));
        }
        text += "\nexpected\n";
        text.extend(self.stages.iter().map(|stage| line(&word(&stage.domain), numbers(stage.value))));
        let is_clamped = format == "f16" && terms.radiance.iter().any(|&channel| channel > half::f16::MAX.to_f64());
        let clamp = if is_clamped { ", which holds no radiance above 65504" } else { "" };
        text += &format!("accepted from an {format} target{clamp}\n");
        for Accepted { object, low, high } in &self.accepted {
            let name = object.map_or("background".into(), |index| format!("objects[{index}]"));
            text += &line(&name, format!("{} to {}", numbers(*low), numbers(*high)));
        }
        text
    }
}

fn light(terms: &LightTerms) -> String {
    let mut text = line("strength", numbers(terms.strength)) + &line("toward the light", numbers(terms.toward_light));
    if let Some(distance) = terms.distance {
        text += &line("distance", number(distance) + " m");
        text.extend(terms.decay.map(|decay| line("decay", number(decay))));
        for (name, factor) in [("falloff", terms.falloff), ("range window", terms.window), ("cone", terms.cone)] {
            text += &line(name, number(factor));
        }
    }
    if let Some([exact, least, most]) = terms.shadow {
        let band = if least < most { ", in the band where a shadow map may give 0 to 1" } else { "" };
        text += &line("shadow", format!("{exact}{band}"));
    }
    text += &line("N·L", number(terms.n_dot_l));
    for (name, lobe) in [("diffuse", terms.diffuse), ("specular", terms.specular), ("multiscatter", terms.multiscatter)]
    {
        if lobe != [0.0; 3] {
            text += &line(name, numbers(lobe) + " /sr");
        }
    }
    text.extend(terms.sheen.map(|lobe| line("sheen", numbers(lobe) + " /sr")));
    text.extend(
        terms
            .clearcoat
            .map(|(lobe, cosine)| line("clear coat", format!("{} /sr, at N·L {}", numbers(lobe), number(cosine)))),
    );
    text + &line("adds", numbers(terms.radiance))
}

fn layers(terms: &MaterialLayerTerms) -> String {
    let mut text =
        line("dielectric F0", numbers(terms.dielectric_f0)) + &line("specular factor", number(terms.specular));
    if terms.clearcoat > 0.0 {
        text += &line(
            "clear coat",
            format!("{}, of roughness {}", number(terms.clearcoat), number(terms.clearcoat_roughness)),
        );
        text += &line("its normal", numbers(terms.clearcoat_normal));
    }
    if terms.sheen_color != [0.0; 3] {
        text +=
            &line("sheen", format!("{}, of roughness {}", numbers(terms.sheen_color), number(terms.sheen_roughness)));
    }
    if terms.anisotropy > 0.0 {
        text +=
            &line("anisotropy", format!("{}, along {}", number(terms.anisotropy), numbers(terms.anisotropy_direction)));
    }
    if terms.iridescence > 0.0 {
        text +=
            &line("film", format!("{}, {} nm thick", number(terms.iridescence), number(terms.iridescence_thickness)));
    }
    text
}

fn indirect(terms: &IndirectTerms) -> String {
    let mut text =
        terms.light.map_or("ambient light and the environment\n".into(), |index| format!("lights[{index}]\n"));
    text.extend(terms.occlusion.map(|open| line("occlusion", number(open))));
    let [least, most] = terms.range.map(numbers);
    text + &line("adds", numbers(terms.radiance)) + &line("may add", format!("{least} to {most}"))
}

fn line(name: &str, value: String) -> String {
    format!("  {name:17} {value}\n")
}
