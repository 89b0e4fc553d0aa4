// The engine's example page, as scripts/build-web leaves it. node example.mjs FOLDER

import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { openPage } from "../../producers/host/src/browser.mjs";
import { urlOf } from "../../producers/host/src/site.mjs";

const folder = resolve(process.argv[2]);

for (const [api, query] of [
  ["WebGPU", ""],
  ["WebGL2", "?webgl"],
]) {
  test(`on ${api} the scene can be orbited, and comes back the same after a loss`, async (context) => {
    const { browser, page } = await openPage([folder], {}, true);
    context.after(() => browser.close());
    const pictureOf = async (status) => {
      await page
        .locator("output", { hasNotText: "Starting" })
        .filter({ hasText: new RegExp(`${status}|cannot`) })
        .waitFor({ timeout: 120_000 });
      assert.match(await page.innerText("output"), new RegExp(`^${api}, ${status}`));
      return page.locator("canvas").screenshot({ style: "canvas { outline: none }" });
    };
    await page.goto(urlOf(join(folder, "index.html")) + query);
    const first = await pictureOf("device 1, frame 1");
    await page.locator("canvas").press("ArrowLeft");
    const orbited = await pictureOf("device 1, frame 2");
    assert.ok(!orbited.equals(first));
    await page.click("button");
    assert.ok((await pictureOf("device 2")).equals(orbited));
  });
}
