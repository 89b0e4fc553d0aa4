// three's WebGLRenderer, in headless Chromium. Every request is answered from this package's files.

import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { findChromium } from "./chromium.mjs";

/** @import {Format, Session, Task} from "./job.mjs" */

const PACKAGE = new URL("..", import.meta.url);
const ORIGIN = "http://localhost";
const IMPORTS = {
  three: "/node_modules/three/build/three.module.js",
  "three/addons/": "/node_modules/three/examples/jsm/",
};
const PAGE = `<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

/**
 * @param {Format} format
 * @returns {Promise<Session>}
 */
export async function open(format) {
  const executablePath = findChromium();
  if (!executablePath) {
    throw new Error(
      "Chromium was not found. Install it (sudo apt-get install chromium), or set FORGE_PARITY_CHROMIUM.",
    );
  }
  // The watchdog would end a software driver's long compile of many lights.
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-watchdog"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    const path = fileURLToPath(new URL(`.${pathname}`, PACKAGE));
    return route.fulfill(
      /\.m?js$/.test(pathname) ? { path, contentType: "text/javascript" } : { body: PAGE, contentType: "text/html" },
    );
  });
  await page.goto(ORIGIN);
  /** @type {(url: string) => Promise<typeof import("./webgl-page.mjs")>} */
  const load = (url) => import(url);
  const module = await page.evaluateHandle(
    load,
    new URL("webgl-page.mjs", import.meta.url).href.replace(PACKAGE.href, "/"),
  );
  const { adapter, revision } = await module.evaluate((page) => page.describe());

  return {
    backend: "webgl",
    adapter,
    driver: `Chromium ${browser.version()}`,
    revision,
    async draw(task) {
      // One string crosses to the page far faster than a mesh's many numbers.
      const request = { task: JSON.stringify(task), format };
      return Buffer.from(
        await module.evaluate((page, { task, format }) => page.draw(JSON.parse(task), format), request),
        "base64",
      );
    },
    close: () => browser.close(),
  };
}
