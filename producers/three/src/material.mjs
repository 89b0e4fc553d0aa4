// A job's material as three.js's.

import * as THREE from "three";
import { texels } from "../../host/src/texture.mjs";

/** @import {Mesh, Scene, Slot} from "../../host/src/job.mjs" */

/** @type {Record<string, THREE.Wrapping>} */
const WRAPS = { repeat: THREE.RepeatWrapping, clamp: THREE.ClampToEdgeWrapping, mirror: THREE.MirroredRepeatWrapping };

/**
 * @param {Slot} slot
 * @param {Scene} scene
 */
function texture(slot, scene) {
  const { colorSpace, uvSet, offset, rotationDeg, scale, physicalUvScale, filter, wrapU, wrapV } = slot;
  const { codes, width, height } = texels(slot, scene);
  const image = new THREE.DataTexture(codes, width, height);
  image.colorSpace = colorSpace === "srgb" ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  image.magFilter = image.minFilter = filter === "nearest" ? THREE.NearestFilter : THREE.LinearFilter;
  [image.channel, image.wrapS, image.wrapT] = [uvSet, WRAPS[wrapU], WRAPS[wrapV]];
  // three's own transform scales after it turns, and glTF's before.
  image.matrixAutoUpdate = false;
  image.matrix
    .identity()
    .premultiply(new THREE.Matrix3().makeScale(...scale))
    .premultiply(new THREE.Matrix3().makeRotation(-THREE.MathUtils.degToRad(rotationDeg)))
    .premultiply(new THREE.Matrix3().makeTranslation(...offset))
    .premultiply(new THREE.Matrix3().makeScale(...physicalUvScale));
  image.needsUpdate = true;
  return image;
}

/**
 * @param {Mesh} mesh
 * @param {Scene} scene
 */
export function material({ material: described, tints }, scene) {
  const { type, color, baseColor, metalness, roughness, alpha } = described;
  const [map, finish] = [described.texture, described.metalnessRoughnessTexture].map((slot) =>
    slot ? texture(slot, scene) : null,
  );
  const shared = {
    color: new THREE.Color(...(baseColor ?? color)),
    map,
    opacity: alpha?.opacity ?? 1,
    vertexColors: tints.length > 0,
  };
  const made =
    type === "standard"
      ? new THREE.MeshStandardMaterial({ ...shared, metalness, roughness, metalnessMap: finish, roughnessMap: finish })
      : new (type === "lambert" ? THREE.MeshLambertMaterial : THREE.MeshBasicMaterial)(shared);
  if (alpha?.mode === "mask") made.alphaTest = alpha.cutoff;
  if (alpha?.mode === "blend" || alpha?.mode === "additive")
    Object.assign(made, { transparent: true, depthWrite: false });
  if (alpha?.mode === "additive") {
    // three's AdditiveBlending also adds to the target's alpha.
    const colorFactors = { blending: THREE.CustomBlending, blendSrc: THREE.SrcAlphaFactor, blendDst: THREE.OneFactor };
    Object.assign(made, colorFactors, { blendSrcAlpha: THREE.ZeroFactor, blendDstAlpha: THREE.OneFactor });
  }
  made.addEventListener("dispose", () => {
    map?.dispose();
    finish?.dispose();
  });
  return made;
}

/** @param {THREE.Material} made */
export function isAdditive(made) {
  return made.blending === THREE.CustomBlending;
}
