//! Checks textures and materials.

use super::{Checked, Fields, MAX_MAGNITUDE, SceneError};
use crate::scene::texture::{size_of_rows, texel};
use crate::scene::{Alpha, AlphaMode, EncodedImage, Material, NamedMaterial, Scene, Texture, TextureSlot};

/// The side that every device allows.
const MAX_TEXTURE_SIDE: u32 = 2048;
const MAX_FILE_SIDE: u32 = 4096;
/// 32 of the largest, which decode to 2 GB.
const MAX_FILE_TEXELS: u64 = 32 * (MAX_FILE_SIDE as u64).pow(2);
const MAX_ANISOTROPY: u32 = 16;
const MAX_NAMED: usize = 256;

/// What objects refer to by name, and the skybox.
pub(super) fn check_shared(scene: &Scene) -> Checked {
    let root = Fields(String::new());
    for (name, count) in [("textures", scene.textures.len()), ("materials", scene.materials.len())] {
        root.require(
            count <= MAX_NAMED,
            name,
            &format_args!("a list of {count}"),
            &format!("at most {MAX_NAMED}"),
            "split the case",
        )?;
    }
    // Headers alone give this, so nothing is decoded for a scene that is too large. One file too large has its own error.
    let sizes = scene.textures.iter().filter_map(|texture| texture.data.as_ref()?.size().ok());
    let texels: u64 = sizes.map(|size| u64::from(size[0].min(MAX_FILE_SIDE) * size[1].min(MAX_FILE_SIDE))).sum();
    let (found, allowed) = (format_args!("files of {texels} texels"), format!("at most {MAX_FILE_TEXELS} in all"));
    root.require(texels <= MAX_FILE_TEXELS, "textures", &found, &allowed, "scale the images down")?;
    for (index, texture) in scene.textures.iter().enumerate() {
        let (fields, is_new) = (
            root.at(format_args!("textures[{index}]")),
            scene.textures[..index].iter().all(|other| other.name != texture.name),
        );
        fields.require(is_new, "name", &texture.name, "a name that no other texture has", "rename one")?;
        check_texture(texture, &fields)?;
    }
    for (index, NamedMaterial { name, material }) in scene.materials.iter().enumerate() {
        let (fields, earlier) = (root.at(format_args!("materials[{index}]")), &scene.materials[..index]);
        fields.require(
            earlier.iter().all(|other| other.name != *name),
            "name",
            name,
            "a name that no other material has",
            "rename one",
        )?;
        check(scene, material, earlier, &fields.at("material"))?;
    }
    let Some(skybox) = &scene.skybox else { return Ok(()) };
    let side = find(scene, &root, "skybox.faces[0]", &skybox.faces[0])?.size()[0];
    for (index, name) in skybox.faces.iter().enumerate() {
        let field = format!("skybox.faces[{index}]");
        let is_square = find(scene, &root, &field, name)?.size() == [side; 2];
        root.require(
            is_square,
            &field,
            name,
            &format!("a texture of {side}×{side}"),
            "the faces are squares of one size",
        )?;
    }
    root.within("skybox.intensity", skybox.intensity, 0.0, MAX_MAGNITUDE, "1 changes nothing")
}

fn check_texture(texture: &Texture, fields: &Fields) -> Checked {
    if let Some(file) = &texture.data {
        for (name, is_absent) in [("rows", texture.rows.is_empty()), ("levels", texture.levels.is_empty())] {
            let hint = "a texture is either rows or a file";
            fields.require(is_absent, name, &format_args!("given"), "left out of a texture with data", hint)?;
        }
        return check_file(file, fields);
    }
    check_rows(&texture.rows, "rows", fields)?;
    let size = texture.size();
    let (given, due) = (texture.levels.len(), size[0].max(size[1]).ilog2() as usize);
    let (found, allowed) = (format_args!("a list of {given}"), format!("left out, or the {due} levels down to 1×1"));
    fields.require(given == 0 || given == due, "levels", &found, &allowed, "rows is level 0, so start at level 1")?;
    for (index, rows) in texture.levels.iter().enumerate() {
        let (name, [width, height]) = (format!("levels[{index}]"), size_of_rows(rows));
        let due = size.map(|side| (side >> (index + 1)).max(1));
        let (found, allowed) = (format_args!("{width}×{height} texels"), format!("{}×{}", due[0], due[1]));
        fields.require([width, height] == due, &name, &found, &allowed, "halve each side, and round down")?;
        check_rows(rows, &name, fields)?;
    }
    Ok(())
}

fn check_file(file: &EncodedImage, fields: &Fields) -> Checked {
    let refuse = |reason: &str| {
        let found = format_args!("a file that cannot be decoded ({reason})");
        fields.require(false, "data", &found, "a PNG, JPEG or WebP image", "save it again in one of those formats")
    };
    let size @ [width, height] = match file.size() {
        Ok(size) => size,
        Err(reason) => return refuse(&reason),
    };
    let fits = size.iter().all(|side| (1..=MAX_FILE_SIDE).contains(side));
    let (found, allowed) = (format_args!("{width}×{height} texels"), format!("1 to {MAX_FILE_SIDE} texels a side"));
    fields.require(fits, "data", &found, &allowed, "scale the image down")?;
    file.picture().map_or_else(refuse, |_| Ok(()))
}

