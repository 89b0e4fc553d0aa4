// Runs the host's command line as a user would. These tests need Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const DRAW = fileURLToPath(new URL("../src/draw.mjs", import.meta.url));
const TINY_ENGINE = fileURLToPath(new URL("../example/tiny-engine.mjs", import.meta.url));
const NPY_HEADER_BYTES = 128;

const scratch = mkdtempSync(join(tmpdir(), "forge-parity host #"));
after(() => rmSync(scratch, { recursive: true }));

/**
 * A frame of 1×2 pixels whose upper one is covered by an unlit triangle.
 * @param {string} caseId
 * @param {string} [colorDomain]
 */
function task(caseId, colorDomain = "linearHdr") {
  const camera = { position: [0, 0, 1], target: [0, 0, 0], up: [0, 1, 0], halfHeight: 1, near: 0.1, far: 10 };
  const mesh = {
    material: { type: "unlit", color: [4, 0.5, 0.25] },
    positions: [
      [-2, 0, 0],
      [2, 0, 0],
      [0, 2, 0],
    ],
    normals: Array(3).fill([0, 0, 1]),
    indices: [[0, 1, 2]],
  };
  const scene = { width: 1, height: 2, background: [0, 0, 1, 1], camera, lights: [] };
  return { caseId, colorDomain, image: `${caseId}.exr`, scene, meshes: [mesh] };
}

/**
 * Runs the host in a new folder of files.
 * @param {{files?: Record<string, string>, args?: string[], cases?: object[], env?: Record<string, string>}} setup
 */
function draw({ files = {}, args = ["engine.mjs"], cases = [task("only")], env = {} }) {
  const cwd = mkdtempSync(join(scratch, "run-"));
  for (const [name, text] of Object.entries({ ...files, "job.json": JSON.stringify({ format: null, cases }) })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const options = { cwd, env: { ...process.env, ...env } };
  const { status, stderr } = spawnSync(process.execPath, [DRAW, ...args, "job.json"], options);
  return {
    status,
    stderr: String(stderr),
    lastLine: String(stderr).trim().split("\n").at(-1) ?? "",
    description: () => JSON.parse(readFileSync(join(cwd, "producer.json"), "utf8")),
    wrote: (/** @type {string} */ caseId) => existsSync(join(cwd, `${caseId}.npy`)),
    floats(/** @type {string} */ caseId) {
      const bytes = readFileSync(join(cwd, `${caseId}.npy`)).subarray(NPY_HEADER_BYTES);
      return [...new Float32Array(new Uint8Array(bytes).buffer)];
    },
  };
}

test("the tiny engine's top row comes first, and producer.json is filled in", () => {
  const run = draw({ args: [TINY_ENGINE], cases: [task("drawn"), task("refused", "displayEncoded")] });
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual(run.floats("drawn"), [4, 0.5, 0.25, 1, 0, 0, 1, 1]);
  assert.equal(run.wrote("refused"), false);
  const { name, backend, adapterClass, unsupported } = run.description();
  assert.deepEqual([name, backend, adapterClass], ["tiny-engine", "webgl", "software"]);
  assert.deepEqual(Object.keys(unsupported), ["refused"]);
});

test("a module imports from a package's folder and from an import map", () => {
  const files = {
    "app/engine.mjs": `import { one } from "lib"; import { two } from "lib/extra.js"; import { three } from "mapped";
      export const draw = () => new Float32Array([one, two, three, 1, 0, 0, 0, 1]);`,
    "lib/package.json": `{"module": "dist/lib.js"}`,
    "lib/dist/lib.js": "export const one = 1;",
    "lib/extra.js": "export const two = 2;",
    "vendor/map.json": `{"imports": {"mapped": "./mapped.js"}}`,
    "vendor/mapped.js": "export const three = 3;",
  };
  const run = draw({ files, args: ["app/engine.mjs", "--import", "lib=lib", "--import-map", "vendor/map.json"] });
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual(run.floats("only").slice(0, 3), [1, 2, 3]);
});

test("a file outside the served folders is named, and --serve admits it", () => {
  const files = {
    "app/engine.mjs": `export { draw } from "../other/draw.mjs";`,
    "other/draw.mjs": "export const draw = () => new Float32Array(8);",
  };
  const refused = draw({ files, args: ["app/engine.mjs"] });
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /draw\.mjs, which is outside the folders that are served/);
  assert.equal(draw({ files, args: ["app/engine.mjs", "--serve", "other"] }).status, 0);
});

test("a task's model can be fetched from outside the module's folder", () => {
  const engine = `export const draw = async ({ gltf }) => new Float32Array(await (await fetch(gltf.url)).json());`;
  const files = { "app/engine.mjs": engine, "models/only.glb": "[1, 2, 3, 4, 5, 6, 7, 8]" };
  const run = draw({
    files,
    args: ["app/engine.mjs"],
    cases: [{ ...task("only"), gltf: { file: "models/only.glb" } }],
  });
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual(run.floats("only"), [1, 2, 3, 4, 5, 6, 7, 8]);
});

test("a case that throws or has the wrong size writes no image, and the rest are drawn", () => {
  const engine = `export function draw({ caseId }) {
    if (caseId === "throws") throw new Error("out of ink");
    return new Float32Array(caseId === "short" ? 6 : 8);
  }`;
  const ids = ["throws", "short", "fine"];
  const run = draw({ files: { "engine.mjs": engine }, cases: ids.map((id) => task(id)) });
  assert.equal(run.status, 1);
  assert.deepEqual(ids.map(run.wrote), [false, false, true]);
  assert.match(run.stderr, /throws: out of ink/);
  assert.equal(run.lastLine, "short: draw returned 6 values, but 1×2 RGBA is 8.");
});

test("a module with no draw is told what to export", () => {
  assert.match(draw({ files: { "engine.mjs": "export {};" } }).lastLine, /must export a function draw/);
});

test("without Chromium the last line says how to install it", () => {
  const run = draw({ args: [TINY_ENGINE], env: { FORGE_PARITY_CHROMIUM: join(scratch, "absent") } });
  assert.equal(run.status, 1);
  assert.match(run.lastLine, /apt-get install chromium/);
});

test("--webgpu gives the module a device, and is recorded as the backend", () => {
  const engine = `await (await navigator.gpu.requestAdapter()).requestDevice();
    export const draw = () => new Float32Array(8);`;
  const run = draw({ files: { "engine.mjs": engine }, args: ["engine.mjs", "--webgpu"] });
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual([run.description().backend, run.description().adapterClass], ["webgpu", "software"]);
});
