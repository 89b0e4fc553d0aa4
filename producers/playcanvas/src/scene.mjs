// A task as PlayCanvas's entities.

import * as pc from "playcanvas";
import { withoutShear } from "../../host/src/texture.mjs";
import { encoded, material } from "./material.mjs";

/** @import {Camera, Fog, Light, Mesh, Scene, Task, Triple} from "../../host/src/job.mjs" */

/** @type {Record<string, string>} */
export const FOG_TYPES = { linear: pc.FOG_LINEAR, exp: pc.FOG_EXP, exp2: pc.FOG_EXP2 };

/** The inverse-square falloff is this over d² + 1. */
const FALLOFF_GAIN = 16;

/** Every point and spot light has a range. At this one, in metres, the window is 1 in f32 for the first 10 km. */
const ENDLESS_RANGE = 1e6;

/**
 * @param {Task} task
 * @param {pc.Application} app
 */
export function build(task, app) {
  const { scene } = task;
  const meshes = task.meshes.map(withoutShear);
  const root = new pc.Entity();
  app.root.addChild(root);
  app.scene.ambientLight = new pc.Color(0, 0, 0);
  setFog(app.scene.fog, scene.fog);
  for (const light of scene.lights) addLight(root, light);

  const surfaces = meshes.map((mesh) => material(mesh, scene, app.graphicsDevice));
  const meshInstances = meshes.map((mesh, drawOrder) => {
    const instance = new pc.MeshInstance(geometry(mesh, app.graphicsDevice), surfaces[drawOrder].made);
    return Object.assign(instance, { drawOrder });
  });
  root.addComponent("render", { meshInstances, castShadows: false });
  const layer = /** @type {pc.Layer} */ (app.scene.layers.getLayerById(pc.LAYERID_WORLD));
  layer.opaqueSortMode = pc.SORTMODE_MANUAL;
  layer.transparentSortMode = pc.SORTMODE_MANUAL;

  return {
    camera: addCamera(root, scene.camera, scene.background),
    dispose() {
      root.destroy();
      for (const surface of surfaces) surface.dispose();
    },
  };
}

/**
 * @param {pc.FogParams} params
 * @param {Fog | null} fog
 */
function setFog(params, fog) {
  params.type = FOG_TYPES[fog?.kind ?? ""] ?? pc.FOG_NONE;
  if (!fog) return;
  params.color = encoded(fog.color);
  if (fog.kind === "linear") {
    params.start = fog.near;
    params.end = fog.far;
  } else {
    params.density = fog.density;
  }
}

/**
 * @param {pc.Entity} root
 * @param {Camera} described
 * @param {Scene["background"]} background
 */
function addCamera(root, { type, position, target, up, fovYDeg, halfHeight, near, far }, background) {
  const entity = new pc.Entity();
  root.addChild(entity);
  entity.setPosition(...position);
  entity.lookAt(new pc.Vec3(...target), new pc.Vec3(...up));
  const lens =
    type === "perspective" ? { fov: fovYDeg } : { projection: pc.PROJECTION_ORTHOGRAPHIC, orthoHeight: halfHeight };
  // Unlike other colours, this one is written as it is.
  const clearColor = new pc.Color(...background);
  return /** @type {pc.CameraComponent} */ (
    entity.addComponent("camera", { ...lens, nearClip: near, farClip: far, clearColor })
  );
}

/**
 * @param {Mesh} mesh
 * @param {pc.GraphicsDevice} device
 */
function geometry({ positions, normals, indices, uvs, tints }, device) {
  const made = new pc.Mesh(device);
  made.setPositions(positions.flat());
  made.setNormals(normals.flat());
  made.setIndices(indices.flat());
  for (const [set, values] of uvs.entries()) {
    if (values.length > 0) made.setUvs(set, values.flat());
  }
  if (tints.length > 0) made.setColors(tints.flat(), 4);
  made.update();
  return made;
}

/**
 * @param {pc.Entity} root
 * @param {Light} described
 */
function addLight(root, { type, color, intensity, position, direction, range, innerConeDeg, outerConeDeg }) {
  const entity = new pc.Entity();
  root.addChild(entity);
  if (type !== "directional") entity.setPosition(...position);
  if (type !== "point") entity.setRotation(shiningAlong(direction));

  // PlayCanvas's Lambert lobe has no 1/π.
  const gain = intensity / Math.PI / (type === "directional" ? 1 : FALLOFF_GAIN);
  entity.addComponent("light", {
    type: type === "point" ? "omni" : type,
    color: encoded(color),
    // An intensity below 1 is taken as encoded, by a power of 2.2.
    intensity: gain < 1 ? gain ** (1 / 2.2) : gain,
    falloffMode: pc.LIGHTFALLOFF_INVERSESQUARED,
    range: range ?? ENDLESS_RANGE,
    ...(type === "spot" ? { innerConeAngle: innerConeDeg, outerConeAngle: outerConeDeg } : {}),
  });
}

/**
 * A light shines down its own y axis.
 * @param {Triple} direction
 */
function shiningAlong(direction) {
  const aim = new pc.Vec3(...direction).normalize();
  const axis = new pc.Vec3().cross(pc.Vec3.DOWN, aim);
  const degrees = Math.atan2(axis.length(), -aim.y) * pc.math.RAD_TO_DEG;
  return new pc.Quat().setFromAxisAngle(axis.length() > 0 ? axis.normalize() : pc.Vec3.RIGHT, degrees);
}
