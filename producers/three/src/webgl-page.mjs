// The part of the WebGL producer that runs in the browser.

import * as THREE from "three";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { addFogChunk } from "./fog.mjs";
import { build, outputSettings, textureType } from "./scene.mjs";

/** @import {Format, Task} from "./job.mjs" */

const renderer = new THREE.WebGLRenderer({ premultipliedAlpha: false });
const output = new OutputPass();
renderer.debug.onShaderError = (gl, program, _vertex, fragment) => {
  throw new Error(`${gl.getProgramInfoLog(program)} ${gl.getShaderInfoLog(fragment)}`);
};

export function describe() {
  const gl = renderer.getContext();
  const name = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  return { adapter: String(gl.getParameter(name)), revision: THREE.REVISION };
}

/**
 * @param {Task} task
 * @param {Format} format
 * @returns {Promise<string>} RGBA rows, top first, in base64.
 */
export async function draw(task, format) {
  const { width, height, fog } = task.scene;
  const { scene, camera, clear, materials, dispose } = build(task);
  const options = { type: textureType(format), minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter };
  const [radiance, mapped] = [0, 1].map(() => new THREE.WebGLRenderTarget(width, height, options));
  try {
    for (const material of materials) {
      if (fog) addFogChunk(material, fog, camera);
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
    const error = renderer.getContext().getError();
    if (error || renderer.getContext().isContextLost()) {
      throw new Error(`WebGL error ${error}`);
    }
    const rows = Array.from({ length: height }, (_, y) => pixels.subarray(y * width * 4, (y + 1) * width * 4));
    return await base64(new Blob(rows.reverse()));
  } finally {
    dispose();
    radiance.dispose();
    mapped.dispose();
  }
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.readAsDataURL(blob);
  });
}
