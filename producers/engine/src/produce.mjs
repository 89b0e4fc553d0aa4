// Passes forge-parity's requests to the engine in a page, one JSON line for another.
//
//   node produce.mjs webgpu|webgl FOLDER

import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { adapterClass } from "../../host/src/adapter.mjs";
import { openPage } from "../../host/src/browser.mjs";
import { urlOf } from "../../host/src/site.mjs";

const [backend, folder] = process.argv.slice(2);
const script = fileURLToPath(new URL("sessions.mjs", import.meta.url));
const urls = [script, join(folder, "forge_player_web.js")].map(urlOf);

async function serve() {
  const { browser, page } = await openPage([dirname(script), folder], {}, backend === "webgpu");
  /** @type {(words: string[]) => ReturnType<typeof import("./sessions.mjs").load>} */
  const load = async ([sessions, engine, backend]) => (await import(sessions)).load(engine, backend);
  let engine = await page.evaluateHandle(load, [...urls, backend]);

  /** @param {string} line */
  async function answer(line) {
    if (!line.startsWith('{"greet"')) return engine.evaluate((engine, line) => engine.answer(line), line);
    const { build, adapter } = await engine.evaluate((engine) => engine.greet());
    const driver = `Chromium ${browser.version()}`;
    return JSON.stringify({ build, description: { ...adapter, driver, adapterClass: adapterClass(adapter.adapter) } });
  }

  for await (const line of createInterface({ input: process.stdin })) {
    try {
      console.log(`{"Ok":${await answer(line)}}`);
    } catch (error) {
      console.log(
        JSON.stringify({ Err: String(error instanceof Error ? error.message : error).split("\n    at ")[0] }),
      );
      // After a panic, nothing in the module can be trusted.
      await page.reload();
      engine = await page.evaluateHandle(load, [...urls, backend]);
    }
  }
  await browser.close();
}

await serve().catch((error) => {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
});
