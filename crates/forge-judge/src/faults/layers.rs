//! Faults of glTF's material extensions.

use forge_case::case::Case;
use forge_oracle::Fault;
use forge_oracle::scene::{LayerSlot, Layers, Material, MaterialLayer};
use serde_json::json;

use super::record::{draws, materials_mut};
use super::{Context, Model, Plant, Record};

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub(super) fn has_any(case: &Case) -> bool {
    has_layers(case, |_, _| true)
}

pub(super) fn records() -> Vec<Record> {
    [ignored(), textures(), specular(), clearcoat(), sheen_and_anisotropy()].into_iter().flatten().collect()
}

fn ignored() -> Vec<Record> {
    let record = |id, layer, hint| {
        let touches = move |case: &Case| has_layers(case, |_, layers| layers.has(layer));
        let plant = Plant { scene: Box::new(move |case| remove(case, layer)), ..Plant::default() };
        Record::new(id, hint)
            .models(move |context| touches(context.case).then(|| Model::of(Fault::LayerIgnored(layer))))
            .planted(plant.only(touches))
    };
    vec![
        record("ior-ignored", MaterialLayer::Ior, "KHR_materials_ior is not applied; F0 is ((ior − 1) / (ior + 1))²"),
        record("specular-ignored", MaterialLayer::Specular, "KHR_materials_specular is not applied"),
        record("clearcoat-ignored", MaterialLayer::Clearcoat, "KHR_materials_clearcoat is not applied"),
        record("sheen-ignored", MaterialLayer::Sheen, "KHR_materials_sheen is not applied"),
        record("anisotropy-ignored", MaterialLayer::Anisotropy, "KHR_materials_anisotropy is not applied"),
        record("iridescence-ignored", MaterialLayer::Iridescence, "KHR_materials_iridescence is not applied"),
    ]
}

fn textures() -> Vec<Record> {
    let unread = |context: &Context| {
        let model = |slot: LayerSlot| Model::of(Fault::LayerTextureIgnored(slot)).form(json!({ "slot": slot.field() }));
        Vec::from_iter(filled_slots(context.case).map(model))
    };
    let misread = |slot: LayerSlot, edit: &str| {
        Plant::hook("layers/inputs", "layer_inputs", format!("var own = texels; {edit} return original(own);"))
            .only(move |case| has_slot(case, slot))
    };
    vec![
        Record::new(
            "layer-texture-channel",
            "the coat's and the film's factors are in red, the coat's roughness and the film's thickness in green, \
             and the specular factor and the sheen's roughness in alpha",
        )
        .models(other_channels)
        .planted(misread(LayerSlot::ClearcoatRoughness, "own.clearcoat_roughness.g = own.clearcoat_roughness.r;")),
        Record::new("layer-texture-ignored", "that texture is not read, and its factor is used alone")
            .models(unread)
            .planted(misread(LayerSlot::SheenColor, "own.sheen_color = vec4f(1.0);")),
    ]
}

fn specular() -> Vec<Record> {
    let full_at_grazing = |context: &Context| {
        let model = |everywhere| {
            let under = if everywhere { "all light" } else { "direct light" };
            Model::of(Fault::SpecularF90Ignored { everywhere }).form(json!({ "under": under }))
        };
        let forms = [(false, !context.case.scene.lights.is_empty()), (true, true)];
        let tried = forms.into_iter().filter(|&(_, shows)| shows && has_weak_specular(context.case));
        Vec::from_iter(tried.map(|(everywhere, _)| model(everywhere)))
    };
    vec![
        Record::new("specular-f90-ignored", "the specular factor scales the reflectance at grazing angles too")
            .models(full_at_grazing)
            .planted(Plant::hook("layers/specular", "grazing_reflectance", "return 1.0;").only(has_weak_specular)),
        Record::new("specular-dims-metals", "the specular factor is the dielectric's alone; a metal's F90 stays 1")
            .confined_to(
                has_weak_specular_on_metal,
                Fault::SpecularDimsMetals,
                Plant::hook("layers/specular", "grazing_reflectance", "return strength;"),
            ),
        Record::new("specular-unclamped", "F0 times the specular colour stops at 1, before the factor scales it")
            .confined_to(
                has_bright_specular,
                Fault::SpecularUnclamped,
                Plant::hook("layers/specular", "capped_reflectance", "return f0;"),
            ),
    ]
}

