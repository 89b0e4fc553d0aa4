// The fog lifecycle's report. node timeline.mjs REPORT_HTML

import assert from "node:assert/strict";
import { reading } from "./reader.mjs";

reading("the timeline steps through the frames", async (page, text) => {
  assert.equal(await page.locator("#timeline > div").count(), 10);
  const recovery = page.locator("#timeline button", { hasText: "↻" });
  await recovery.click();
  assert.match(await text("#frame"), /Frame 240[\s\S]*generation 2, just recovered[\s\S]*device-lost/);
  await recovery.press("ArrowLeft");
  assert.match(await text("#frame"), /Frames 210 to 239[\s\S]*generation 1/);
});
