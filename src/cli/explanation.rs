//! The terms behind one pixel.

use forge_case::case::ColorDomain;
use forge_case::text::{number, numbers, printable, word};
use forge_judge::judge::Pixel;
use forge_oracle::{Explanation, LightTerms};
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
                text += &line("toward the eye", numbers(surface.toward_eye));
                text += &line("view depth", number(surface.view_depth) + " m");
                text.extend(surface.roughness.map(|roughness| line("roughness", number(roughness))));
                text += &line("radiance", numbers(surface.radiance));
            }
        }
        text.extend(terms.lights.iter().enumerate().map(|(index, terms)| format!("lights[{index}]\n{}", light(terms))));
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
    text += &line("N·L", number(terms.n_dot_l));
    for (name, lobe) in [("diffuse", terms.diffuse), ("specular", terms.specular), ("multiscatter", terms.multiscatter)]
    {
        if lobe != [0.0; 3] {
            text += &line(name, numbers(lobe) + " /sr");
        }
    }
    text + &line("adds", numbers(terms.radiance))
}

fn line(name: &str, value: String) -> String {
    format!("  {name:17} {value}\n")
}
