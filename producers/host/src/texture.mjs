// Reads a job's textures, for any engine.

/** @import {Material, Mesh, Pair, Scene, Slot, Texture} from "./job.mjs" */

/** @type {Pick<Slot, "scale" | "rotationDeg" | "offset" | "physicalUvScale">} */
const IDENTITY = { scale: [1, 1], rotationDeg: 0, offset: [0, 0], physicalUvScale: [1, 1] };

const SLOT_NAMES = /** @type {const} */ ([
  "texture",
  "metalnessRoughnessTexture",
  "emissiveTexture",
  "normalTexture",
  "occlusionTexture",
]);

/**
 * The slots that a material and its layers fill.
 * @param {Material} material
 */
export function slotsOf(material) {
  const { specular, clearcoat, sheen, anisotropy, iridescence } = material.layers ?? {};
  return [
    ...SLOT_NAMES.map((name) => material[name]),
    ...[specular?.texture, specular?.colorTexture],
    ...[clearcoat?.texture, clearcoat?.roughnessTexture, clearcoat?.normalTexture],
    ...[sheen?.colorTexture, sheen?.roughnessTexture],
    anisotropy?.texture,
    ...[iridescence?.texture, iridescence?.thicknessTexture],
  ].filter((slot) => slot !== undefined);
}

/**
 * @param {Slot} slot
 * @param {Scene} scene
 */
export function textureOf({ name }, scene) {
  const found = scene.textures?.find((known) => known.name === name);
  if (!found) throw new Error(`The scene has no texture ${name}.`);
  return found;
}

/**
 * The RGBA codes of a slot's texture, from the row where v is 0. It must not be a file.
 * @param {Slot} slot
 * @param {Scene} scene
 */
export function texels(slot, scene) {
  return parseLevel(textureOf(slot, scene).rows ?? []);
}

/**
 * The same for level 0, and for each further level that is given.
 * @param {Texture} texture
 */
export function levelsOf({ rows = [], levels = [] }) {
  return [rows, ...levels].map(parseLevel);
}

/** @param {string[]} lines */
function parseLevel(lines) {
  const rows = lines.map((row) => row.trim().split(/\s+/));
  const digits = rows.flat().flatMap((texel) => texel.replace(/^#+/, "").padEnd(8, "f").match(/../g) ?? []);
  const codes = Uint8Array.from(digits, (byte) => Number.parseInt(byte, 16));
  return { codes, width: rows[0].length, height: rows.length };
}

/**
 * The bytes of a texture's PNG, JPEG or WebP file.
 * @param {string} data
 */
export function fileBytes(data) {
  return Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
}

/**
 * Decodes that file to its stored codes. Only a browser can.
 * @param {string} data
 */
export function decodeImage(data) {
  return createImageBitmap(new Blob([fileBytes(data)]), { colorSpaceConversion: "none", premultiplyAlpha: "none" });
}

/**
 * Whether `physicalUvScale` stretches the axes after they have turned, which glTF's transform cannot express.
 * @param {Slot} slot
 */
export function isSheared({ rotationDeg, physicalUvScale: [u, v] }) {
  return u !== v && rotationDeg % 180 !== 0;
}

/**
 * The mesh, with no slot sheared. If one is, each slot gets a set of UVs of its own, with its transform applied.
 * The slots of layers are left as they are.
 * @param {Mesh} mesh
 * @returns {Mesh}
 */
export function withoutShear(mesh) {
  if (!slotsOf(mesh.material).some(isSheared)) return mesh;

  const material = { ...mesh.material };
  /** @type {Pair[][]} */
  const uvs = SLOT_NAMES.map(() => []);
  for (const [uvSet, name] of SLOT_NAMES.entries()) {
    const slot = material[name];
    if (!slot) continue;
    uvs[uvSet] = mesh.uvs[slot.uvSet].map((uv) => transformed(uv, slot));
    material[name] = { ...slot, ...IDENTITY, uvSet };
  }
  return { ...mesh, uvs, material, local: undefined };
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
