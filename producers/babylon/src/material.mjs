// A job's material as Babylon's PBRMaterial.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { gltfTransform, texels } from "../../host/src/texture.mjs";

/** @import {Scene as BabylonScene} from "@babylonjs/core/scene.js" */
/** @import {Material, Mesh, Scene, Slot} from "../../host/src/job.mjs" */

/** @type {Record<string, number>} */
const WRAPS = {
  repeat: Constants.TEXTURE_WRAP_ADDRESSMODE,
  clamp: Constants.TEXTURE_CLAMP_ADDRESSMODE,
  mirror: Constants.TEXTURE_MIRROR_ADDRESSMODE,
};

/**
 * @param {Mesh} mesh
 * @param {Scene} described
 * @param {BabylonScene} scene
 */
export function material({ material: surface }, described, scene) {
  const made = new PBRMaterial("material", scene);
  made.sideOrientation = PBRMaterial.CounterClockWiseSideOrientation;
  made.maxSimultaneousLights = described.lights.length;
  made.useGLTFLightFalloff = true;
  made.unlit = surface.type === "unlit";
  made.albedoColor = new Color3(...(surface.baseColor ?? surface.color));
  made.metallic = surface.metalness ?? 0;
  made.roughness = surface.roughness ?? 1;
  // This is glTF's specular factor. At 0 only the diffuse lobe is left, undimmed.
  if (surface.type === "lambert") made.metallicF0Factor = 0;

  if (surface.texture) made.albedoTexture = texture(surface.texture, described, scene);
  if (surface.metalnessRoughnessTexture) {
    made.metallicTexture = texture(surface.metalnessRoughnessTexture, described, scene);
    made.useMetallnessFromMetallicTextureBlue = true;
    made.useRoughnessFromMetallicTextureGreen = true;
    made.useRoughnessFromMetallicTextureAlpha = false;
  }
  setAlpha(made, surface.alpha);
  return made;
}

/**
 * @param {PBRMaterial} made
 * @param {Material["alpha"]} alpha
 */
function setAlpha(made, alpha) {
  made.transparencyMode = PBRMaterial.PBRMATERIAL_OPAQUE;
  if (!alpha || alpha.mode === "opaque") return;

  made.alpha = alpha.opacity;
  made.useAlphaFromAlbedoTexture = true;
  if (made.albedoTexture) made.albedoTexture.hasAlpha = true;
  if (alpha.mode === "mask") {
    made.transparencyMode = PBRMaterial.PBRMATERIAL_ALPHATEST;
    made.alphaCutOff = alpha.cutoff;
    return;
  }
  made.transparencyMode = PBRMaterial.PBRMATERIAL_ALPHABLEND;
  // The default, ALPHA_COMBINE, sums the two alphas.
  made.alphaMode = alpha.mode === "additive" ? Constants.ALPHA_ADD : Constants.ALPHA_LAYER_ACCUMULATE;
  // By default a highlight makes its surface more opaque.
  made.useSpecularOverAlpha = false;
}

/**
 * @param {Slot} slot
 * @param {Scene} described
 * @param {BabylonScene} scene
 */
function texture(slot, described, scene) {
  const { codes, width, height } = texels(slot, described);
  const isSrgb = slot.colorSpace === "srgb";
  const sampling = slot.filter === "nearest" ? Constants.TEXTURE_NEAREST_NEAREST : Constants.TEXTURE_LINEAR_LINEAR;
  const [hasMipmaps, isFlipped, type] = [false, false, Constants.TEXTURETYPE_UNSIGNED_BYTE];
  // An sRGB buffer, as the glTF loader uses, is decoded before it is filtered.
  const made = RawTexture.CreateRGBATexture(
    codes,
    width,
    height,
    scene,
    hasMipmaps,
    isFlipped,
    sampling,
    type,
    0,
    isSrgb,
  );
  made.gammaSpace = isSrgb;
  made.anisotropicFilteringLevel = 1;
  made.coordinatesIndex = slot.uvSet;
  made.wrapU = WRAPS[slot.wrapU];
  made.wrapV = WRAPS[slot.wrapV];

  const { scale, rotationDeg, offset } = gltfTransform(slot);
  [made.uScale, made.vScale] = scale;
  [made.uOffset, made.vOffset] = offset;
  made.wAng = (-rotationDeg * Math.PI) / 180;
  made.uRotationCenter = 0;
  made.vRotationCenter = 0;
  return made;
}
