// Steps through the lifecycle's timeline in real Chromium: node timeline.mjs REPORT_HTML

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { findChromium } from "../../producers/host/src/chromium.mjs";

const { chromium } = createRequire(new URL("../../producers/host/", import.meta.url))("playwright-core");
const browser = await chromium.launch({ executablePath: findChromium() });
const page = await browser.newPage();
await page.goto(pathToFileURL(process.argv[2]).href);

assert.equal(await page.locator("#timeline > div").count(), 10);
const recovery = page.locator("#timeline button", { hasText: "↻" });
await recovery.click();
assert.match(
  await page.locator("#frame").innerText(),
  /Frame 240[\s\S]*generation 2, just recovered[\s\S]*device-lost/,
);
await recovery.press("ArrowLeft");
assert.match(await page.locator("#frame").innerText(), /Frames 210 to 239[\s\S]*generation 1/);
await browser.close();
