// A material's layers, set as Babylon's loader sets glTF's material extensions.

import { Color3 } from "@babylonjs/core/Maths/math.color.js";

/** @import {PBRMaterial} from "@babylonjs/core/Materials/PBR/pbrMaterial.js" */
/** @import {Texture} from "@babylonjs/core/Materials/Textures/texture.js" */
/** @import {Clearcoat, Layers, Sheen, Slot} from "../../host/src/job.mjs" */
/** @typedef {(slot: Slot | undefined) => Texture | null} TextureMaker */

/**
 * @param {PBRMaterial} made
 * @param {Layers} layers
 * @param {TextureMaker} texture
 */
export function addLayers(made, { ior, specular, clearcoat, sheen, anisotropy, iridescence }, texture) {
  if (ior !== undefined) made.indexOfRefraction = ior;
  if (specular) {
    made.metallicF0Factor = specular.factor;
    made.metallicReflectanceTexture = texture(specular.texture);
    // That texture's colour would otherwise be a tint.
    made.useOnlyMetallicFromMetallicReflectanceTexture = true;
    made.metallicReflectanceColor = new Color3(...specular.color);
    made.reflectanceTexture = texture(specular.colorTexture);
  }
  if (clearcoat) addClearcoat(made, clearcoat, texture);
  if (sheen) addSheen(made, sheen, texture);
  if (anisotropy) {
    made.anisotropy.isEnabled = true;
    made.anisotropy.intensity = anisotropy.strength;
    made.anisotropy.angle = (anisotropy.rotationDeg * Math.PI) / 180;
    made.anisotropy.texture = texture(anisotropy.texture);
  }
  if (iridescence) {
    made.iridescence.isEnabled = iridescence.factor > 0;
    made.iridescence.intensity = iridescence.factor;
    made.iridescence.texture = texture(iridescence.texture);
    made.iridescence.indexOfRefraction = iridescence.ior;
    [made.iridescence.minimumThickness, made.iridescence.maximumThickness] = iridescence.thickness;
    made.iridescence.thicknessTexture = texture(iridescence.thicknessTexture);
  }
}

/**
 * @param {PBRMaterial} made
 * @param {Clearcoat} described
 * @param {TextureMaker} texture
 */
function addClearcoat(made, described, texture) {
  const coat = made.clearCoat;
  coat.isEnabled = true;
  // By default the base's F0 becomes what it would be against varnish, and not against air.
  coat.remapF0OnInterfaceChange = false;
  coat.intensity = described.factor;
  coat.texture = texture(described.texture);
  coat.roughness = described.roughness;
  coat.useRoughnessFromMainTexture = false;
  coat.textureRoughness = texture(described.roughnessTexture);
  coat.bumpTexture = texture(described.normalTexture);
  if (coat.bumpTexture) {
    coat.bumpTexture.level = described.normalScale;
    made.invertNormalMapY = true;
  }
}

/**
 * @param {PBRMaterial} made
 * @param {Sheen} described
 * @param {TextureMaker} texture
 */
function addSheen({ sheen }, described, texture) {
  sheen.isEnabled = true;
  // By default a sheen takes no light from the base.
  sheen.albedoScaling = true;
  sheen.intensity = 1;
  sheen.color = new Color3(...described.color);
  sheen.texture = texture(described.colorTexture);
  sheen.roughness = described.roughness;
  sheen.useRoughnessFromMainTexture = false;
  sheen.textureRoughness = texture(described.roughnessTexture);
}
