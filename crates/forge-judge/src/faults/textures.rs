//! Faults in where a texture is read, and which of its channels.

use forge_case::case::Case;
use forge_oracle::scene::{Material, Scene, Slip, Texture, TextureSlot};
use serde_json::json;

use super::record::{draws, materials_mut};
use super::{Context, Model, Plant, Record, Step};

/// A material's fields, in the order of [`Material::slots`].
const SLOTS: [&str; 5] =
    ["texture", "metalnessRoughnessTexture", "emissiveTexture", "normalTexture", "occlusionTexture"];
/// A larger texture takes too long to write out again.
const MAX_REORDERED_TEXELS: u32 = 256 * 256;

pub(super) fn records() -> Vec<Record> {
    let scaled_last = "
        var turned = slot;
        let ratio = determinant(mat2x2f(slot.u.xy, slot.v.xy)) / (slot.u.x * slot.u.x + slot.v.x * slot.v.x);
        turned.u.y /= ratio;
        turned.v.x *= ratio;
        return original(turned, point);";
    let swapped = |case: &mut Case| reorder(&mut case.scene, 1, [0, 2, 1, 3]);
    vec![
        Record::new("texture-flipped", "a texture's first row is at v = 0; OpenGL's loaders often flip it")
            .misreading(|case| !case.scene.textures.is_empty(), |scene| edit_slots(scene, None, flip)),
        Record::new("uv-transform-ignored", "each slot has its own offset, rotation and scale")
            .models(untransformed)
            .planted(Plant::in_scene(|case| edit_slots(&mut case.scene, None, untransform)).only(has_transform)),
        Record::new("uv-transform-order", "as in KHR_texture_transform, UVs are scaled, then turned, then moved")
            .models(|context| has_turn(context.case).then(|| Model::new(Step::Prepared(Slip::UvsScaledLast))))
            .planted(Plant::hook("material", "mapped_uv", scaled_last).only(has_turn)),
        Record::new("texture-channels", "occlusion is in red, roughness in green and metalness in blue")
            .models(reorderings)
            .planted(Plant::in_scene(swapped).only(|case| fills(case, 1))),
    ]
}

fn fills(case: &Case, slot: usize) -> bool {
    draws(case, |_, material| material.slots()[slot].is_some())
}

fn has_transform(case: &Case) -> bool {
    case.traits().contains("uv-transform")
}

fn has_turn(case: &Case) -> bool {
    case.traits().contains("uv-rotation")
}

fn slots_mut(material: &mut Material) -> [Option<&mut TextureSlot>; 5] {
    match material {
        Material::Standard {
            texture,
            metalness_roughness_texture,
            emissive_texture,
            normal_texture,
            occlusion_texture,
            ..
        } => [texture, metalness_roughness_texture, emissive_texture, normal_texture, occlusion_texture]
            .map(|slot| slot.as_deref_mut()),
        Material::Unlit { texture, .. }
        | Material::Lambert { texture, .. }
        | Material::Gradient { texture, .. }
        | Material::Inherited { texture, .. } => [texture.as_deref_mut(), None, None, None, None],
        _ => Default::default(),
    }
}

/// Each slot, or `only` one of each material's.
fn edit_slots(scene: &mut Scene, only: Option<usize>, mut edit: impl FnMut(&mut TextureSlot)) {
    let slots = materials_mut(scene).flat_map(|material| slots_mut(material).into_iter().enumerate());
    slots.filter(|(index, _)| only.is_none_or(|only| only == *index)).filter_map(|(_, slot)| slot).for_each(&mut edit);
}

/// Where v was read, 1 − v now is.
fn flip(slot: &mut TextureSlot) {
    slot.offset[1] = 1.0 / slot.physical_uv_scale[1] - slot.offset[1];
    (slot.rotation_deg, slot.scale[1]) = (-slot.rotation_deg, -slot.scale[1]);
}

fn untransform(slot: &mut TextureSlot) {
    (slot.offset, slot.rotation_deg, slot.scale) = ([0.0; 2], 0.0, [1.0; 2]);
}

fn untransformed(context: &Context) -> Vec<Model> {
    let model = |only: Option<usize>| {
        let step = Step::edit(move |scene| edit_slots(scene, only, untransform));
        Model::new(step).form(json!({ "slot": only.map_or("all", |slot| SLOTS[slot]) }))
    };
    let filled = (0..SLOTS.len()).filter(|&slot| fills(context.case, slot)).map(Some);
    [None].into_iter().chain(filled).filter(|_| has_transform(context.case)).map(model).collect()
}

fn reorderings(context: &Context) -> Vec<Model> {
    let is_small = |texture: &Texture| texture.size().iter().product::<u32>() <= MAX_REORDERED_TEXELS;
    let orders = [(0, [2, 1, 0, 3]), (1, [0, 2, 1, 3]), (1, [0, 1, 0, 3]), (1, [0, 0, 2, 3]), (1, [0, 0, 0, 3])];
    let orders = orders.into_iter().chain([1, 2, 3].map(|channel| (4, [channel, 1, 2, 3]))).chain([(3, [1, 0, 2, 3])]);
    let model = |(slot, order): (usize, [usize; 4])| {
        let name = String::from_iter(order[..3].iter().map(|&channel| ['R', 'G', 'B', 'A'][channel]));
        Model::new(Step::edit(move |scene| reorder(scene, slot, order)))
            .form(json!({ "slot": SLOTS[slot], "order": name }))
    };
    let is_tried =
        |&(slot, _): &(usize, _)| fills(context.case, slot) && context.case.scene.textures.iter().all(is_small);
    orders.filter(is_tried).map(model).collect()
}

/// Points one slot of each material at a copy of its texture, each of whose channels is from the one that `order` gives.
fn reorder(scene: &mut Scene, slot: usize, order: [usize; 4]) {
    let renamed = |name: &str| format!("{name}, reordered for {}", SLOTS[slot]);
    let rows = |texels: Vec<[u8; 4]>, width: u32| {
        let code = |texel: &[u8; 4]| hex::encode(order.map(|channel| texel[channel]));
        Vec::from_iter(texels.chunks(width.max(1) as usize).map(|row| Vec::from_iter(row.iter().map(code)).join(" ")))
    };
    let copy = |texture: &Texture| {
        let (mut copy, [width, _]) = (texture.clone(), texture.size());
        (copy.name, copy.data, copy.rows) = (renamed(&texture.name), None, rows(texture.texels(), width));
        copy.levels = (1..).zip(texture.level_texels()).map(|(level, texels)| rows(texels, width >> level)).collect();
        copy
    };
    let copies = Vec::from_iter(scene.textures.iter().map(copy));
    scene.textures.extend(copies);
    edit_slots(scene, Some(slot), |slot| slot.name = renamed(&slot.name));
}
