// A job's light as Babylon's.

import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { PointLight } from "@babylonjs/core/Lights/pointLight.js";
import { SpotLight } from "@babylonjs/core/Lights/spotLight.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { shadowGenerator } from "./shadow.mjs";

/** @import {Mesh} from "@babylonjs/core/Meshes/mesh.js" */
/** @import {Scene} from "@babylonjs/core/scene.js" */
/** @import {Light} from "../../host/src/job.mjs" */

const RADIANS_PER_DEGREE = Math.PI / 180;

/**
 * Ambient and hemispheric light are reflected with no 1/π, so they are given with it.
 * @param {Scene} scene
 * @param {Light} described
 * @param {Mesh[]} casters
 */
export function addLight(scene, described, casters) {
  const { type, intensity, range, shadow } = described;
  const color = new Color3(...described.color);
  if (type === "ambient") {
    scene.ambientColor.addInPlace(color.scale(intensity / Math.PI));
    return;
  }
  if (type === "hemisphere") {
    const sky = new HemisphericLight("hemisphere", new Vector3(...described.up).normalize(), scene);
    sky.diffuse = color;
    sky.groundColor = new Color3(...described.groundColor);
    sky.specular = Color3.Black();
    sky.intensity = intensity / Math.PI;
    return;
  }
  const light = punctual(scene, described);
  light.diffuse = color;
  light.specular = color;
  light.intensity = intensity;
  light.falloffType = PointLight.FALLOFF_GLTF;
  if (range) light.range = range;
  if (shadow) {
    const generator = shadowGenerator(light, shadow);
    for (const caster of casters) generator.addShadowCaster(caster);
  }
}

/**
 * @param {Scene} scene
 * @param {Light} described
 */
function punctual(scene, { type, position, direction, innerConeDeg, outerConeDeg }) {
  if (type === "point") return new PointLight("point", new Vector3(...position), scene);
  const aim = new Vector3(...direction).normalize();
  if (type === "directional") return new DirectionalLight("directional", aim, scene);

  // Babylon's angles span the whole cone. glTF's falloff has no use for the exponent.
  const spot = new SpotLight("spot", new Vector3(...position), aim, 2 * outerConeDeg * RADIANS_PER_DEGREE, 1, scene);
  spot.innerAngle = 2 * innerConeDeg * RADIANS_PER_DEGREE;
  return spot;
}
