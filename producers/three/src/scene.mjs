// A task as three.js objects. Both renderers draw what this builds.

import * as THREE from "three";
import { firstLack } from "../../host/src/support.mjs";
import { addEnvironment } from "./environment.mjs";
import { light } from "./light.mjs";
import { material } from "./material.mjs";
import { LEAST_REACH } from "./shadow.mjs";

/** @import {Camera, Fog, Format, Mesh, Scene, Task, Triangles} from "../../host/src/job.mjs" */

/** @type {Record<string, THREE.ToneMapping>} */
const TONE_CURVES = {
  none: THREE.NoToneMapping,
  linear: THREE.LinearToneMapping,
  reinhard: THREE.ReinhardToneMapping,
  cineon: THREE.CineonToneMapping,
  "aces-filmic": THREE.ACESFilmicToneMapping,
  "aces-hill": THREE.ACESFilmicToneMapping,
  agx: THREE.AgXToneMapping,
  neutral: THREE.NeutralToneMapping,
};

/** three's ACES curve is Hill's, on its input divided by this. */
const ACES_DIVISOR = 0.6;

/** Node.js has no decoder of images. */
const IS_IN_BROWSER = "createImageBitmap" in globalThis;

/** Older releases filter shadows and environments, and weigh layers, in other ways. */
const IS_RECENT = Number.parseInt(THREE.REVISION, 10) >= 184;

const ABILITIES = {
  engine: `three.js r${THREE.REVISION}`,
  materials: ["unlit", "lambert", "standard"],
  fogKinds: ["height", "smoothstep", "exp2"],
  // Older releases lack some.
  toneCurves: Object.keys(TONE_CURVES).filter((name) => TONE_CURVES[name] !== undefined),
  colorDomains: ["linearHdr", "linearLdr", "displayEncoded"],
  decay: true,
  loader: IS_IN_BROWSER,
  surfaces: [
    ...["mipmaps", "given-mipmaps", "anisotropic-filtering", "normal-maps", "emission", "double-sided"],
    ...(IS_IN_BROWSER ? ["image-files"] : []),
  ],
  lighting: IS_RECENT ? ["shadows", "ambient-light", "environment", "area-lights"] : [],
  layers: IS_RECENT ? ["ior", "specular", "clearcoat", "sheen", "anisotropy", "iridescence"] : [],
};

/**
 * What three.js lacks to draw a task, if anything.
 * @param {Task} task
 * @returns {string | undefined}
 */
export function whyUnsupported(task) {
  const { colorDomain, scene } = task;
  if (colorDomain !== "linearHdr" && scene.background[3] !== 1) {
    return "three.js premultiplies a translucent background ahead of its output pass";
  }
  if (scene.lights.some(({ shadow }) => shadow && shadow.reach < LEAST_REACH)) {
    return "three.js's shadow filter reaches at least √2 texels";
  }
  return firstLack(task, ABILITIES);
}

/**
 * The settings that both renderers name alike.
 * @param {Task} task
 */
export function outputSettings({ colorDomain, scene, drawFrom }) {
  return {
    toneMapping: colorDomain === "linearHdr" ? THREE.NoToneMapping : TONE_CURVES[scene.camera.tonemap],
    toneMappingExposure: scene.camera.exposure * (scene.camera.tonemap === "aces-hill" ? ACES_DIVISOR : 1),
    outputColorSpace: colorDomain === "displayEncoded" ? THREE.SRGBColorSpace : THREE.LinearSRGBColorSpace,
    // A job's meshes are in order already.
    sortObjects: drawFrom === "gltf",
  };
}

/** @param {Format} format */
export function textureType(format) {
  return format === "f16" ? THREE.HalfFloatType : THREE.FloatType;
}

/** @param {Task} task */
export async function build(task) {
  const { scene: described, meshes } = task;
  const drawn = await Promise.all(meshes.map((mesh) => placed(mesh, described)));
  const objects = [...drawn, ...described.lights.flatMap(light)];
  return stage(objects, camera(described.camera, described.width / described.height), task);
}

/**
 * Puts objects before the scene's background, and in its fog and its environment.
 * @param {THREE.Object3D[]} objects
 * @param {THREE.Camera} camera
 * @param {Task} task
 */
export async function stage(objects, camera, task) {
  const described = task.scene;
  const scene = new THREE.Scene();
  scene.fog = stockFog(described.fog);
  for (const object of objects) scene.add(object);
  await addEnvironment(scene, task);

  /** @type {THREE.Mesh[]} */
  const meshes = [];
  scene.traverse((object) => object instanceof THREE.Mesh && meshes.push(object));
  const materials = meshes.flatMap((mesh) => mesh.material);
  const [red, green, blue, alpha] = described.background;
  return {
    scene,
    camera,
    clear: /** @type {const} */ ([new THREE.Color(red, green, blue), alpha]),
    materials,
    dispose() {
      const textures = materials.flatMap(Object.values).filter((value) => value instanceof THREE.Texture);
      for (const resource of [...meshes.map((mesh) => mesh.geometry), ...materials, ...textures]) resource.dispose();
      for (const object of objects) if (object instanceof THREE.Light) object.dispose();
      scene.environment?.dispose();
    },
  };
}

/** @param {Fog | null} fog */
function stockFog(fog) {
  if (fog?.kind === "smoothstep") return new THREE.Fog(new THREE.Color(...fog.color), fog.near, fog.far);
  if (fog?.kind === "exp2") return new THREE.FogExp2(new THREE.Color(...fog.color), fog.density);
  return null;
}

/**
 * @param {Camera} described
 * @param {number} aspect
 */
function camera({ type, position, target, up, fovYDeg, halfHeight, near, far }, aspect) {
  const camera =
    type === "perspective"
      ? new THREE.PerspectiveCamera(fovYDeg, aspect, near, far)
      : new THREE.OrthographicCamera(-halfHeight * aspect, halfHeight * aspect, halfHeight, -halfHeight, near, far);
  camera.position.set(...position);
  camera.up.set(...up).normalize();
  camera.lookAt(...target);
  camera.updateMatrixWorld();
  return camera;
}

/**
 * @param {Mesh} mesh
 * @param {Scene} scene
 */
async function placed(mesh, scene) {
  const made = new THREE.Mesh(geometry(mesh.local ?? mesh), await material(mesh, scene));
  const { castShadow = true, receiveShadow = true, particles } = scene.objects[mesh.object];
  made.castShadow = castShadow && !particles;
  made.receiveShadow = receiveShadow;
  if (mesh.local) {
    made.matrixAutoUpdate = false;
    made.matrix.fromArray([...mesh.local.matrix.flat(), 0, 0, 0, 1]).transpose();
  }
  return made;
}

/** @param {Triangles} triangles */
function geometry({ positions, normals, tangents = [], indices, uvs, tints }) {
  const made = new THREE.BufferGeometry();
  for (const [name, values] of Object.entries({ uv: uvs[0], uv1: uvs[1], color: tints, tangent: tangents })) {
    if (values.length > 0) made.setAttribute(name, new THREE.Float32BufferAttribute(values.flat(), values[0].length));
  }
  return made
    .setAttribute("position", new THREE.Float32BufferAttribute(positions.flat(), 3))
    .setAttribute("normal", new THREE.Float32BufferAttribute(normals.flat(), 3))
    .setIndex(new THREE.Uint32BufferAttribute(indices.flat(), 1));
}
