// Draws a forge-parity job with unmodified three.js: node produce.mjs three-webgpu|three-webgl JOB

import { fileURLToPath } from "node:url";
import { openInBrowser } from "../../host/src/browser.mjs";
import { findEngine, findPackage } from "../../host/src/package.mjs";
import { produce } from "../../host/src/run.mjs";
import { describeThree, importMap, redirectImports } from "./package.mjs";

const [name, jobFile] = process.argv.slice(2);

await produce(jobFile, async (format) => {
  const three = findEngine("three");
  const description = { name, ...describeThree(three) };
  if (name === "three-webgl") {
    const module = fileURLToPath(new URL("webgl.mjs", import.meta.url));
    return openInBrowser({ module, folders: [three.folder], imports: importMap(three), description });
  }
  if (name !== "three-webgpu") throw new Error(`The producer must be three-webgpu or three-webgl, not ${name}.`);

  findPackage("webgpu");
  await redirectImports(three);
  const session = await (await import("./webgpu.mjs")).open(format);
  return { ...session, description: { ...description, ...session.description } };
});
