// A merged report of f16 and f32 on both pipelines, with a known failure and an unexpected pass. node columns.mjs REPORT_HTML

import assert from "node:assert/strict";
import { reading, shows } from "./reader.mjs";

const cells = (page) => page.locator("#matrix button:visible").evaluateAll((all) => all.map((one) => one.ariaLabel));

reading("the heading is the run's own verdict, and known failures are marked", async (page, text) => {
  assert.match(await text("#verdict"), /^✗ fail: .*4 unexpectedly.*2 known/);
  assert.equal(await page.locator("#matrix button.known").count(), 2);
  assert.equal(await page.locator("#matrix button", { hasText: "unexpected pass" }).count(), 4);
  await page.locator("#matrix button.known").first().click();
  assert.match(await text("#detail"), /known fail tight[\s\S]*Listed as a known failure: too tight for f16/);
});

reading("a search finds words, columns and globs", async (page, text) => {
  for (const typed of ["fog ", "fog-*", "FOG"]) {
    await page.fill("#search", typed);
    assert.equal(await text("#shown"), "1 of 3 cases", typed);
  }
  await page.fill("#search", "hdrp");
  const found = await cells(page);
  assert.deepEqual([found.length, found.filter((label) => !label.includes("hdrp"))], [6, []]);
});

reading("a verdict's filter hides the other cells of a mixed row", async (page) => {
  await page.fill("#search", "tight");
  await page.selectOption("#only", "pass");
  const found = await cells(page);
  assert.deepEqual([found.length, found.filter((label) => !/f32.*: pass$/.test(label))], [2, []]);
});

reading("a case's results stand side by side", async (page) => {
  await page.locator("#matrix button.known").first().click();
  assert.equal(await page.locator("#others canvas").count(), 8);
  await page.locator("#others button.pass").first().click();
  await shows(page, "#detail h2", /pass tight/);
});
