// three's WebGPURenderer, in Node on Dawn.

import { RectAreaLightTexturesLib } from "three/addons/lights/RectAreaLightTexturesLib.js";
import { create, globals } from "webgpu";
import { findSwiftShader } from "../../host/src/chromium.mjs";
import { addFogNode } from "./height-fog.mjs";
import { removeHighlights } from "./lambert-node.mjs";
import { build, outputSettings, textureType, whyUnsupported } from "./scene.mjs";

/** @import {Format, Session} from "../../host/src/job.mjs" */

/** Dawn refuses some old drivers, such as Debian 12's lavapipe, and SwiftShader then stands in. */
async function findAdapter() {
  const request = async () => {
    const gpu = create([]);
    return { gpu, adapter: await gpu.requestAdapter() };
  };
  let found = await request();
  const swiftShader = findSwiftShader();
  if (!found.adapter && swiftShader && !process.env.VK_ICD_FILENAMES && !process.env.VK_DRIVER_FILES) {
    process.env.VK_ICD_FILENAMES = swiftShader;
    found = await request();
  }
  if (!found.adapter) {
    throw new Error("Dawn found no WebGPU adapter. Install a recent Vulkan driver, or Chromium for its SwiftShader.");
  }
  return { gpu: found.gpu, adapter: found.adapter };
}

/** @param {Format} format */
export async function connect(format) {
  const { gpu, adapter } = await findAdapter();
  Object.assign(globalThis, globals, { self: { requestAnimationFrame() {}, cancelAnimationFrame() {} } });
  Object.defineProperty(globalThis, "navigator", { value: { gpu } });
  const [THREE, tsl] = [await import("three/webgpu"), await import("three/tsl")];

  const device = await adapter.requestDevice({
    requiredFeatures: /** @type {GPUFeatureName[]} */ ([...adapter.features]),
  });
  const context = { configure() {}, unconfigure() {} };
  const canvas = /** @type {any} */ ({ width: 1, height: 1, style: {}, getContext: () => context });
  const renderer = new THREE.WebGPURenderer({ canvas, device, alpha: false, outputBufferType: textureType(format) });
  await renderer.init();
  if (!("isWebGPUBackend" in renderer.backend)) {
    throw new Error("three.js fell back to WebGL.");
  }
  return { THREE, tsl, adapter, device, renderer };
}

/**
 * r184 returns WebGPU's rows as they are, each padded to 256 bytes. Later releases pack them.
 * @param {Float32Array | Uint16Array} pixels
 * @param {number} width
 * @param {number} height
 */
function withoutPadding(pixels, width, height) {
  const row = width * 4;
  if (pixels.length === row * height) return pixels;
  const alignment = 256 / pixels.BYTES_PER_ELEMENT;
  const stride = Math.ceil(row / alignment) * alignment;
  for (let y = 1; y < height; y++) pixels.copyWithin(y * row, y * stride, y * stride + row);
  return pixels.subarray(0, row * height);
}

/**
 * @param {Format} format
 * @returns {Promise<Session>}
 */
export async function open(format) {
  const { THREE, tsl, adapter, device, renderer } = await connect(format);
  renderer.shadowMap.enabled = true;
  THREE.RectAreaLightNode.setLTC(RectAreaLightTexturesLib.init());
  /** @type {string[]} */
  const errors = [];
  // three catches pipeline errors in a scope of its own, and only logs them.
  THREE.setConsoleFunction((type, message) => (type === "error" ? errors.push(message) : console.warn(message)));

  return {
    description: {
      backend: "webgpu",
      adapter: adapter.info.device || adapter.info.vendor,
      driver: `Dawn, ${adapter.info.description}`,
    },
    whyUnsupported: async (task) => whyUnsupported(task),
    async draw(task) {
      const { width, height, fog } = task.scene;
      const { scene, camera, clear, materials, dispose } = await build(task);
      const target = new THREE.RenderTarget(width, height, { type: textureType(format) });
      try {
        if (fog && !scene.fog) addFogNode(tsl, { scene, camera, materials }, fog);
        if (THREE.REVISION === "184") removeHighlights(THREE, materials);
        Object.assign(renderer, outputSettings(task));
        renderer.setSize(width, height, false);
        renderer.setClearColor(...clear);
        // Only the output target is tone mapped.
        const isOutput = task.colorDomain !== "linearHdr";
        renderer.setOutputRenderTarget(isOutput ? target : null);
        renderer.setRenderTarget(isOutput ? null : target);

        device.pushErrorScope("validation");
        renderer.render(scene, camera);
        const refusal = device.popErrorScope();
        const rows = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
        const [error] = [...errors.splice(0), (await refusal)?.message];
        if (error) {
          throw new Error(error);
        }
        return withoutPadding(/** @type {Float32Array | Uint16Array} */ (rows), width, height);
      } finally {
        dispose();
        target.dispose();
      }
    },
    async close() {
      device.destroy();
    },
  };
}
