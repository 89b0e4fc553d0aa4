// A job's material as three.js's.

import * as THREE from "three";
import { addLayers } from "./layers.mjs";
import { texture } from "./texture.mjs";

/** @import {Mesh, Scene} from "../../host/src/job.mjs" */

/** The name of a physical material that is drawn for a Lambert one. */
export const LAMBERT_STAND_IN = "lambert";

/**
 * @param {Mesh} mesh
 * @param {Scene} scene
 */
export async function material(mesh, scene) {
  const { type, color, baseColor, alpha, doubleSided, texture: slot } = mesh.material;
  const shared = {
    color: new THREE.Color(...(baseColor ?? color)),
    map: await texture(slot, scene),
    opacity: alpha?.opacity ?? 1,
    vertexColors: mesh.tints.length > 0,
    side: doubleSided ? THREE.DoubleSide : THREE.FrontSide,
  };
  const made =
    type === "standard"
      ? await standard({ ...shared, ...(await standardInputs(mesh, scene)) }, mesh, scene)
      : type === "lambert"
        ? lambert(shared, scene)
        : new THREE.MeshBasicMaterial(shared);
  if (alpha?.mode === "mask") made.alphaTest = alpha.cutoff;
  if (alpha?.mode === "blend" || alpha?.mode === "additive")
    Object.assign(made, { transparent: true, depthWrite: false });
  if (alpha?.mode === "additive") {
    // three's AdditiveBlending also adds to the target's alpha.
    const colorFactors = { blending: THREE.CustomBlending, blendSrc: THREE.SrcAlphaFactor, blendDst: THREE.OneFactor };
    Object.assign(made, colorFactors, { blendSrcAlpha: THREE.ZeroFactor, blendDstAlpha: THREE.OneFactor });
  }
  return made;
}

/**
 * @param {THREE.MeshStandardMaterialParameters} inputs
 * @param {Mesh} mesh
 * @param {Scene} scene
 */
async function standard(inputs, mesh, scene) {
  if (!mesh.material.layers) return new THREE.MeshStandardMaterial(inputs);
  const made = new THREE.MeshPhysicalMaterial(inputs);
  await addLayers(made, mesh, scene);
  return made;
}

/**
 * MeshLambertMaterial takes no light from a rectangle, nor on WebGPU from the scene's environment.
 * @param {THREE.MeshLambertMaterialParameters & THREE.MeshPhysicalMaterialParameters} inputs
 * @param {Scene} scene
 */
function lambert(inputs, { environment, lights }) {
  return environment || lights.some(({ type }) => type === "rect")
    ? new THREE.MeshPhysicalMaterial({ ...inputs, specularIntensity: 0, name: LAMBERT_STAND_IN })
    : new THREE.MeshLambertMaterial(inputs);
}

/**
 * @param {Mesh} mesh
 * @param {Scene} scene
 * @returns {Promise<THREE.MeshStandardMaterialParameters>}
 */
async function standardInputs({ material: described, tangents }, scene) {
  const { metalness, roughness, emissive = [0, 0, 0], normalScale = 1, occlusionStrength = 1 } = described;
  const finish = await texture(described.metalnessRoughnessTexture, scene);
  return {
    metalness,
    roughness,
    metalnessMap: finish,
    roughnessMap: finish,
    emissive: new THREE.Color(...emissive),
    emissiveMap: await texture(described.emissiveTexture, scene),
    normalMap: await texture(described.normalTexture, scene),
    // The frame that three derives has green where v rises. GLTFLoader negates it too.
    normalScale: new THREE.Vector2(normalScale, tangents ? normalScale : -normalScale),
    aoMap: await texture(described.occlusionTexture, scene),
    aoMapIntensity: occlusionStrength,
  };
}

/** @param {THREE.Material} made */
export function isAdditive(made) {
  return made.blending === THREE.CustomBlending;
}
