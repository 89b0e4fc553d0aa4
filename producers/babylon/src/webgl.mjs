// Babylon's WebGL 2 engine. The host runs this module in the browser.

import { Constants } from "@babylonjs/core/Engines/constants.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { ImageProcessingConfiguration } from "@babylonjs/core/Materials/imageProcessingConfiguration.js";
import { RenderTargetTexture } from "@babylonjs/core/Materials/Textures/renderTargetTexture.js";
import { ImageProcessingPostProcess } from "@babylonjs/core/PostProcesses/imageProcessingPostProcess.js";
import { firstLack } from "../../host/src/support.mjs";
import { isSheared, slotsOf } from "../../host/src/texture.mjs";
import { throwOnError } from "../../host/src/webgl.mjs";
import { build, FOG_MODES } from "./scene.mjs";
import { LEAST_REACH } from "./shadow.mjs";

/** @import {Scene} from "@babylonjs/core/scene.js" */
/** @import {Camera, Format, Task} from "../../host/src/job.mjs" */

const { TONEMAPPING_ACES, TONEMAPPING_KHR_PBR_NEUTRAL, TONEMAPPING_STANDARD } = ImageProcessingConfiguration;

/**
 * `aces-filmic` is Hill's curve on its input divided by 0.6, which is an exposure.
 * @type {Record<string, {type?: number, gain?: number}>}
 */
const TONE_CURVES = {
  none: {},
  linear: {},
  exponential: { type: TONEMAPPING_STANDARD },
  "aces-hill": { type: TONEMAPPING_ACES },
  "aces-filmic": { type: TONEMAPPING_ACES, gain: 1 / 0.6 },
  neutral: { type: TONEMAPPING_KHR_PBR_NEUTRAL },
};

const ABILITIES = {
  engine: "Babylon.js",
  materials: ["unlit", "lambert", "standard"],
  fogKinds: Object.keys(FOG_MODES),
  toneCurves: Object.keys(TONE_CURVES),
  // Its tone curve and its encoding are one step.
  colorDomains: ["linearHdr", "displayEncoded"],
  decay: false,
  loader: true,
  surfaces: ["image-files", "mipmaps", "anisotropic-filtering", "normal-maps", "emission", "double-sided"],
  lighting: ["shadows", "ambient-light", "environment"],
  layers: ["ior", "specular", "clearcoat", "sheen", "anisotropy", "iridescence"],
};

const canvas = document.createElement("canvas");
const engine = new Engine(canvas, false, { useHighPrecisionMatrix: true });
// Each light would take one of a dozen uniform blocks.
engine.disableUniformBuffers = true;

export const bottomUp = true;

/** @param {Task} task */
export function whyUnsupported(task) {
  const { lights } = task.scene;
  if (lights.some(({ shadow }) => shadow && shadow.reach < LEAST_REACH)) {
    return "this producer's shadow filter reaches 2√2 texels";
  }
  if (lights.some(({ type }) => type === "hemisphere") && task.meshes.some((mesh) => mesh.material.occlusionTexture)) {
    return "Babylon.js counts a hemisphere light as direct, so occlusion does not dim it";
  }
  if (task.meshes.some(({ material }) => material.layers && slotsOf(material).some(isSheared))) {
    return "Babylon.js cannot stretch a texture after turning it, and has too few sets of UVs to do so for layers";
  }
  return firstLack(task, ABILITIES);
}

/**
 * @param {Task} task
 * @param {Format} format
 */
export async function draw(task, format) {
  const { width, height } = task.scene;
  const type = format === "f16" ? Constants.TEXTURETYPE_HALF_FLOAT : Constants.TEXTURETYPE_FLOAT;
  const samplingMode = Constants.TEXTURE_NEAREST_SAMPLINGMODE;
  engine.setSize(width, height);
  // The loader is many modules, so only a job that needs it fetches them.
  const { scene, camera } =
    task.drawFrom === "gltf" ? await (await import("./gltf.mjs")).load(task, engine) : build(task, engine);
  try {
    const target = new RenderTargetTexture("capture", { width, height }, scene, { type, samplingMode });
    camera.outputRenderTarget = target;
    const processing = scene.imageProcessingConfiguration;
    // Materials then write radiance, which they would otherwise clamp to 30.
    processing.applyByPostProcess = true;
    processing.skipFinalColorClamp = true;
    if (task.colorDomain === "displayEncoded") {
      setToneCurve(processing, task.scene.camera);
      new ImageProcessingPostProcess("output", 1, camera, samplingMode, engine, false, type, processing);
    }

    await whenCompiled(scene);
    engine.beginFrame();
    scene.render();
    engine.endFrame();

    const pixels = new (format === "f16" ? Uint16Array : Float32Array)(width * height * 4);
    await target.readPixels(0, 0, pixels, true, true);
    throwOnError(/** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2")));
    return pixels;
  } finally {
    scene.dispose();
  }
}

/**
 * @param {ImageProcessingConfiguration} processing
 * @param {Camera} camera
 */
function setToneCurve(processing, { tonemap, exposure }) {
  const { type, gain = 1 } = TONE_CURVES[tonemap];
  processing.exposure = tonemap === "none" ? 1 : exposure * gain;
  processing.toneMappingEnabled = type !== undefined;
  if (type !== undefined) processing.toneMappingType = type;
}

/**
 * Fails if a shader does not compile. Babylon would go on without some of its lights or its fog.
 * @param {Scene} scene
 * @returns {Promise<void>}
 */
function whenCompiled(scene) {
  return new Promise((resolve, reject) => {
    const observer = engine.onEffectErrorObservable.add(({ errors }) => reject(new Error(errors)));
    scene.onDisposeObservable.add(() => observer.remove());
    scene.whenReadyAsync().then(resolve);
  });
}
