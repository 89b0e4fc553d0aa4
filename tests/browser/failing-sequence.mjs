// A sequence whose later frames are its worst. node failing-sequence.mjs REPORT_HTML

import assert from "node:assert/strict";
import { address, picture, reading, shows } from "./reader.mjs";

reading("it opens on the worst frame, and keeps the view from one frame to the next", async (page, text) => {
  assert.match(await text("#frame"), /Frames? 2\b[\s\S]*✗ fail/);
  await page.locator("#zoom").press("ArrowRight");
  const [capture, observed] = [await text("#capture"), await picture(page, 1)];
  const zoom = await page.locator("#zoom").elementHandle();
  await page.locator("#timeline button").first().click();
  await zoom.waitForElementState("hidden");
  assert.equal(await page.inputValue("#zoom"), "1");
  assert.notEqual(await text("#capture"), capture);
  assert.notEqual(await picture(page, 1), observed);
  assert.match(page.url(), /&frame=0/);
});

reading("a link opens its frame", async (page) => {
  await page.goto(`${address}#case=fog-failed-submit&frame=0`);
  await shows(page, "#frame", /Frames? 0\b/);
});