fn check_rows(rows: &[String], name: &str, fields: &Fields) -> Checked {
    let size @ [width, height] = size_of_rows(rows);
    let (fits, allowed) = (
        size.iter().all(|side| (1..=MAX_TEXTURE_SIDE).contains(side)),
        format!("1 to {MAX_TEXTURE_SIDE} texels a side"),
    );
    let hint = "write a row as \"ff0000 00ff0080\"";
    fields.require(fits, name, &format_args!("{width}×{height} texels"), &allowed, hint)?;
    for (y, row) in rows.iter().enumerate() {
        let (field, count) = (format!("{name}[{y}]"), row.split_whitespace().count());
        if let Some(word) = row.split_whitespace().find(|word| texel(word).is_none()) {
            fields.require(
                false,
                &field,
                &format_args!("a row with \"{word:.20}\""),
                "texels of 6 or 8 hexadecimal digits",
                hint,
            )?;
        }
        fields.require(
            count == width as usize,
            &field,
            &format_args!("{count} texels"),
            &format!("{width}, as the first is"),
            hint,
        )?;
    }
    Ok(())
}

fn find<'a>(scene: &'a Scene, fields: &Fields, field: &str, name: &str) -> Result<&'a Texture, SceneError> {
    let found = scene.texture(name);
    fields.require(found.is_some(), field, &name, "the name of one of the scene's textures", "add it to textures")?;
    Ok(found.expect("it was just required"))
}

/// Returns it with all that it inherits from `parents`.
pub(super) fn check(
    scene: &Scene,
    material: &Material,
    parents: &[NamedMaterial],
    fields: &Fields,
) -> Result<Material, SceneError> {
    if let Material::Inherited { from, .. } = material {
        let is_known = parents.iter().any(|parent| parent.name == *from);
        fields.require(
            is_known,
            "from",
            from,
            "the name of one of the scene's materials",
            "a parent comes before its children",
        )?;
    }
    let resolved = material.resolved(parents);
    let (found, allowed) =
        (format_args!("one that sets metalness or roughness"), "one that sets only what its parent has");
    fields.require(resolved.is_some(), "", &found, allowed, "only a standard material has those")?;
    let resolved = resolved.unwrap_or_else(Material::neutral);
    match resolved {
        Material::Unlit { color, .. } | Material::Lambert { color, .. } => {
            fields.color("color", color, MAX_MAGNITUDE)?
        }
        Material::Standard { base_color, metalness, roughness, emissive, normal_scale, occlusion_strength, .. } => {
            fields.color(if *material == resolved { "baseColor" } else { "color" }, base_color, 1.0)?;
            fields.within("metalness", metalness, 0.0, 1.0, "0 is a dielectric and 1 a metal")?;
            fields.within("roughness", roughness, 0.0, 1.0, "0 is a mirror and 1 is matte")?;
            fields.color("emissive", emissive, MAX_MAGNITUDE)?;
            fields.within("normalScale", normal_scale, -MAX_MAGNITUDE, MAX_MAGNITUDE, "1 changes nothing")?;
            fields.within("occlusionStrength", occlusion_strength, 0.0, 1.0, "0 ignores the map")?;
        }
        Material::Gradient { color, end_color, axis, offset, .. } => {
            fields.color("color", color, MAX_MAGNITUDE)?;
            fields.color("endColor", end_color, MAX_MAGNITUDE)?;
            fields.pair("axis", axis, -MAX_MAGNITUDE)?;
            fields.within("offset", offset, -MAX_MAGNITUDE, MAX_MAGNITUDE, "0 starts the ramp at the origin")?;
        }
        Material::Inherited { .. } => {}
    }
    let Alpha { mode, opacity, cutoff } = resolved.alpha();
    fields.within("alpha.opacity", opacity, 0.0, 1.0, "1 hides what is behind it")?;
    fields.within("alpha.cutoff", cutoff, 0.0, MAX_MAGNITUDE, "the default is 0.5")?;
    let is_ignored = mode == AlphaMode::Opaque && (opacity, cutoff) != (1.0, 0.5);
    fields.require(
        !is_ignored,
        "alpha.mode",
        &format_args!("opaque"),
        "mask, blend or additive",
        "an opaque material has no opacity or cutoff",
    )?;
    let is_cut = mode == AlphaMode::Mask || cutoff == 0.5;
    fields.require(is_cut, "alpha.cutoff", &cutoff, "left out unless the mode is mask", "blending cuts nothing out")?;
    let names = ["texture", "metalnessRoughnessTexture", "emissiveTexture", "normalTexture", "occlusionTexture"];
    for (name, slot) in names.into_iter().zip(resolved.slots()) {
        slot.map_or(Ok(()), |slot| check_slot(scene, slot, &fields.at(name)))?;
    }
    if let Some(layers) = resolved.layers() {
        super::layers::check(scene, layers, &fields.at("layers"))?;
        layers.slots().try_for_each(|(name, slot)| check_slot(scene, slot, &fields.at(name.field())))?;
    }
    Ok(resolved)
}

fn check_slot(scene: &Scene, slot: &TextureSlot, fields: &Fields) -> Checked {
    find(scene, fields, "name", &slot.name)?;
    fields.require(slot.uv_set < 2, "uvSet", &slot.uv_set, "0 or 1", "a mesh has uvs and uvs1")?;
    let (fits, allowed) = ((1..=MAX_ANISOTROPY).contains(&slot.anisotropy), format!("1 to {MAX_ANISOTROPY}"));
    fields.require(fits, "anisotropy", &slot.anisotropy, &allowed, "1 turns it off")?;
    fields.pair("offset", slot.offset, -MAX_MAGNITUDE)?;
    fields.pair("scale", slot.scale, -MAX_MAGNITUDE)?;
    fields.pair("physicalUvScale", slot.physical_uv_scale, 0.0)?;
    fields.within("rotationDeg", slot.rotation_deg, -MAX_MAGNITUDE, MAX_MAGNITUDE, "angles are degrees")
}
