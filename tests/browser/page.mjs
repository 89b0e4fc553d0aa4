// A report of captures: one with a wrong falloff, one right, one of NaNs and one missing. node page.mjs REPORT_HTML

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { address, PHONE, picture, reading, shows } from "./reader.mjs";

async function openWrongFalloff(page) {
  await page.locator("#findings button", { hasText: "many-lights" }).click();
  await shows(page, "#pixel", /too (high|low)/);
}

reading("a failing pixel shows its accepted range, and the matrix's figure", async (page, text) => {
  assert.match(await text("#findings"), /decay \(exponent 1\)/);
  await openWrongFalloff(page);
  assert.match(await text("#pixel thead"), /✗ (red|green|blue)[\s\S]*alpha/);
  const column = await page
    .locator("#pixel .wrong")
    .first()
    .evaluate((cell) => cell.cellIndex);
  const value = async (name) => {
    const row = page.locator("#pixel tr", { has: page.getByRole("rowheader", { name, exact: true }) });
    return Number(await row.locator("th, td").nth(column).innerText());
  };
  const [expected, low, high, observed, difference] = await Promise.all(
    ["expected", "accepted from", "to", "observed", "difference"].map(value),
  );
  assert.ok(low < expected && expected < high && (observed < low || observed > high));
  assert.ok(Math.abs(difference / (observed - expected) - 1) < 0.01);
  const [, used] = (await text("#pixel")).match(/It uses (.+) of its tolerance/);
  assert.equal(await text("#matrix [aria-current]"), `✗ ${used}`);
  assert.notEqual(await page.locator("#row .crosses").getAttribute("d"), "");
});

reading("a click pins a pixel, and one control returns to the worst", async (page, text) => {
  await openWrongFalloff(page);
  const [worst, canvas] = [await text("#pixel"), page.locator(".zoomed canvas").first()];
  await canvas.hover({ position: { x: 1, y: 1 } });
  assert.match(await text("#pixel"), /Pixel 0,0: .*inside[\s\S]*expected\s+0.02\s+0.03\s+0.05\s+1/);
  await page.mouse.move(0, 0);
  assert.equal(await text("#pixel"), worst);
  await canvas.click({ position: { x: 1, y: 1 } });
  await page.mouse.move(0, 0);
  assert.match(await text("#pixel"), /Pixel 0,0 \(pinned\)/);
  await page.click("#worst");
  assert.equal(await text("#pixel"), worst);
});

reading("the difference has the colours of difference.png", async (page) => {
  await openWrongFalloff(page);
  const file = await page.evaluate(() => report.results.find(({ caseId }) => caseId === "many-lights").pictures[2]);
  const png = [...readFileSync(join(dirname(process.argv[2]), file))];
  const ofFile = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const { width, height } = document.querySelector(".zoomed canvas");
    const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    context.imageSmoothingEnabled = false;
    context.drawImage(image, 0, 0, width, height);
    return context.canvas.toDataURL();
  }, png);
  assert.equal(await picture(page, 2), ofFile);
});

reading("flip, coverage, exposure and zoom each change what is shown", async (page, text) => {
  await openWrongFalloff(page);
  const [observed, difference] = [await picture(page, 1), await picture(page, 2)];
  assert.notEqual(await picture(page, 0), observed);
  await page.click("#flip");
  assert.equal(await picture(page, 0), observed);
  await page.selectOption("#map", "coverage");
  assert.notEqual(await picture(page, 2), difference);
  assert.match(await text("#images"), /catches 1%/);
  await page.locator("#exposure").press("ArrowRight");
  assert.notEqual(await picture(page, 0), observed);
  const width = async () => (await page.locator(".zoomed").first().boundingBox()).width;
  const unzoomed = await width();
  await page.locator("#zoom").press("ArrowRight");
  assert.ok((await width()) > 1.8 * unzoomed);
});

reading(
  "a pasted link opens its result and filters, scrolls to it, and Back undoes it",
  async (page, text) => {
    await openWrongFalloff(page);
    assert.match(page.url(), /#case=many-lights&way=/);
    await page.evaluate(() => scrollTo(0, 0));
    await page.goto(`${address}#case=grazing&verdict=pass`);
    await shows(page, "#detail h2", /pass grazing/);
    assert.equal(await text("#shown"), "1 of 4 cases");
    assert.ok((await page.locator("#detail h2").boundingBox()).y < 700);
    await page.goBack();
    await shows(page, "#detail h2", /fail many-lights/);
    assert.equal(await text("#shown"), "4 of 4 cases");
  },
  PHONE,
);

reading(
  "at 390 px nothing is off screen, a plot's text keeps its size, and a tap pins a pixel",
  async (page, text) => {
    await openWrongFalloff(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    const numbers = await page.locator("#pixel table").boundingBox();
    assert.ok(numbers.x + numbers.width <= 390);
    assert.ok((await page.locator("#row text").first().boundingBox()).height >= 10);
    const canvas = page.locator(".zoomed canvas").first();
    await canvas.tap({ position: { x: 20, y: 20 } });
    assert.match(await text("#pixel"), /\(pinned\)/);
  },
  PHONE,
);

reading(
  "the keyboard alone chooses a result and a pixel, and copies the command",
  async (page, text) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
        assert.ok(presses < 40, `Tab never reaches ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("#matrix button");
    for (const _ of [1, 2, 3]) await page.keyboard.press("ArrowDown");
    await shows(page, "#pixel", /\(the worst\): ✓/);
    assert.match(await text("#detail h2"), /pass grazing/);
    await tabTo(".frame");
    await page.keyboard.press("ArrowUp");
    assert.match(await text("#pixel"), /\(pinned\)/);
    await tabTo("#copy");
    await page.keyboard.press("Enter");
    await shows(page, "#copy", "Copied");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await text("#detail pre"));
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

reading("a blocked result's card has its reason and its mend, and users' text stays text", async (page, text) => {
  const card = page.locator("article", { has: page.locator("h2.blocked") });
  assert.match(await card.innerText(), /capture-missing[\s\S]*To mend it: /);
  await card.locator("button").click();
  assert.match(await text("#detail h2"), /blocked <\/script><img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator("img, b").count(), 0);
});

reading("NaN is told in plain words", async (page, text) => {
  await page.goto(`${address}#case=unlit-layout`);
  await shows(page, "#pixel", /red is not a number \(NaN\)/);
  assert.match(await text("#detail"), /came back as NaN or infinity/);
  assert.doesNotMatch(await text("#detail"), /none, none/);
});

reading("the theme can be changed", async (page) => {
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await page.click("#theme");
  assert.notEqual(await paper(), light);
});
