// A task as Babylon's objects.

import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Color3, Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh as BabylonMesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { Scene } from "@babylonjs/core/scene.js";
import { withoutShear } from "../../host/src/texture.mjs";
import { addEnvironment } from "./environment.mjs";
import { addLight } from "./light.mjs";
import { material } from "./material.mjs";

/** @import {Engine} from "@babylonjs/core/Engines/engine.js" */
/** @import {Camera, Fog, Mesh, Task} from "../../host/src/job.mjs" */

const RADIANS_PER_DEGREE = Math.PI / 180;

/** @type {Record<string, number>} */
export const FOG_MODES = { linear: Scene.FOGMODE_LINEAR, exp: Scene.FOGMODE_EXP, exp2: Scene.FOGMODE_EXP2 };

/**
 * A scene with only its background, fog and environment.
 * @param {Task} task
 * @param {Engine} engine
 */
export function emptyScene(task, engine) {
  const described = task.scene;
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  scene.clearColor = new Color4(...described.background);
  if (described.fog) setFog(scene, described.fog);
  addEnvironment(scene, task);
  return scene;
}

/**
 * @param {Task} task
 * @param {Engine} engine
 */
export function build(task, engine) {
  const { scene: described, meshes } = task;
  const scene = emptyScene(task, engine);
  const casters = [];
  for (const [order, mesh] of meshes.map(withoutShear).entries()) {
    const drawn = addMesh(scene, mesh);
    drawn.material = material(mesh, described, scene);
    drawn.alphaIndex = order;
    const { castShadow = true, receiveShadow = true, particles } = described.objects[mesh.object];
    drawn.receiveShadows = receiveShadow;
    if (castShadow && !particles) casters.push(drawn);
  }
  for (const light of described.lights) addLight(scene, light, casters);
  return { scene, camera: addCamera(scene, described.camera, described.width / described.height) };
}

/**
 * @param {Scene} scene
 * @param {Fog} fog
 */
function setFog(scene, { kind = "", color, density, near, far }) {
  scene.fogMode = FOG_MODES[kind];
  // PBRMaterial decodes this colour.
  scene.fogColor = new Color3(...color).toGammaSpace();
  if (kind === "linear") {
    scene.fogStart = near;
    scene.fogEnd = far;
  } else {
    scene.fogDensity = density;
  }
}

/**
 * @param {Scene} scene
 * @param {Camera} described
 * @param {number} aspect
 */
function addCamera(scene, { type, position, target, up, fovYDeg, halfHeight, near, far }, aspect) {
  const camera = new TargetCamera("camera", new Vector3(...position), scene);
  // `setTarget` drops any roll, and nudges a camera that is level with its target in z.
  const view = Matrix.LookAtRH(camera.position, new Vector3(...target), new Vector3(...up));
  camera.rotationQuaternion = Quaternion.FromRotationMatrix(view.invert());
  camera.updateUpVectorFromRotation = true;
  camera.minZ = near;
  camera.maxZ = far;
  if (type === "perspective") {
    camera.fov = fovYDeg * RADIANS_PER_DEGREE;
  } else {
    camera.mode = TargetCamera.ORTHOGRAPHIC_CAMERA;
    camera.orthoLeft = -halfHeight * aspect;
    camera.orthoRight = halfHeight * aspect;
    camera.orthoBottom = -halfHeight;
    camera.orthoTop = halfHeight;
  }
  return camera;
}

/**
 * @param {Scene} scene
 * @param {Mesh} mesh
 */
function addMesh(scene, mesh) {
  const drawn = new BabylonMesh("mesh", scene);
  // A node has no shear.
  const local = mesh.local && !hasShear(mesh.local.matrix) ? mesh.local : undefined;
  if (local) {
    const matrix = Matrix.FromArray([...local.matrix.flat(), 0, 0, 0, 1]).transpose();
    matrix.decomposeToTransformNode(drawn);
  }

  const { positions, normals, tangents = [], indices, uvs, tints } = local ?? mesh;
  const data = new VertexData();
  data.positions = positions.flat();
  data.normals = normals.flat();
  data.indices = indices.flat();
  if (tangents.length > 0) data.tangents = tangents.flat();
  for (const [set, values] of uvs.entries()) {
    if (values.length > 0) data.set(values.flat(), set === 0 ? "uv" : `uv${set + 1}`);
  }
  if (tints.length > 0) data.colors = tints.flat();
  data.applyToMesh(drawn);
  drawn.hasVertexAlpha = tints.length > 0;
  return drawn;
}

/** @param {number[][]} rows */
function hasShear(rows) {
  const [x, y, z] = [0, 1, 2].map((column) => Vector3.FromArray(rows.map((row) => row[column])).normalize());
  return [x.dot(y), y.dot(z), z.dot(x)].some((cosine) => Math.abs(cosine) > 1e-7);
}
