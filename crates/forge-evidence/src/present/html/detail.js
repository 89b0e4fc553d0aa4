// Everything about one result.

/** @param {Result} result */
function verdictOf({ reason, diagnosis, explanations, failedPixels, notes }) {
  const lines = explanations.map(({ title, hint }) => make("p", {}, make("strong", {}, title), `: ${hint}`));
  if (reason) lines.push(make("p", {}, make("strong", {}, reason.code), `: ${reason.detail}. Hint: ${reason.hint}`));
  if (diagnosis?.budgetsExceeded.length)
    lines.push(make("p", {}, `Over the case's budget for ${diagnosis.budgetsExceeded.join(" and ")}.`));
  if (diagnosis?.residual) {
    const { from, to, ratio, nonFinitePixels } = diagnosis.residual;
    const lead = ["No known fault fits. ", "", "Each of those fits. "][Math.min(explanations.length, 2)];
    const where = `Wrong pixels: ${failedPixels}, between ${from.x},${from.y} and ${to.x},${to.y}${nonFinitePixels ? `; ${nonFinitePixels} not finite` : ""}`;
    lines.push(
      make(
        "p",
        {},
        `${lead}${where}. Observed / expected RGB there is ${ratio.map((value) => figure(value, 4)).join(", ")}.`,
      ),
    );
  }
  return [...lines, ...notes.map((note) => make("p", {}, note))];
}

/** @param {Result} result */
function provenanceOf(result) {
  const { provenance: from, sensitivity, coverage, capture, pipelineDistance } = result;
  /** @type {{domain: string, format: string}[]} */
  const stages = from.stages;
  return facts([
    ["Confidence", `${result.confidence}${result.parity ? "; parity with three.js" : ""}`],
    ["Sensitivity", typeof sensitivity === "number" && `a gain error of ${figure(sensitivity * 100, 2)}% would fail`],
    [
      "Coverage",
      coverage !== undefined &&
        `${percent(coverage.fivePercent)} of the subject would catch an error of 5%; ${percent(coverage.onePercent)} one of 1%, and ${percent(coverage.twentyFivePercent)} one of 25%`,
    ],
    ["Channels judged", result.channels ?? null],
    [
      "Displaced pixels",
      !!result.displacedPixels && `${result.displacedPixels} pass as another surface than their centre's`,
    ],
    ["Largest error", result.analyticMax !== undefined && figure(result.analyticMax, 3)],
    ["From urp", pipelineDistance && `at most ${figure(pipelineDistance.maxRelative, 2)} of a pixel's value`],
    ["Producer", `${from.producer} ${from.producerVersion}`],
    ["Adapter", `${from.adapter}, ${from.backend}, ${from.adapterClass}`],
    ["Driver", from.driver],
    ["Stages", stages.map(({ domain, format }) => `${domain} ${format}`).join(" → ")],
    ["Authority", from.authorityId && `${from.authorityId}, ${from.authorityHash.slice(0, 12)}`],
    ["Capture", capture && make("a", { href: `./${capture}` }, capture)],
  ]);
}

/** @param {number} index */
function show(index) {
  const result = report.results[index];
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  document.getElementById(`result${index}`)?.setAttribute("aria-current", "true");
  const images = make("div");
  byId("detail").replaceChildren(
    make(
      "h2",
      {},
      make("span", { className: result.verdict }, `${MARKS[result.verdict]} ${result.verdict}`),
      ` ${result.caseId}`,
    ),
    make(
      "p",
      { className: "faint" },
      [result.way, result.colorDomain, result.required ? "" : "optional", result.about].filter(Boolean).join(" · "),
    ),
    ...verdictOf(result),
    ...(result.stretches.length
      ? timeline(result, ({ grid, worstPixel, stage }) => {
          const colorDomain = stage === "tone" ? "linearLdr" : stage ? "linearHdr" : result.colorDomain;
          fill(images, { ...result, grid, worstPixel, colorDomain });
        })
      : []),
    images,
    make("h3", {}, "Provenance"),
    provenanceOf(result),
    make("h3", {}, result.command.startsWith("cd ") ? "To reproduce" : "To reproduce, from this page's folder"),
    make("pre", { tabIndex: 0 }, result.command),
  );
  if (!result.stretches.length) fill(images, result);
}

let fillings = 0;

/**
 * @param {HTMLElement} holder
 * @param {Result} result
 */
async function fill(holder, result) {
  const turn = ++fillings;
  if (result.grid) {
    const [expected, observed, share, band] = await Promise.all(result.grid.blobs.map(unpack));
    const planes = { expected, observed, share, band };
    if (turn === fillings)
      holder.replaceChildren(...pictures(result, result.grid, planes), ...rowPlot(result, result.grid, planes));
  } else if (result.capture) {
    holder.replaceChildren(
      make(
        "p",
        { className: "faint" },
        "The page is too large to hold these pixels. The pictures are beside the capture.",
      ),
    );
  }
}
