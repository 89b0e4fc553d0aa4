// The types of the producer protocol. docs/producers.md and docs/cases.md give each field's meaning.

/**
 * @typedef {[number, number, number]} Triple
 * @typedef {[number, number]} Pair
 * @typedef {{name: string, colorSpace: string, uvSet: number, offset: Pair, rotationDeg: number, scale: Pair,
 *   physicalUvScale: Pair, filter: string, minFilter?: string, mipFilter?: string, anisotropy?: number, wrapU: string,
 *   wrapV: string}} Slot
 * @typedef {{name: string, rows?: string[], levels?: string[][], data?: string}} Texture
 * @typedef {{factor: number, texture?: Slot, color: Triple, colorTexture?: Slot}} Specular
 * @typedef {{factor: number, texture?: Slot, roughness: number, roughnessTexture?: Slot, normalTexture?: Slot,
 *   normalScale: number}} Clearcoat
 * @typedef {{color: Triple, colorTexture?: Slot, roughness: number, roughnessTexture?: Slot}} Sheen
 * @typedef {{strength: number, rotationDeg: number, texture?: Slot}} Anisotropy
 * @typedef {{factor: number, texture?: Slot, ior: number, thickness: Pair, thicknessTexture?: Slot}} Iridescence
 * @typedef {{ior?: number, specular?: Specular, clearcoat?: Clearcoat, sheen?: Sheen, anisotropy?: Anisotropy,
 *   iridescence?: Iridescence}} Layers
 * @typedef {{type: string, color: Triple, baseColor: Triple, metalness: number, roughness: number, texture?: Slot,
 *   metalnessRoughnessTexture?: Slot, alpha?: {mode: string, opacity: number, cutoff: number}, doubleSided?: boolean,
 *   emissive?: Triple, emissiveTexture?: Slot, normalTexture?: Slot, normalScale?: number, occlusionTexture?: Slot,
 *   occlusionStrength?: number, layers?: Layers}} Material
 * @typedef {{mapSize: number, reach: number, bias: number, normalBias: number, center: Triple, radius: number,
 *   cascades: number, near: number, far: number}} Shadow
 * @typedef {{type: string, color: Triple, intensity: number, position: Triple, direction: Triple, range: number | null,
 *   decay?: number, innerConeDeg: number, outerConeDeg: number, atmosphere?: object, shadow?: Shadow,
 *   groundColor: Triple, up: Triple, center: Triple, u: Triple, v: Triple}} Light
 * @typedef {{color?: Triple, harmonics?: Triple[], intensity: number, rotationDeg: number,
 *   background: boolean}} Environment
 * @typedef {{castShadow?: boolean, receiveShadow?: boolean, particles?: object}} SceneObject
 * @typedef {{type: string, position: Triple, target: Triple, up: Triple, fovYDeg: number, halfHeight: number,
 *   near: number, far: number, tonemap: string, exposure: number, antialias?: string, bloom?: object}} Camera
 * @typedef {{kind?: string, color: Triple, density: number, heightFalloff: number, maxOpacity: number, near: number,
 *   far: number}} Fog
 * @typedef {{width: number, height: number, background: [...Triple, number], camera: Camera,
 *   lights: Light[], fog: Fog | null, textures?: Texture[], skybox?: object, overlay?: object,
 *   objects: SceneObject[], environment?: Environment}} Scene
 * @typedef {{positions: Triple[], normals: Triple[], tangents?: number[][], indices: Triple[], uvs: Pair[][],
 *   tints: number[][]}} Triangles
 * @typedef {Triangles & {object: number, material: Material, local?: Triangles & {matrix: number[][]}}} Mesh
 * @typedef {{file: string, url: string, animations: number[], time: number, variant: number | null}} Gltf
 *   The browser host adds `url`, from which the page can fetch the file.
 * @typedef {{caseId: string, colorDomain: string, image: string, scene: Scene, meshes: Mesh[], gltf?: Gltf,
 *   drawFrom?: string, environmentMap?: string}} Task
 *   The browser host makes `environmentMap` an address from which the page can fetch the file.
 * @typedef {"f16" | "f32"} Format
 * @typedef {{format: Format | null, cases: Task[]}} Job
 */

/**
 * Tight RGBA rows: floats, the bits of half floats, or 8-bit codes.
 * @typedef {Float32Array | Uint16Array | Uint8Array} Pixels
 */

/**
 * Fields of producer.json.
 * @typedef {{name?: string, version?: string, backend?: string, adapter?: string, driver?: string, precision?: Format,
 *   subpixelBits?: number, subtexelBits?: number, source?: {revision: string, path: string, hash: string}}} Description
 */

/**
 * What a web engine's module exports. Its rows run from the top, unless it says `bottomUp`.
 * @typedef {object} EngineModule
 * @property {(task: Task, format: Format) => Pixels | Promise<Pixels>} draw
 * @property {boolean} [bottomUp]
 * @property {(task: Task) => string | undefined} [whyUnsupported]
 * @property {Description} [description]
 */

/**
 * A renderer, running. Its rows run from the top.
 * @typedef {object} Session
 * @property {Description} description
 * @property {(task: Task) => Promise<string | undefined>} whyUnsupported
 * @property {(task: Task, format: Format) => Promise<Pixels>} draw
 * @property {() => Promise<void>} close
 */

export {};
