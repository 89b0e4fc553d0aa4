// Draws a forge-parity job with unmodified PlayCanvas: node produce.mjs playcanvas|playcanvas-clustered JOB

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openInBrowser } from "../../host/src/browser.mjs";
import { describeSource, findEngine } from "../../host/src/package.mjs";
import { produce } from "../../host/src/run.mjs";

/** @type {Record<string, string>} */
const MODULES = { playcanvas: "unclustered.mjs", "playcanvas-clustered": "clustered.mjs" };

const [name, jobFile] = process.argv.slice(2);

await produce(jobFile, async () => {
  if (!MODULES[name]) throw new Error(`The producer must be playcanvas or playcanvas-clustered, not ${name}.`);
  const playcanvas = findEngine("playcanvas");
  const bundle = join(playcanvas.folder, "build/playcanvas.mjs");
  if (!existsSync(bundle)) {
    throw new Error(`PlayCanvas has not been built. Build it: npm run build --prefix "${playcanvas.folder}"`);
  }
  return openInBrowser({
    module: fileURLToPath(new URL(MODULES[name], import.meta.url)),
    folders: [playcanvas.folder],
    imports: { playcanvas: bundle },
    description: { name, version: playcanvas.version, source: describeSource(playcanvas) },
  });
});