fn clearcoat() -> Vec<Record> {
    let with_base_f0 = |context: &Context| {
        let forms = [(Fault::CoatBaseF0, "lobe"), (Fault::CoatGainBaseF0, "gain")];
        let tried = forms.into_iter().filter(|_| has_coat(context.case));
        Vec::from_iter(tried.map(|(fault, term)| Model::of(fault).form(json!({ "in": term }))))
    };
    vec![
        Record::new("clearcoat-base-f0", "the coat's F0 is 0.04, whatever is under it")
            .models(with_base_f0)
            .planted(Plant::hook("layers/clearcoat", "coat_f0", "return point.lobe.f0;").only(has_coat)),
        Record::new("clearcoat-base-normal", "a coat with no normal map of its own is smooth, and ignores the base's")
            .confined_to(
                has_smooth_coat_on_bumps,
                Fault::CoatBaseNormal,
                Plant::hook("layers/inputs", "smooth_coat_normal", "return surface.normal;"),
            ),
        Record::new("clearcoat-under-emission", "the coat is over emission, and dims it by its Fresnel term")
            .confined_to(
                has_coat_on_emission,
                Fault::CoatUnderEmission,
                Plant::hook("layers/stack", "emitted_through_layers", "return emission;"),
            ),
        Record::new("clearcoat-under-sheen", "the coat is over the sheen, and dims it by its Fresnel term")
            .confined_to(
                |case| has_layers(case, |_, layers| layers.clearcoat.is_some() && layers.sheen.is_some()),
                Fault::CoatUnderSheen,
                Plant::hook("layers/stack", "sheen_under_coat", "return radiance;"),
            ),
    ]
}

fn sheen_and_anisotropy() -> Vec<Record> {
    let turns = |context: &Context| {
        let model = |degrees| Model::of(Fault::AnisotropyTurned(degrees)).form(json!({ "degrees": degrees }));
        has_anisotropy(context.case).then(|| model(90.0))
    };
    let redirected = |direction: &str| {
        Plant::hook("layers/inputs", "anisotropy_direction", format!("let own = original(texel); return {direction};"))
    };
    vec![
        Record::new("sheen-adds-energy", "dim the base by what the sheen reflects: 1 − max(colour) · albedo")
            .confined_to(
                |case| has_layers(case, |_, layers| layers.sheen.is_some()),
                Fault::SheenAddsEnergy,
                Plant::hook("layers/sheen", "left_by_sheen", "return 1.0;"),
            ),
        Record::new("anisotropy-turned", "the surface is rougher along the direction, which starts at the tangent")
            .models(turns)
            .planted(redirected("vec2f(-own.y, own.x)").only(has_anisotropy)),
        Record::new(
            "anisotropy-mirrored",
            "the direction turns from the tangent towards the bitangent, which is up the image, against v",
        )
        .confined_to(has_anisotropy, Fault::AnisotropyMirrored, redirected("vec2f(own.x, -own.y)")),
    ]
}

fn other_channels(context: &Context) -> Vec<Model> {
    let forms = |slot: LayerSlot| {
        let others = (0..CHANNELS.len()).filter(move |&other| slot.channel().is_some_and(|own| own != other));
        others.map(move |other| {
            let form = json!({ "slot": slot.field(), "channel": CHANNELS[other] });
            Model::of(Fault::LayerChannel(slot, other)).form(form)
        })
    };
    filled_slots(context.case).flat_map(forms).collect()
}

fn remove(case: &mut Case, layer: MaterialLayer) {
    for material in materials_mut(&mut case.scene) {
        if let Material::Standard { layers: Some(layers), .. } = material {
            layers.remove(layer);
        }
    }
}

fn has_layers(case: &Case, is_it: impl Fn(&Material, &Layers) -> bool) -> bool {
    draws(case, |_, material| material.layers().is_some_and(|layers| is_it(material, layers)))
}

fn has_slot(case: &Case, slot: LayerSlot) -> bool {
    has_layers(case, |_, layers| layers.slot(slot).is_some())
}

fn filled_slots(case: &Case) -> impl Iterator<Item = LayerSlot> {
    LayerSlot::ALL.iter().copied().filter(|&slot| has_slot(case, slot))
}

fn weakens_specular(layers: &Layers) -> bool {
    layers.specular.as_ref().is_some_and(|specular| specular.factor < 1.0 || specular.texture.is_some())
}

fn has_weak_specular(case: &Case) -> bool {
    has_layers(case, |_, layers| weakens_specular(layers))
}

fn has_weak_specular_on_metal(case: &Case) -> bool {
    has_layers(case, |material, layers| {
        weakens_specular(layers) && matches!(material, Material::Standard { metalness, .. } if *metalness > 0.0)
    })
}

fn has_bright_specular(case: &Case) -> bool {
    has_layers(case, |_, layers| layers.specular.iter().flat_map(|specular| specular.color).any(|tint| tint > 1.0))
}

fn has_coat(case: &Case) -> bool {
    has_layers(case, |_, layers| layers.clearcoat.is_some())
}

fn has_smooth_coat_on_bumps(case: &Case) -> bool {
    has_layers(case, |material, layers| {
        layers.clearcoat.as_ref().is_some_and(|coat| coat.normal_texture.is_none())
            && matches!(material, Material::Standard { normal_texture: Some(_), .. })
    })
}

fn has_coat_on_emission(case: &Case) -> bool {
    has_layers(case, |material, layers| {
        layers.clearcoat.is_some() && matches!(material, Material::Standard { emissive, .. } if *emissive != [0.0; 3])
    })
}

fn has_anisotropy(case: &Case) -> bool {
    has_layers(case, |_, layers| layers.anisotropy.is_some())
}
