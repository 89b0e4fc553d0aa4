// Everything about one result.

/**
 * @param {Result} result
 * @param {Residual} residual
 */
function residualOf(
  { explanations, failedPixels = 0, judgedPixels, worstFrame },
  { from, to, ratio, nonFinitePixels },
) {
  const among = judgedPixels ? ` of the ${judgedPixels} judged` : "";
  const pixels = failedPixels === 1 ? "1 pixel is" : `${failedPixels}${among} pixels are`;
  const sentences = [
    ["No known fault fits.", "", "Each of those fits."][Math.min(explanations.length, 2)],
    `${worstFrame === null ? "" : `In frame ${worstFrame}, the worst, `}${pixels} wrong, between ${from.x},${from.y} and ${to.x},${to.y}.`,
    nonFinitePixels > 0 && `${nonFinitePixels} of them came back as NaN or infinity, which no interval holds.`,
    ratio.every((value) => value !== null) &&
      `Red, green and blue there are ${ratio.map((value) => figure(value, 4)).join(", ")} times what they should be.`,
  ];
  return make("p", {}, sentences.filter(Boolean).join(" "));
}

/** @param {Result} result */
function verdictOf(result) {
  const { reason, ruling, diagnosis, explanations, notes } = result;
  /** @type {(lead: string, text: string) => HTMLElement} */
  const line = (lead, text) => make("p", {}, make("strong", {}, lead), `: ${text}`);
  return [
    ...(ruling ? [line("Listed as a known failure", ruling.reason)] : []),
    ...explanations.map(({ title, hint }) => line(title, hint)),
    ...(reason ? [line(reason.code, reason.detail), line("To mend it", reason.hint)] : []),
    ...(diagnosis?.budgetsExceeded.length ? [line("Over budget", diagnosis.budgetsExceeded.join(" and "))] : []),
    ...(diagnosis?.mismatches ?? []).map(({ frame, fact, expected, observed }) =>
      line(`Frame ${frame}`, `${fact} is ${JSON.stringify(observed)}, and should be ${JSON.stringify(expected)}`),
    ),
    ...(diagnosis?.residual ? [residualOf(result, diagnosis.residual)] : []),
    ...notes.map((note) => make("p", {}, note)),
  ];
}

/** @param {Result} result */
function provenanceOf(result) {
  const { provenance: from, sensitivity, coverage, pipelineDistance } = result;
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
    [
      "Surveyed",
      !!result.surveyedPixels &&
        `these figures are from ${result.surveyedPixels} pixels; --measure-all takes them from all`,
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
  ]);
}

/** @param {string} command */
function commandOf(command) {
  const [text, button] = [
    make("pre", { tabIndex: 0 }, command),
    make("button", { id: "copy", ariaLive: "polite" }, "Copy"),
  ];
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
  };
  return make("div", { className: "command" }, text, button);
}

/**
 * The same case as every producer, adapter and pipeline drew it.
 * @param {Result} chosen
 */
function sideBySide(chosen) {
  const others = [...report.results.entries()].filter(([, result]) => result.caseId === chosen.caseId);
  if (others.length < 2) return [];
  const figures = others.map(([index, result]) => {
    const { style, mark } = standing(result);
    const label = `${mark} ${result.way} ${used(result.toleranceUsed)}`;
    const element = make("figure", {}, make("button", { className: style, onclick: () => choose(index) }, label));
    const { grid } = result;
    if (!grid) element.append(...result.pictures.slice(1).map(pictureFile));
    for (const picture of grid ? ["observed", "difference"] : []) {
      const canvas = make("canvas", { width: grid?.columns, height: grid?.rows, role: "img", ariaLabel: picture });
      element.append(canvas);
      if (grid) planesOf(grid).then((planes) => paint(canvas, planes, picture, result.colorDomain, 0));
    }
    return element;
  });
  return [make("h3", {}, "Side by side: observed, and its difference"), make("div", { id: "others" }, ...figures)];
}

/** @param {string} path */
function pictureFile(path) {
  return make("img", { src: `./${path}`, alt: path.split("/").pop() });
}

/**
 * @param {number} index
 * @param {number} [frame] Of a sequence; by default its worst.
 */
function show(index, frame) {
  const result = report.results[index];
  const { style, mark, words } = standing(result);
  const [images, capture, view] = [make("div", { id: "images" }), make("p", { id: "capture" }), freshView()];
  /** @param {Result} shown */
  const showFrame = (shown) => {
    capture.replaceChildren(
      ...(shown.capture ? ["Capture: ", make("a", { href: `./${shown.capture}` }, shown.capture)] : []),
    );
    fill(images, shown, view);
  };
  /** @type {(stretch: Stretch, isOpening: boolean) => void} */
  const showStretch = ({ grid, worstPixel, stage, capture, frame }, isOpening) => {
    if (!isOpening) writeLink({ case: result.caseId, way: result.way, frame: String(frame) }, false);
    const colorDomain = stage === "tone" ? "linearLdr" : stage ? "linearHdr" : result.colorDomain;
    // The pictures in the folder are of the worst frame alone.
    const pictures = capture === result.capture ? result.pictures : [];
    showFrame({ ...result, grid, worstPixel, colorDomain, capture, pictures });
  };
  // Where only its facts are wrong, every frame's pixels may pass.
  const wrongFact = result.diagnosis?.residual ? undefined : result.diagnosis?.mismatches?.[0]?.frame;
  const context = [result.way, result.colorDomain, result.required ? "" : "optional", result.about];

  markChosen(index);
  byId("detail").replaceChildren(
    make("h2", {}, make("span", { className: style }, `${mark} ${words}`), ` ${result.caseId}`),
    make("p", { className: "faint" }, context.filter(Boolean).join(" · ")),
    ...verdictOf(result),
    ...(result.stretches.length ? timeline(result, frame ?? wrongFact ?? result.worstFrame ?? 0, showStretch) : []),
    images,
    capture,
    ...sideBySide(result),
    make("h3", {}, "Provenance"),
    provenanceOf(result),
    make("h3", {}, result.command.startsWith("cd ") ? "To reproduce" : "To reproduce, from this page's folder"),
    commandOf(result.command),
  );
  if (!result.stretches.length) showFrame(result);
}

let fillings = 0;

/**
 * @param {HTMLElement} holder
 * @param {Result} result
 * @param {View} view
 */
async function fill(holder, result, view) {
  const turn = ++fillings;
  if (result.grid) {
    const planes = await planesOf(result.grid);
    if (turn !== fillings) return;
    holder.replaceChildren(...pictures(result, result.grid, planes, view), ...rowPlot(result, result.grid, planes));
  } else if (result.capture) {
    const note = "The page has no room for this result's numbers. The command below makes a page that has them.";
    holder.replaceChildren(
      make("div", { className: "pictures" }, ...result.pictures.map(pictureFile)),
      make("p", { className: "faint" }, note),
    );
  }
}
