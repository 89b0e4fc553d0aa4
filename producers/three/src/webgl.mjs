// three's WebGLRenderer. The host runs this module in the browser.

import * as THREE from "three";
import { RectAreaLightUniformsLib } from "three/addons/lights/RectAreaLightUniformsLib.js";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { throwOnError } from "../../host/src/webgl.mjs";
import { load } from "./gltf.mjs";
import { addFogChunk } from "./height-fog.mjs";
import { build, outputSettings, textureType } from "./scene.mjs";

/** @import {Format, Task} from "../../host/src/job.mjs" */

const renderer = new THREE.WebGLRenderer({ premultipliedAlpha: false });
const output = new OutputPass();
renderer.shadowMap.enabled = true;
RectAreaLightUniformsLib.init();
renderer.debug.onShaderError = (gl, program, _vertex, fragment) => {
  // three's types give this its own class of that name, but it is WebGL's.
  throw new Error(`${gl.getProgramInfoLog(/** @type {WebGLProgram} */ (program))} ${gl.getShaderInfoLog(fragment)}`);
};

export { whyUnsupported } from "./scene.mjs";
export const bottomUp = true;

/**
 * @param {Task} task
 * @param {Format} format
 */
export async function draw(task, format) {
  const { width, height, fog } = task.scene;
  const { scene, camera, clear, materials, dispose } = await (task.drawFrom === "gltf" ? load(task) : build(task));
  const options = { type: textureType(format), minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter };
  const [radiance, mapped] = [0, 1].map(() => new THREE.WebGLRenderTarget(width, height, options));
  try {
    for (const material of materials) {
      if (fog && !scene.fog) addFogChunk(material, fog, camera);
    }
    Object.assign(renderer, outputSettings(task));
    renderer.setRenderTarget(radiance);
    renderer.setClearColor(...clear);
    renderer.render(scene, camera);
    // No ordinary render target is tone mapped.
    const isOutput = task.colorDomain !== "linearHdr";
    if (isOutput) {
      output.render(renderer, mapped, radiance, 0, false);
    }
    const pixels = new (format === "f16" ? Uint16Array : Float32Array)(width * height * 4);
    renderer.readRenderTargetPixels(isOutput ? mapped : radiance, 0, 0, width, height, pixels);
    throwOnError(renderer.getContext());
    return pixels;
  } finally {
    dispose();
    radiance.dispose();
    mapped.dispose();
  }
}
