// The host's side in the browser: loads an engine's module, and checks what it draws.

/** @import {Description, EngineModule, Format, Pixels, Task} from "./job.mjs" */

/** @param {string} url */
export async function load(url) {
  /** @type {EngineModule} */
  const engine = await import(url);
  if (typeof engine.draw !== "function") {
    throw new Error("The engine's module must export a function draw(task, format).");
  }
  return {
    /**
     * @param {boolean} webgpu
     * @returns {Promise<Description>}
     */
    describe: async (webgpu) => ({ ...(webgpu ? await webgpuAdapter() : webglAdapter()), ...engine.description }),
    /** @param {Task} task */
    whyUnsupported: (task) => engine.whyUnsupported?.(task),
    /**
     * @param {Task} task
     * @param {Format} format
     */
    async draw(task, format) {
      const pixels = checked(await engine.draw(task, format), task);
      const length = task.scene.width * 4;
      const rows = Array.from({ length: task.scene.height }, (_, y) => pixels.slice(y * length, (y + 1) * length));
      const image = new Blob(engine.bottomUp ? rows.reverse() : rows);
      return { base64: await base64(image), bytesPerValue: pixels.BYTES_PER_ELEMENT };
    },
  };
}

export function webglAdapter() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("This Chromium has no WebGL 2. Set FORGE_PARITY_CHROMIUM to one that ships SwiftShader.");
  const name = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  return { backend: "webgl", adapter: String(gl.getParameter(name)) };
}

export async function webgpuAdapter() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This Chromium has no WebGPU. Set FORGE_PARITY_CHROMIUM to a later one.");
  return { backend: "webgpu", adapter: `${adapter.info.vendor} ${adapter.info.architecture}` };
}

/**
 * @param {unknown} pixels
 * @param {Task} task
 * @returns {Pixels | Uint8ClampedArray}
 */
function checked(pixels, { scene: { width, height } }) {
  const isCodes = pixels instanceof Uint8Array || pixels instanceof Uint8ClampedArray;
  if (!(isCodes || pixels instanceof Uint16Array || pixels instanceof Float32Array)) {
    throw new Error("draw must return a Float32Array, a Uint16Array of half floats, or a Uint8Array of codes.");
  }
  if (pixels.length !== width * height * 4) {
    throw new Error(`draw returned ${pixels.length} values, but ${width}×${height} RGBA is ${width * height * 4}.`);
  }
  return pixels;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
