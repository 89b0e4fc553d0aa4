// Which copy of three.js runs, and which of its files.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeSource, isCheckout } from "../../host/src/package.mjs";

/** @import {Engine} from "../../host/src/package.mjs" */

/** The calibration names the pinned release by this file's hash. */
const FALLOFF_SOURCE = "src/nodes/lighting/LightUtils.js";

const OLDEST_RELEASE = 160;
const OLDEST_WEBGPU_RELEASE = 184;

const BUILT = {
  three: "build/three.module.js",
  "three/webgpu": "build/three.webgpu.js",
  "three/tsl": "build/three.tsl.js",
};
const SOURCE = { three: "src/Three.js", "three/webgpu": "src/Three.WebGPU.js", "three/tsl": "src/Three.TSL.js" };

/** @param {Engine} three */
function release({ version }) {
  return Number(version.split(".")[1]);
}

/** @param {Engine} three */
export function describeThree(three) {
  const { folder, version, isPinned } = three;
  if (release(three) < OLDEST_RELEASE) {
    throw new Error(`three.js ${version} is too old for this producer. Use 0.${OLDEST_RELEASE}.0 or later.`);
  }
  if (!isPinned) return { version, source: describeSource(three) };

  const hash = createHash("sha256")
    .update(readFileSync(join(folder, FALLOFF_SOURCE)))
    .digest("hex");
  return { version, source: { revision: String(release(three)), path: FALLOFF_SOURCE, hash } };
}

/**
 * A checkout runs from its source, since its `build` folder holds the last release and not the branch.
 * @param {Engine} three
 * @returns {Record<string, string>}
 */
export function importMap({ folder }) {
  const paths = { ...(isCheckout(folder) ? SOURCE : BUILT), "three/addons/": "examples/jsm" };
  return Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, join(folder, path)]));
}

/**
 * Makes Node's own imports of three.js, from here on, load this copy.
 * @param {Engine} three
 */
export async function redirectImports(three) {
  if (three.isPinned) return;
  if (release(three) < OLDEST_WEBGPU_RELEASE) {
    throw new Error(
      `three-webgpu needs three.js 0.${OLDEST_WEBGPU_RELEASE}.0 or later. Use three-webgl for ${three.version}.`,
    );
  }
  const { register } = await import("node:module");
  if (!register) throw new Error("Another copy of three.js needs Node.js 20.6 or later. Install that.");
  register("./import-hooks.mjs", import.meta.url, { data: importMap(three) });
}
