// Uses a report's page in real Chromium, as a reader would: node page.mjs REPORT_HTML

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { findChromium } from "../../producers/host/src/chromium.mjs";

const { chromium } = createRequire(new URL("../../producers/host/", import.meta.url))("playwright-core");
const browser = await chromium.launch({ executablePath: findChromium() });
const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
const [errors, requests] = [[], []];
page.on("pageerror", (error) => errors.push(error.message));
page.on("request", (request) => requests.push(request.url()));
await page.goto(pathToFileURL(process.argv[2]).href);
const text = (selector) => page.locator(selector).innerText();
const picture = () =>
  page
    .locator("canvas")
    .nth(1)
    .evaluate((canvas) => canvas.toDataURL());

assert.match(await text("#findings"), /decay \(exponent 1\)/);
assert.match(await text("#detail h2"), /fail many-lights/, "the first failure is open");
assert.match(await text("#pixel"), /too (high|low)/);
assert.notEqual(await page.locator("#row .crosses").getAttribute("d"), "");

await page
  .locator("canvas")
  .first()
  .hover({ position: { x: 1, y: 1 } });
assert.match(await text("#pixel"), /Pixel 0,0 .*inside[\s\S]*expected\s+0.02\s+0.03\s+0.05\s+1/);
await page.locator(".frame").first().press("ArrowRight");
assert.match(await text("#pixel"), /Pixel 1,0/);

const [before, width] = [await picture(), (await page.locator("canvas").first().boundingBox()).width];
await page.locator("#exposure").press("ArrowRight");
await page.locator("#zoom").press("ArrowRight");
assert.notEqual(await picture(), before);
assert.ok((await page.locator("canvas").first().boundingBox()).width > 1.8 * width);

await page.locator("#matrix button").first().press("ArrowDown");
assert.match(await text("#detail h2"), /blocked <\/script><img src=x onerror=alert\(1\)>/);
assert.equal(await page.locator("img, b").count(), 0, "users' text stays text");
await page.fill("#search", "decay");
assert.equal(await text("#shown"), "1 of 3 cases");
await page.fill("#search", "");
await page.selectOption("#only", "pass");
assert.equal(await page.locator("#matrix tbody tr:visible th").innerText(), "grazing");

const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const light = await paper();
await page.click("#theme");
assert.notEqual(await paper(), light);

assert.deepEqual([errors, requests.filter((url) => !url.startsWith("blob:")).length], [[], 1]);
await browser.close();
