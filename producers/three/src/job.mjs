// The files of the producer protocol.

/**
 * @typedef {[number, number, number]} Triple
 * @typedef {[number, number]} Pair
 * @typedef {{name: string, colorSpace: string, uvSet: number, offset: Pair, rotationDeg: number, scale: Pair,
 *   physicalUvScale: Pair, filter: string, wrapU: string, wrapV: string}} Slot
 * @typedef {{type: string, color: Triple, baseColor: Triple, metalness: number, roughness: number, texture?: Slot,
 *   metalnessRoughnessTexture?: Slot, alpha?: {mode: string, opacity: number, cutoff: number}}} Material
 * @typedef {{type: string, color: Triple, intensity: number, position: Triple, direction: Triple, range: number | null,
 *   innerConeDeg: number, outerConeDeg: number, atmosphere?: object}} Light
 * @typedef {{type: string, position: Triple, target: Triple, up: Triple, fovYDeg: number, halfHeight: number,
 *   near: number, far: number, tonemap: string, exposure: number}} Camera
 * @typedef {{color: Triple, density: number, heightFalloff: number, maxOpacity: number}} Fog
 * @typedef {{width: number, height: number, background: [...Triple, number], camera: Camera,
 *   lights: Light[], fog: Fog | null, textures?: {name: string, rows: string[]}[], skybox?: object, overlay?: object}} Scene
 * @typedef {{material: Material, positions: Triple[], normals: Triple[], indices: Triple[], uvs: Pair[][],
 *   tints: number[][]}} Mesh
 * @typedef {{caseId: string, colorDomain: string, image: string, scene: Scene, meshes: Mesh[]}} Task
 * @typedef {"f16" | "f32"} Format
 * @typedef {{format: Format | null, cases: Task[]}} Job
 */

/**
 * One of three's renderers, running. `draw` gives tight RGBA rows, top first, in the format's own bytes.
 * @typedef {{backend: string, adapter: string, driver: string, revision: string,
 *   draw(task: Task, format: Format): Promise<Uint8Array>, close(): Promise<void>}} Session
 */

/**
 * A NumPy file, which needs no more than a header.
 * @param {Uint8Array} pixels
 * @param {Scene} scene
 * @param {Format} format
 * @returns {Buffer}
 */
export function npy(pixels, { width, height }, format) {
  const type = format === "f16" ? "<f2" : "<f4";
  const header = `${`{'descr': '${type}', 'fortran_order': False, 'shape': (${height}, ${width}, 4)}`.padEnd(117)}\n`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1"),
    pixels,
  ]);
}
