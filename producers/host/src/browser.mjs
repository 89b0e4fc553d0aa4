// Runs a web engine's module in headless Chromium, on SwiftShader.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { findChromium } from "./chromium.mjs";
import { findPackage } from "./package.mjs";
import { ORIGIN, Site, urlOf } from "./site.mjs";

/** @import {Description, Session} from "./job.mjs" */

// The watchdog would end a software driver's long compile of many lights.
const FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-watchdog"];
const WEBGPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  // Without a Vulkan compositor, presenting to a canvas loses the device.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
];

/** @type {Record<number, Float32ArrayConstructor | Uint16ArrayConstructor | Uint8ArrayConstructor>} */
const ARRAY_BY_BYTES = { 1: Uint8Array, 2: Uint16Array, 4: Float32Array };

/**
 * @param {object} engine
 * @param {string} engine.module The file that exports `draw`. Its folder is served.
 * @param {string[]} engine.folders Other folders to serve.
 * @param {Record<string, string>} engine.imports An import map, to paths.
 * @param {Description} engine.description What the module's own `description` leaves out.
 * @param {boolean} [engine.webgpu]
 * @returns {Promise<Session>}
 */
export async function openInBrowser({ module, folders, imports, description, webgpu = false }) {
  const { browser, page, site } = await openPage([dirname(module), ...folders], imports, webgpu);
  /** @type {(urls: string[]) => ReturnType<typeof import("./page.mjs").load>} */
  const load = async ([host, engine]) => (await import(host)).load(engine);
  const urls = [fileURLToPath(new URL("page.mjs", import.meta.url)), module].map(urlOf);
  const engine = await page.evaluateHandle(load, urls).catch(withoutStack);
  const described = await engine.evaluate((engine, webgpu) => engine.describe(webgpu), webgpu).catch(withoutStack);

  // One string crosses to the page far faster than a mesh's many numbers.
  return {
    description: { ...description, driver: `Chromium ${browser.version()}`, ...described },
    whyUnsupported: (task) =>
      engine
        .evaluate((engine, task) => engine.whyUnsupported(JSON.parse(task)), JSON.stringify(task))
        .catch(withoutStack),
    async draw(task, format) {
      const gltf = task.gltf && { ...task.gltf, url: site.serve(task.gltf.file) };
      const environmentMap = task.environmentMap && site.serve(task.environmentMap);
      const request = { task: JSON.stringify({ ...task, gltf, environmentMap }), format };
      const { base64, bytesPerValue } = await engine
        .evaluate((engine, { task, format }) => engine.draw(JSON.parse(task), format), request)
        .catch(withoutStack);
      return new ARRAY_BY_BYTES[bytesPerValue](new Uint8Array(Buffer.from(base64, "base64")).buffer);
    },
    close: () => browser.close(),
  };
}

/**
 * An empty page that may read `folders`.
 * @param {string[]} folders
 * @param {Record<string, string>} imports
 * @param {boolean} webgpu
 */
export async function openPage(folders, imports, webgpu) {
  const browser = await launch(webgpu);
  const page = await browser.newPage();
  const site = new Site(folders, imports);
  await page.route("**/*", (route) => site.answer(route));
  page.on("pageerror", (error) => console.error(`In the page: ${error.message}`));
  page.on("console", (message) => {
    // Chromium warns of the stall in every readback.
    const isNoteworthy = ["error", "warning"].includes(message.type()) && !message.text().includes("GPU stall");
    if (isNoteworthy) console.error(`In the page: ${message.text()}`);
  });
  await page.goto(ORIGIN);
  return { browser, page, site };
}

/** @param {boolean} webgpu */
function launch(webgpu) {
  /** @type {typeof import("playwright-core")} */
  const { chromium } = createRequire(import.meta.url)(findPackage("playwright-core"));
  const executablePath = findChromium();
  if (!executablePath || !existsSync(executablePath)) {
    throw new Error(
      "Chromium was not found. Install it (sudo apt-get install chromium), or set FORGE_PARITY_CHROMIUM.",
    );
  }
  return chromium.launch({ executablePath, args: webgpu ? [...FLAGS, ...WEBGPU_FLAGS] : FLAGS });
}

/**
 * Playwright's message is its own call, the page's message and the page's stack. The middle part must be printed last.
 * @param {Error} error
 * @returns {never}
 */
function withoutStack({ message }) {
  const [summary, ...frames] = message.replace(/^\w+\.\w+: (Error: )?/, "").split(/\n(?= +at )/);
  if (frames.length > 0) console.error(frames.join("\n"));
  throw new Error(summary);
}
