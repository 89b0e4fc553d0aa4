//! Faults in how mip levels are made and chosen.

use forge_case::case::Case;
use forge_oracle::Fault;
use forge_oracle::scene::{ColorSpace, MipFilter, Texture, TextureSlot};
use serde_json::json;

use super::record::draws;
use super::{Model, Patch, Plant, Record};

/// In levels. A correct renderer's choice already spans about one, so fractions could not be told apart.
const BIASES: [f64; 5] = [1.0, 2.0, -1.0, -2.0, 3.0];

pub(super) fn has_mipmaps(case: &Case) -> bool {
    has_mipmapped_slot(case, |_| true)
}

pub(super) fn records() -> Vec<Record> {
    let biased = vec![
        Patch::new("material", "sample_minified", "return textureSampleBias(image, reader, uv, 2.0);"),
        Patch::new("particle", "sample_image", "return textureSampleBias(image, image_sampler, uv, 2.0);"),
    ];
    vec![
        Record::new(
            "mip-bias",
            "the mip level is off by a constant; look for a LOD bias, or UV derivatives at the wrong scale",
        )
        .models(|_| BIASES.map(|bias| Model::of(Fault::MipBias(bias)).form(json!({ "bias": bias }))))
        .planted(Plant::hooks(biased).only(has_mipmaps)),
        Record::new(
            "mips-averaged-in-srgb",
            "decode sRGB texels before they are averaged into the next level, and encode the mean",
        )
        .models(|context| generates_srgb_levels(context.case, |_| true).then(|| Model::of(Fault::MipsAveragedEncoded)))
        // The engine makes its levels on the CPU, so it is handed the wrong ones.
        .planted(Plant::in_scene(give_encoded_means).only(|case| generates_srgb_levels(case, halves_evenly))),
    ]
}

fn has_mipmapped_slot(case: &Case, is_it: impl Fn(&TextureSlot) -> bool) -> bool {
    !case.scene.textures.is_empty()
        && draws(case, |_, material| material.all_slots().any(|slot| slot.mip_filter != MipFilter::None && is_it(slot)))
}

fn generates_srgb_levels(case: &Case, is_it: fn(&Texture) -> bool) -> bool {
    has_mipmapped_slot(case, |slot| {
        let mut named = case.scene.textures.iter().filter(|texture| texture.name == slot.name);
        slot.color_space == ColorSpace::Srgb && named.any(|texture| texture.levels.is_empty() && is_it(texture))
    })
}

fn halves_evenly(texture: &Texture) -> bool {
    texture.size().iter().all(|side| side.is_power_of_two())
}

fn give_encoded_means(case: &mut Case) {
    for texture in case.scene.textures.iter_mut().filter(|texture| texture.levels.is_empty() && halves_evenly(texture))
    {
        let mut rows = Vec::from_iter(texture.texels().chunks(texture.size()[0] as usize).map(<[_]>::to_vec));
        while rows.len() > 1 || rows[0].len() > 1 {
            rows = rows.chunks(2).map(|pair| halved(&pair[0], &pair[pair.len() - 1])).collect();
            texture.levels.push(rows.iter().map(|row| in_hexadecimal(row)).collect());
        }
    }
}

/// The mean of the bytes of each 2×2 block.
fn halved(upper: &[[u8; 4]], lower: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let mean = |(upper, lower): (&[[u8; 4]], &[[u8; 4]])| {
        std::array::from_fn(|channel| {
            let sum: usize = upper.iter().chain(lower).map(|texel| usize::from(texel[channel])).sum();
            ((sum + upper.len()) / (2 * upper.len())) as u8
        })
    };
    upper.chunks(2).zip(lower.chunks(2)).map(mean).collect()
}

fn in_hexadecimal(row: &[[u8; 4]]) -> String {
    Vec::from_iter(row.iter().map(|&texel| format!("{:08x}", u32::from_be_bytes(texel)))).join(" ")
}
