// Takes a renderer through a job, and writes its images and producer.json.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { adapterClass } from "./adapter.mjs";
import { npy } from "./npy.mjs";

/** @import {Format, Job, Session} from "./job.mjs" */

/**
 * Draws a job and ends the process. The last line of a failure says how to mend it, since forge-parity quotes that line.
 * @param {string | undefined} jobFile
 * @param {(format: Format) => Promise<Session>} open
 * @returns {Promise<never>}
 */
export async function produce(jobFile, open) {
  try {
    if (!jobFile) throw new Error("The last argument must be a job.json, as `forge-parity export` writes.");
    /** @type {Job} */
    const job = JSON.parse(readFileSync(jobFile, "utf8"));
    const format = job.format ?? "f32";
    const session = await open(format);
    await drawAll(session, job, format, dirname(jobFile)).finally(() => session.close());
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
  // Dawn keeps the event loop alive.
  return process.exit();
}

/**
 * @param {Session} session
 * @param {Job} job
 * @param {Format} format
 * @param {string} folder
 */
async function drawAll(session, job, format, folder) {
  /** @type {Map<string, string>} */
  const unsupported = new Map();
  for (const task of job.cases) {
    if (task.gltf) task.gltf.file = resolve(folder, task.gltf.file);
    task.environmentMap &&= resolve(folder, task.environmentMap);
    const reason = await session.whyUnsupported(task);
    if (reason) unsupported.set(task.caseId, reason);
  }
  const description = {
    adapterClass: adapterClass(session.description.adapter ?? ""),
    ...session.description,
    unsupported: Object.fromEntries(unsupported),
  };
  writeFileSync(resolve(folder, "producer.json"), JSON.stringify(description));

  for (const task of job.cases.filter((task) => !unsupported.has(task.caseId))) {
    try {
      const image = resolve(folder, task.image.replace(/\.exr$/, ".npy"));
      writeFileSync(image, npy(await session.draw(task, format), task.scene));
    } catch (error) {
      console.error(`${task.caseId}: ${error instanceof Error ? error.message : error}`);
      process.exitCode = 1;
    }
  }
}
