// A job's light as three.js's.

import * as THREE from "three";
import { addShadow } from "./shadow.mjs";

/** @import {Light} from "../../host/src/job.mjs" */

/**
 * The light, and any object that it aims at.
 * @param {Light} described
 * @returns {THREE.Object3D[]}
 */
export function light(described) {
  const { type, color, intensity } = described;
  if (type === "ambient") return [new THREE.AmbientLight(new THREE.Color(...color), intensity)];
  if (type === "hemisphere") return [hemisphere(described)];
  if (type === "rect") return [rectangle(described)];

  const made = punctual(described);
  if (described.shadow) addShadow(made, described.shadow);
  if (made instanceof THREE.PointLight) return [made];
  // WebGPURenderer subtracts the two positions in f32, which a near target would turn.
  made.target.position
    .set(...described.direction)
    .setLength(1 + 16 * made.position.length())
    .add(made.position);
  return [made, made.target];
}

/** @param {Light} described */
function punctual(described) {
  const { type, color, intensity, position, direction, range, decay = 2, shadow } = described;
  const tint = new THREE.Color(...color);
  if (type === "directional") {
    const sun = new THREE.DirectionalLight(tint, intensity);
    sun.position.set(0, 0, 0);
    // Its shadow camera looks from here.
    if (shadow)
      sun.position
        .set(...direction)
        .setLength(-shadow.radius)
        .add(new THREE.Vector3(...shadow.center));
    return sun;
  }
  const { innerConeDeg, outerConeDeg } = described;
  const [angle, penumbra] = [THREE.MathUtils.degToRad(outerConeDeg), 1 - innerConeDeg / outerConeDeg];
  const lamp =
    type === "spot"
      ? new THREE.SpotLight(tint, intensity, range ?? 0, angle, penumbra, decay)
      : new THREE.PointLight(tint, intensity, range ?? 0, decay);
  lamp.position.set(...position);
  return lamp;
}

/** @param {Light} described */
function hemisphere({ color, groundColor, intensity, up }) {
  const made = new THREE.HemisphereLight(new THREE.Color(...color), new THREE.Color(...groundColor), intensity);
  made.position.set(...up).normalize();
  return made;
}

/** @param {Light} described */
function rectangle({ color, intensity, center, u, v }) {
  // It shines along its own −Z, which is then u × v.
  const [x, y] = [v, u].map((edge) => new THREE.Vector3(...edge));
  const made = new THREE.RectAreaLight(new THREE.Color(...color), intensity, 2 * x.length(), 2 * y.length());
  const z = new THREE.Vector3().crossVectors(x.normalize(), y.normalize());
  made.setRotationFromMatrix(new THREE.Matrix4().makeBasis(x, y, z));
  made.position.set(...center);
  return made;
}
