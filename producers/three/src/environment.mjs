// A job's environment as three.js's, which prefilters it.

import * as THREE from "three";
import { readEnvironmentMap } from "../../host/src/environment.mjs";

/** @import {Task} from "../../host/src/job.mjs" */

/**
 * @param {THREE.Scene} scene
 * @param {Task} task
 */
export async function addEnvironment(scene, { scene: { environment }, environmentMap }) {
  if (!environment || !environmentMap) return;
  const { intensity, rotationDeg, background } = environment;
  const { width, height, texels } = await readEnvironmentMap(environmentMap);
  const map = new THREE.DataTexture(texels, width, height, THREE.RGBAFormat, THREE.FloatType);
  map.mapping = THREE.EquirectangularReflectionMapping;
  // As HDRLoader sets them.
  map.flipY = true;
  map.minFilter = THREE.LinearFilter;
  map.magFilter = THREE.LinearFilter;
  map.colorSpace = THREE.LinearSRGBColorSpace;
  map.needsUpdate = true;

  scene.environment = map;
  scene.environmentIntensity = intensity;
  scene.environmentRotation.y = THREE.MathUtils.degToRad(rotationDeg);
  if (background) {
    scene.background = map;
    scene.backgroundIntensity = intensity;
    scene.backgroundRotation.copy(scene.environmentRotation);
  }
}
