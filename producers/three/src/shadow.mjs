// A declared shadow map as three.js's, with its default filter.

import * as THREE from "three";

/** @import {Shadow} from "../../host/src/job.mjs" */

/** Each of the filter's five taps is bilinear, and so reads this many texels further. */
export const LEAST_REACH = Math.SQRT2;

/**
 * A sun has one map, whatever cascades are allowed.
 * @param {THREE.DirectionalLight | THREE.SpotLight | THREE.PointLight} light
 * @param {Shadow} declared
 */
export function addShadow(light, { mapSize, reach, bias, normalBias, radius, near, far }) {
  const { shadow } = light;
  light.castShadow = true;
  shadow.mapSize.set(mapSize, mapSize);
  shadow.radius = Math.min(shadow.radius, reach - LEAST_REACH);
  shadow.normalBias = normalBias;
  if (light instanceof THREE.DirectionalLight) {
    Object.assign(shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius });
    Object.assign(shadow.camera, { near: 0, far: 2 * radius });
    shadow.bias = -bias / (2 * radius);
  } else {
    // three ends the map at the light's range, if it has one.
    const end = light.distance || far;
    Object.assign(shadow.camera, { near, far: end });
    // The bias is in window depth, which is most metres in the map's far corner.
    const leastCosine = light instanceof THREE.SpotLight ? Math.cos(light.angle) : 1 / Math.sqrt(3);
    shadow.bias = (-bias * leastCosine * near) / (end * (end - near));
  }
  shadow.camera.updateProjectionMatrix();
}
