// A job's material as Babylon's PBRMaterial.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { addLayers } from "./layers.mjs";
import { texture } from "./texture.mjs";

/** @import {Scene as BabylonScene} from "@babylonjs/core/scene.js" */
/** @import {Material, Mesh, Scene} from "../../host/src/job.mjs" */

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
  // This multiplies the scene's ambient colour.
  made.ambientColor = made.unlit ? Color3.Black() : Color3.White();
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
  made.emissiveColor = new Color3(...(surface.emissive ?? [0, 0, 0]));
  if (surface.emissiveTexture) made.emissiveTexture = texture(surface.emissiveTexture, described, scene);
  if (surface.normalTexture) {
    made.bumpTexture = texture(surface.normalTexture, described, scene);
    made.bumpTexture.level = surface.normalScale ?? 1;
    // As the glTF loader has it in a right-handed scene.
    made.invertNormalMapY = true;
  }
  if (surface.occlusionTexture) {
    made.ambientTexture = texture(surface.occlusionTexture, described, scene);
    made.ambientTextureStrength = surface.occlusionStrength ?? 1;
    made.useAmbientInGrayScale = true;
  }
  if (surface.layers) addLayers(made, surface.layers, (slot) => (slot ? texture(slot, described, scene) : null));
  made.backFaceCulling = !surface.doubleSided;
  made.twoSidedLighting = !made.backFaceCulling;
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
  made.useRadianceOverAlpha = false;
  made.separateCullingPass = !made.backFaceCulling;
}
