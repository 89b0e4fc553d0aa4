// Draws a forge-parity job with unmodified Babylon.js: node produce.mjs babylon JOB

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openInBrowser } from "../../host/src/browser.mjs";
import { describeSource, findEngine, findPackage } from "../../host/src/package.mjs";
import { produce } from "../../host/src/run.mjs";

const [name, jobFile] = process.argv.slice(2);

await produce(jobFile, async () => {
  // Babylon's repository builds the published package in this folder.
  const babylon = findEngine("@babylonjs/core", "packages/public/@babylonjs/core");
  if (!existsSync(join(babylon.folder, "scene.js"))) {
    throw new Error(`Babylon.js has not been built. Build it: npm run build --prefix "${babylon.folder}"`);
  }
  const loaders = findPackage("@babylonjs/loaders");
  return openInBrowser({
    module: fileURLToPath(new URL("webgl.mjs", import.meta.url)),
    folders: [babylon.folder, loaders],
    imports: { "@babylonjs/core/": babylon.folder, "@babylonjs/loaders/": loaders },
    description: { name, version: babylon.version, source: describeSource(babylon) },
  });
});
