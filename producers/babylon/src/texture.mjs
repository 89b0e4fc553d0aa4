// A job's texture slot as Babylon's texture.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { fileBytes, gltfTransform, texels, textureOf } from "../../host/src/texture.mjs";

/** @import {Scene as BabylonScene} from "@babylonjs/core/scene.js" */
/** @import {Scene, Slot} from "../../host/src/job.mjs" */
/** @typedef {{hasMipmaps: boolean, samplingMode: number, useSRGBBuffer: boolean}} Storage */

/** @type {Record<string, number>} */
const WRAPS = {
  repeat: Constants.TEXTURE_WRAP_ADDRESSMODE,
  clamp: Constants.TEXTURE_CLAMP_ADDRESSMODE,
  mirror: Constants.TEXTURE_MIRROR_ADDRESSMODE,
};

/**
 * @param {Slot} slot
 * @param {Scene} described
 * @param {BabylonScene} scene
 */
export function texture(slot, described, scene) {
  const { filter, minFilter = filter, mipFilter = "none" } = slot;
  const hasMipmaps = mipFilter !== "none";
  const mode = `TEXTURE_${filter}_${minFilter}${hasMipmaps ? `_MIP${mipFilter}` : ""}`.toUpperCase();
  // An sRGB buffer, as the glTF loader uses, is decoded before it is filtered.
  const storage = { hasMipmaps, samplingMode: Reflect.get(Constants, mode), useSRGBBuffer: slot.colorSpace === "srgb" };
  const { data } = textureOf(slot, described);
  const made = data ? fromFile(data, storage, scene) : fromTexels(texels(slot, described), storage, scene);
  made.gammaSpace = storage.useSRGBBuffer;
  made.anisotropicFilteringLevel = slot.anisotropy ?? 1;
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

/**
 * @param {string} data
 * @param {Storage} storage
 * @param {BabylonScene} scene
 */
function fromFile(data, { hasMipmaps, ...options }, scene) {
  // Babylon keeps textures by their address, so each needs its own.
  const address = `data:texture-${scene.getUniqueId()}`;
  return new Texture(address, scene, { ...options, buffer: fileBytes(data), noMipmap: !hasMipmaps, invertY: false });
}

/**
 * @param {ReturnType<typeof texels>} level
 * @param {Storage} storage
 * @param {BabylonScene} scene
 */
function fromTexels({ codes, width, height }, { hasMipmaps, samplingMode, useSRGBBuffer }, scene) {
  const [isFlipped, type, flags] = [false, Constants.TEXTURETYPE_UNSIGNED_BYTE, 0];
  const settings = /** @type {const} */ ([hasMipmaps, isFlipped, samplingMode, type, flags, useSRGBBuffer]);
  return RawTexture.CreateRGBATexture(codes, width, height, scene, ...settings);
}
