// PlayCanvas on WebGL 2, for either of its ways to light a scene.

import * as pc from "playcanvas";
import { firstLack } from "../../host/src/support.mjs";
import { throwOnError } from "../../host/src/webgl.mjs";
import { isBlended } from "./material.mjs";
import { build, FOG_TYPES } from "./scene.mjs";

/** @import {Format, Task} from "../../host/src/job.mjs" */

/**
 * ACES2 is Hill's curve on its input divided by 0.6, which an exposure undoes.
 * @type {Record<string, {type: number, gain?: number}>}
 */
const TONE_CURVES = {
  none: { type: pc.TONEMAP_NONE },
  linear: { type: pc.TONEMAP_LINEAR },
  hable: { type: pc.TONEMAP_FILMIC },
  hejl: { type: pc.TONEMAP_HEJL },
  "aces-narkowicz": { type: pc.TONEMAP_ACES },
  "aces-filmic": { type: pc.TONEMAP_ACES2 },
  "aces-hill": { type: pc.TONEMAP_ACES2, gain: 0.6 },
  agx: { type: pc.TONEMAP_AGX },
  neutral: { type: pc.TONEMAP_NEUTRAL },
};

const ABILITIES = {
  engine: "PlayCanvas",
  // Its highlight is Blinn-Phong's, which no convention describes.
  materials: ["unlit", "lambert", "standard"],
  fogKinds: Object.keys(FOG_TYPES),
  // Older releases lack some.
  toneCurves: Object.keys(TONE_CURVES).filter((name) => TONE_CURVES[name].type !== undefined),
  colorDomains: ["linearHdr", "linearLdr", "displayEncoded"],
  decay: false,
  surfaces: ["mipmaps", "given-mipmaps", "anisotropic-filtering"],
};

const canvas = document.createElement("canvas");
export const app = new pc.Application(canvas, { graphicsDeviceOptions: { antialias: false } });
const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2"));

export const bottomUp = true;

/** @param {Task} task */
export function whyUnsupported(task) {
  const { colorDomain, scene, meshes } = task;
  const hasBackground = scene.background.slice(0, 3).some((channel) => channel !== 0);
  if (colorDomain === "linearLdr" && (hasBackground || meshes.some((mesh) => isBlended(mesh.material)))) {
    return "PlayCanvas tone maps a background or a blend only in a pass that also encodes it";
  }
  return firstLack(task, ABILITIES);
}

/**
 * @param {Task} task
 * @param {Format} format
 */
export async function draw(task, format) {
  const { width, height } = task.scene;
  const pixelFormat = format === "f16" ? pc.PIXELFORMAT_RGBA16F : pc.PIXELFORMAT_RGBA32F;
  const colorBuffer = new pc.Texture(app.graphicsDevice, { width, height, format: pixelFormat, mipmaps: false });
  const target = new pc.RenderTarget({ colorBuffer, depth: true });
  const { camera, dispose } = build(task, app);
  camera.renderTarget = target;
  const frame = setOutput(camera, task, pixelFormat);
  try {
    app.render();
    const pixels = new (format === "f16" ? Uint16Array : Float32Array)(width * height * 4);
    await colorBuffer.read(0, 0, width, height, { renderTarget: target, data: pixels, immediate: true });
    throwOnError(gl);
    return pixels;
  } finally {
    frame?.destroy();
    dispose();
    target.destroy();
    colorBuffer.destroy();
  }
}

/**
 * Materials apply the tone curve themselves, unless a CameraFrame's last pass does. That pass always encodes.
 * @param {pc.CameraComponent} camera
 * @param {Task} task
 * @param {number} pixelFormat
 */
function setOutput(camera, { colorDomain, scene }, pixelFormat) {
  const { type, gain = 1 } = TONE_CURVES[colorDomain === "linearHdr" ? "none" : scene.camera.tonemap];
  app.scene.exposure = scene.camera.exposure * gain;
  camera.gammaCorrection = pc.GAMMA_NONE;
  camera.toneMapping = type;
  if (colorDomain !== "displayEncoded") return undefined;

  const frame = new pc.CameraFrame(app, camera);
  frame.rendering.renderFormats = [pixelFormat];
  frame.rendering.toneMapping = type;
  frame.update();
  return frame;
}
