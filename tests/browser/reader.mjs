// Opens the page that the command line names in real Chromium, afresh for each test.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { findChromium } from "../../producers/host/src/chromium.mjs";

const { chromium } = createRequire(new URL("../../producers/host/", import.meta.url))("playwright-core");
const browser = await chromium.launch({ executablePath: findChromium() });
after(() => browser.close());

export const address = pathToFileURL(process.argv[2]).href;
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true };

/** Also holds the page to raising no error and fetching nothing. */
export function reading(name, steps, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, ...options });
    const [errors, requests] = [[], []];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(address);
    await steps(page, (selector) => page.locator(selector).innerText());
    assert.deepEqual([errors, requests.filter((url) => !url.startsWith(address))], [[], []]);
    await page.close();
  });
}

/** Waits for it, because pictures are unpacked after the rest is shown. */
export function shows(page, selector, pattern) {
  return page.locator(selector).filter({ hasText: pattern }).waitFor({ timeout: 20_000 });
}

export function picture(page, pane) {
  const canvas = page.locator(".zoomed canvas").nth(pane);
  return canvas.evaluate((element) => element.toDataURL());
}
