// A job's texture slot as three.js's texture.

import * as THREE from "three";
import { decodeImage, levelsOf, textureOf } from "../../host/src/texture.mjs";

/** @import {Scene, Slot, Texture} from "../../host/src/job.mjs" */

/** @type {Record<string, THREE.Wrapping>} */
const WRAPS = { repeat: THREE.RepeatWrapping, clamp: THREE.ClampToEdgeWrapping, mirror: THREE.MirroredRepeatWrapping };

/**
 * By the filter within a level, and then the one between levels.
 * @type {Record<string, Record<string, THREE.MinificationTextureFilter>>}
 */
const MIN_FILTERS = {
  nearest: {
    none: THREE.NearestFilter,
    nearest: THREE.NearestMipmapNearestFilter,
    linear: THREE.NearestMipmapLinearFilter,
  },
  linear: {
    none: THREE.LinearFilter,
    nearest: THREE.LinearMipmapNearestFilter,
    linear: THREE.LinearMipmapLinearFilter,
  },
};

/**
 * Slots clone these, and so share their images.
 * @type {WeakMap<Texture, Promise<THREE.Texture>>}
 */
const originals = new WeakMap();

/**
 * @param {Slot | undefined} slot
 * @param {Scene} scene
 */
export async function texture(slot, scene) {
  if (!slot) return null;
  const described = textureOf(slot, scene);
  const original = originals.get(described) ?? unsampled(described);
  originals.set(described, original);

  const made = (await original).clone();
  const { filter, minFilter = filter, mipFilter = "none", anisotropy = 1 } = slot;
  made.colorSpace = slot.colorSpace === "srgb" ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  made.magFilter = filter === "nearest" ? THREE.NearestFilter : THREE.LinearFilter;
  made.minFilter = MIN_FILTERS[minFilter][mipFilter];
  made.anisotropy = anisotropy;
  if (mipFilter === "none") made.mipmaps = [];
  made.generateMipmaps = mipFilter !== "none" && !described.levels;
  made.channel = slot.uvSet;
  made.wrapS = WRAPS[slot.wrapU];
  made.wrapT = WRAPS[slot.wrapV];
  // three's own transform scales after it turns, and glTF's before.
  made.matrixAutoUpdate = false;
  made.matrix
    .identity()
    .premultiply(new THREE.Matrix3().makeScale(...slot.scale))
    .premultiply(new THREE.Matrix3().makeRotation(-THREE.MathUtils.degToRad(slot.rotationDeg)))
    .premultiply(new THREE.Matrix3().makeTranslation(...slot.offset))
    .premultiply(new THREE.Matrix3().makeScale(...slot.physicalUvScale));
  made.needsUpdate = true;
  return made;
}

/**
 * @param {Texture} described
 * @returns {Promise<THREE.Texture>}
 */
async function unsampled(described) {
  if (described.data) return Object.assign(new THREE.Texture(await decodeImage(described.data)), { flipY: false });

  const levels = levelsOf(described).map(({ codes, width, height }) => ({ data: codes, width, height }));
  const made = new THREE.DataTexture(levels[0].data, levels[0].width, levels[0].height);
  if (described.levels) made.mipmaps = levels;
  return made;
}
