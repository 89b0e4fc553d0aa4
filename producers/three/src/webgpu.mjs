// three's WebGPURenderer, in Node on Dawn.

import { create, globals } from "webgpu";
import { findSwiftShader } from "./chromium.mjs";
import { addFogNode } from "./fog.mjs";
import { build, outputSettings, textureType } from "./scene.mjs";

/** @import {Format, Session} from "./job.mjs" */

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
 * @param {Format} format
 * @returns {Promise<Session>}
 */
export async function open(format) {
  const { THREE, tsl, adapter, device, renderer } = await connect(format);
  /** @type {string[]} */
  const errors = [];
  // three catches pipeline errors in a scope of its own, and only logs them.
  THREE.setConsoleFunction((type, message) => (type === "error" ? errors.push(message) : console.warn(message)));

  return {
    backend: "webgpu",
    adapter: adapter.info.device || adapter.info.vendor,
    driver: `Dawn, ${adapter.info.description}`,
    revision: THREE.REVISION,
    async draw(task) {
      const { width, height, fog } = task.scene;
      const { scene, camera, clear, materials, dispose } = build(task);
      const target = new THREE.RenderTarget(width, height, { type: textureType(format) });
      try {
        if (fog) addFogNode(tsl, { scene, camera, materials }, fog);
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
        const padded = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
        const [error] = [...errors.splice(0), (await refusal)?.message];
        if (error) {
          throw new Error(error);
        }
        const row = width * 4 * padded.BYTES_PER_ELEMENT;
        const stride = Math.ceil(row / 256) * 256;
        return Buffer.concat(Array.from({ length: height }, (_, y) => new Uint8Array(padded.buffer, y * stride, row)));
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
