//! What three.js, Babylon.js and glTF call our fields, where the spelling alone would not lead there.

/// Other names, in lower case, and the fields that they may mean, the likeliest first.
const SYNONYMS: &[(&[&str], &[&str])] = &[
    (
        &["color", "colour", "basecolor", "basecolorfactor", "albedo", "albedocolor", "diffuse", "diffusecolor"],
        &["baseColor", "color"],
    ),
    (&["metallic", "metallicfactor"], &["metalness"]),
    (&["map", "basecolortexture", "albedotexture", "diffusetexture"], &["texture"]),
    (&["normalmap", "bumptexture"], &["normalTexture"]),
    (&["aomap", "ambienttexture"], &["occlusionTexture"]),
    (&["roughnessmap", "metalnessmap", "metallicroughnesstexture"], &["metalnessRoughnessTexture"]),
    (&["opacity", "transparent", "alphamode", "alphatest", "alphacutoff"], &["alpha"]),
    (&["side", "backfaceculling"], &["doubleSided"]),
    (&["ior", "clearcoat", "sheen", "iridescence", "anisotropy", "specular"], &["layers"]),
    (&["distance"], &["range"]),
    (&["angle", "outerconeangle"], &["outerConeDeg"]),
    (&["penumbra", "innerconeangle"], &["innerConeDeg"]),
    (&["power", "strength"], &["intensity"]),
    (&["castshadow"], &["shadow"]),
    (&["fov", "yfov"], &["fovYDeg"]),
    (&["eye"], &["position"]),
    (&["lookat"], &["target"]),
    (&["znear", "minz"], &["near"]),
    (&["zfar", "maxz"], &["far"]),
    (&["clearcolor"], &["background"]),
    (&["meshes"], &["objects"]),
    (&["vertices"], &["positions"]),
    (&["position"], &["center", "translation", "pose"]),
    (&["id", "name"], &["caseId"]),
];

pub(super) fn suggest(typed: &str, fields: &[&str]) -> Option<String> {
    let typed = typed.to_lowercase().replace(['_', '-'], "");
    let (_, meant) = SYNONYMS.iter().find(|(names, _)| names.contains(&&*typed))?;
    meant.iter().find(|field| fields.contains(field)).map(|field| format!("did you mean {field:?}?"))
}
