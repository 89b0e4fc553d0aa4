// A declared shadow map as Babylon's ShadowGenerator.

import "@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { SpotLight } from "@babylonjs/core/Lights/spotLight.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";

/** @import {ShadowLight} from "@babylonjs/core/Lights/shadowLight.js" */
/** @import {Shadow} from "../../host/src/job.mjs" */

/** Of the 3×3 bilinear filter, which reads 4×4 texels. */
export const LEAST_REACH = 2 * Math.SQRT2;

/**
 * A sun has one map, whatever cascades are allowed.
 * @param {ShadowLight} light
 * @param {Shadow} declared
 */
export function shadowGenerator(light, { mapSize, bias, center, radius, near, far }) {
  // A cube's depths are otherwise half floats.
  const useFloat32 = true;
  const generator = new ShadowGenerator(mapSize, light, useFloat32);
  // A cube has no such filter.
  generator.usePercentageCloserFiltering = !light.needCube();
  generator.filteringQuality = ShadowGenerator.QUALITY_MEDIUM;
  // Its normal bias moves the caster, which a lamp magnifies past any bound. Backs need none.
  drawBacks(generator, light.getEngine());
  if (light instanceof DirectionalLight) {
    light.position = new Vector3(...center).subtract(light.direction.scale(radius));
    light.shadowFrustumSize = 2 * radius;
    light.shadowMinZ = 0;
    light.shadowMaxZ = 2 * radius;
    generator.bias = bias / radius;
    return generator;
  }
  light.shadowMinZ = near;
  light.shadowMaxZ = far;
  if (light instanceof SpotLight) {
    // The bias is in clip depth, which is most metres at the cone's far rim.
    generator.bias = (2 * bias * Math.cos(light.angle / 2) * near) / (far * (far - near));
  } else {
    // A cube holds distances over this sum.
    generator.bias = bias / (near + far);
  }
  return generator;
}

/**
 * `forceBackFacesOnly` draws the fronts in a right-handed scene.
 * @param {ShadowGenerator} generator
 * @param {import("@babylonjs/core/Engines/abstractEngine.js").AbstractEngine} engine
 */
function drawBacks(generator, engine) {
  const map = generator.getShadowMap();
  map?.onBeforeBindObservable.add(() => Object.assign(engine, { cullBackFaces: false }));
  map?.onAfterUnbindObservable.add(() => Object.assign(engine, { cullBackFaces: null }));
}
