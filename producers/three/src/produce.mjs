// Draws a forge-parity job with unmodified three.js: node produce.mjs three-webgpu|three-webgl JOB

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { adapterClass } from "./adapter.mjs";
import { npy } from "./job.mjs";
import { whyUnsupported } from "./scene.mjs";

/** @import {Job} from "./job.mjs" */

const FALLOFF_SOURCE = "src/nodes/lighting/LightUtils.js";

/** @param {string} path */
function readFromThree(path) {
  return readFileSync(new URL(`../node_modules/three/${path}`, import.meta.url));
}

/**
 * @param {string} name
 * @param {string} jobFile
 */
async function produce(name, jobFile) {
  /** @type {Job} */
  const job = JSON.parse(readFileSync(jobFile, "utf8"));
  const format = job.format ?? "f32";
  const session = await (name === "three-webgl" ? await import("./webgl.mjs") : await import("./webgpu.mjs")).open(
    format,
  );
  const description = {
    name,
    version: JSON.parse(readFromThree("package.json").toString()).version,
    backend: session.backend,
    adapter: session.adapter,
    driver: session.driver,
    adapterClass: adapterClass(session.adapter),
    source: {
      revision: session.revision,
      path: FALLOFF_SOURCE,
      hash: createHash("sha256").update(readFromThree(FALLOFF_SOURCE)).digest("hex"),
    },
    unsupported: Object.fromEntries(job.cases.map((task) => [task.caseId, whyUnsupported(task)])),
  };
  writeFileSync(resolve(dirname(jobFile), "producer.json"), JSON.stringify(description));

  for (const task of job.cases.filter((task) => !whyUnsupported(task))) {
    try {
      const image = resolve(dirname(jobFile), task.image.replace(/\.exr$/, ".npy"));
      writeFileSync(image, npy(await session.draw(task, format), task.scene, format));
    } catch (error) {
      console.error(`${task.caseId}: ${error}`);
      process.exitCode = 1;
    }
  }
  await session.close();
}

await produce(process.argv[2], process.argv[3]).catch((error) => {
  console.error(String(error));
  process.exitCode = 1;
});
// Dawn keeps the event loop alive.
process.exit();
