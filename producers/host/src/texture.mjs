// Reads a job's textures, for any engine.

/** @import {Mesh, Pair, Scene, Slot} from "./job.mjs" */

/** @type {Pick<Slot, "scale" | "rotationDeg" | "offset" | "physicalUvScale">} */
const IDENTITY = { scale: [1, 1], rotationDeg: 0, offset: [0, 0], physicalUvScale: [1, 1] };

/**
 * The RGBA codes of a slot's texture, from the row where v is 0.
 * @param {Slot} slot
 * @param {Scene} scene
 */
export function texels({ name }, scene) {
  const rows = (scene.textures?.find((known) => known.name === name)?.rows ?? []).map((row) => row.trim().split(/\s+/));
  const digits = rows.flat().flatMap((texel) => texel.replace(/^#+/, "").padEnd(8, "f").match(/../g) ?? []);
  const codes = Uint8Array.from(digits, (byte) => Number.parseInt(byte, 16));
  return { codes, width: rows[0].length, height: rows.length };
}

/**
 * Whether `physicalUvScale` stretches the axes after they have turned, which glTF's transform cannot express.
 * @param {Slot} slot
 */
function isSheared({ rotationDeg, physicalUvScale: [u, v] }) {
  return u !== v && rotationDeg % 180 !== 0;
}

/**
 * The mesh, with no slot sheared. If one is, each slot gets a set of UVs of its own, with its transform applied.
 * @param {Mesh} mesh
 * @returns {Mesh}
 */
export function withoutShear(mesh) {
  const slots = [mesh.material.texture, mesh.material.metalnessRoughnessTexture];
  if (!slots.some((slot) => slot && isSheared(slot))) return mesh;

  const uvs = slots.map((slot) => (slot ? mesh.uvs[slot.uvSet].map((uv) => transformed(uv, slot)) : []));
  const [texture, metalnessRoughnessTexture] = slots.map((slot, uvSet) => slot && { ...slot, ...IDENTITY, uvSet });
  return { ...mesh, uvs, material: { ...mesh.material, texture, metalnessRoughnessTexture } };
}

/**
 * @param {Pair} uv
 * @param {Slot} slot
 * @returns {Pair}
 */
function transformed(uv, { scale, rotationDeg, offset, physicalUvScale }) {
  const angle = (rotationDeg * Math.PI) / 180;
  const [u, v] = [uv[0] * scale[0], uv[1] * scale[1]];
  return [
    (u * Math.cos(angle) + v * Math.sin(angle) + offset[0]) * physicalUvScale[0],
    (v * Math.cos(angle) - u * Math.sin(angle) + offset[1]) * physicalUvScale[1],
  ];
}

/**
 * A slot's whole transform as glTF's KHR_texture_transform. The slot must not be sheared.
 * @param {Slot} slot
 * @returns {{scale: Pair, rotationDeg: number, offset: Pair}}
 */
export function gltfTransform({ scale, rotationDeg, offset, physicalUvScale: [u, v] }) {
  return { scale: [scale[0] * u, scale[1] * v], rotationDeg, offset: [offset[0] * u, offset[1] * v] };
}
