// The timing matrix's report. node timing.mjs REPORT_HTML

import assert from "node:assert/strict";
import { reading } from "./reader.mjs";

reading("the table has medians, counts and which is faster", async (page, text) => {
  assert.match(await text("#timing caption"), /16 GPU attempts and 2 controls were accepted, and 2 refused/);
  const rows = await page.locator("#timing tbody tr").allInnerTexts();
  assert.equal(rows.length, 4);
  for (const row of rows)
    assert.match(row, /[\d.]+ [µm]s\s+[1-9]\d*\s+[\d.]+ [µm]s\s+[1-9]\d*\s+(GPU|CPU|too close|unknown)/);
});

reading("a timer that does not follow work is the first thing said", async (page, text) => {
  await page.evaluate(() => {
    const [adapter, membership] = report.matrices[0];
    byId("timing").replaceChildren();
    showTiming([adapter, { ...membership, timerResponsive: false }]);
  });
  assert.match(await text("#timing h2 + .warning"), /cannot be trusted/);
  assert.doesNotMatch(await text("#timing tbody"), /GPU,|CPU,/);
});
