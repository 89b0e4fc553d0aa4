// Height fog, which three.js lacks: a fog node for WebGPURenderer, and the same in WebGLRenderer's fog chunk.
// Both integrate from the ray's lower end, and use a series where the quotient cancels.

import * as THREE from "three";
import { isAdditive } from "./material.mjs";

/** @import {Fog} from "../../host/src/job.mjs" */

/**
 * The world's up axis in view space, and then the eye's height: a view-space point's height is its dot product with this.
 * @param {THREE.Camera} camera
 */
function heightPlane(camera) {
  const world = camera.matrixWorld.elements;
  return new THREE.Vector4(world[1], world[5], world[9], world[13]);
}

/**
 * @param {typeof import("three/tsl")} tsl
 * @param {Fog} described
 * @param {THREE.Camera} camera
 */
function opacityNode({ exp, float, min, positionView, select, uniform, vec3 }, described, camera) {
  const plane = uniform(heightPlane(camera));
  const [density, falloff, most] = [described.density, described.heightFalloff, described.maxOpacity].map((value) =>
    uniform(value),
  );
  const ray = camera instanceof THREE.PerspectiveCamera ? positionView : vec3(0, 0, positionView.z);
  const rise = ray.dot(plane.xyz);
  const lowest = positionView.sub(ray).dot(plane.xyz).add(plane.w).add(min(rise, 0));
  const span = falloff.mul(rise.abs());
  const series = span.div(4).oneMinus().mul(span.div(3)).oneMinus().mul(span.div(2)).oneMinus();
  const mean = select(span.lessThan(0.1), series, exp(min(span, 80).negate()).oneMinus().div(span));
  const depth = density
    .mul(exp(falloff.mul(lowest).negate().clamp(-80, 60)))
    .mul(float(mean))
    .mul(ray.length());
  return most.mul(exp(min(depth, 80).negate()).oneMinus());
}

/**
 * @param {typeof import("three/tsl")} tsl
 * @param {{scene: THREE.Scene, camera: THREE.Camera, materials: THREE.Material[]}} built
 * @param {Fog} described
 */
export function addFogNode(tsl, { scene, camera, materials }, described) {
  const opacity = opacityNode(tsl, described, camera);
  scene.fogNode = tsl.fog(tsl.uniform(new THREE.Color(...described.color)), opacity);
  for (const material of materials.filter(isAdditive)) {
    Object.assign(material, { fog: false, outputNode: tsl.vec4(tsl.output.rgb.mul(opacity.oneMinus()), tsl.output.a) });
  }
}

const DECLARATIONS = `
uniform vec4 heightPlane;
uniform vec3 heightFogColor, heightFog;
varying vec3 fogPosition;`;

const APPLICATION = `
vec3 fogRay = FOG_RAY;
float fogRise = dot(fogRay, heightPlane.xyz);
float fogLowest = dot(vec4(fogPosition - fogRay, 1.0), heightPlane) + min(fogRise, 0.0);
float fogSpan = heightFog.y * abs(fogRise);
float fogMean = fogSpan < 0.1
  ? 1.0 - fogSpan / 2.0 * (1.0 - fogSpan / 3.0 * (1.0 - fogSpan / 4.0))
  : (1.0 - exp(-min(fogSpan, 80.0))) / fogSpan;
float fogDepth = heightFog.x * exp(clamp(-heightFog.y * fogLowest, -80.0, 60.0)) * fogMean * length(fogRay);
gl_FragColor.rgb = mix(gl_FragColor.rgb, heightFogColor, heightFog.z * (1.0 - exp(-min(fogDepth, 80.0))));`;

/**
 * @param {THREE.Material} material
 * @param {Fog} described
 * @param {THREE.Camera} camera
 */
export function addFogChunk(material, { color, density, heightFalloff, maxOpacity }, camera) {
  const ray = camera instanceof THREE.PerspectiveCamera ? "fogPosition" : "vec3(0.0, 0.0, fogPosition.z)";
  material.customProgramCacheKey = () => ray;
  material.onBeforeCompile = (shader) => {
    shader.uniforms.heightPlane = { value: heightPlane(camera) };
    shader.uniforms.heightFogColor = { value: isAdditive(material) ? [0, 0, 0] : color };
    shader.uniforms.heightFog = { value: [density, heightFalloff, maxOpacity] };
    shader.vertexShader = shader.vertexShader
      .replace("#include <fog_pars_vertex>", "varying vec3 fogPosition;")
      .replace("#include <fog_vertex>", "fogPosition = mvPosition.xyz;");
    shader.fragmentShader = shader.fragmentShader
      .replace("#include <fog_pars_fragment>", DECLARATIONS)
      .replace("#include <fog_fragment>", APPLICATION.replace("FOG_RAY", ray));
  };
}
