// The top of the page, the matrix of results, and the timings.

const ORDER = ["fail", "blocked", "pass"];
const ways = [...new Set(report.results.map((result) => result.way))];

/** @param {number} index */
function choose(index) {
  history.replaceState(null, "", `#${index}`);
  show(index);
}

/** @type {(style: Verdict, title: string, paragraphs: string[], results: number[]) => HTMLElement} */
function card(style, title, paragraphs, results) {
  const firsts = [
    ...new Map(results.toReversed().map((index) => [report.results[index].caseId, index])).values(),
  ].reverse();
  /** @type {(index: number) => HTMLElement} */
  const link = (index) => {
    const open = () => {
      choose(index);
      byId("detail").focus();
    };
    return make("button", { onclick: open }, report.results[index].caseId);
  };
  const heading = make(
    "h2",
    { className: style },
    `${MARKS[style]} ${title} `,
    make("span", { className: "faint" }, `in ${results.length} of ${report.results.length}`),
  );
  return make(
    "article",
    {},
    heading,
    ...paragraphs.filter(Boolean).map((text) => make("p", {}, text)),
    ...firsts.slice(0, 4).map(link),
    firsts.length > 4 && ` and ${firsts.length - 4} more`,
  );
}

function showFindings() {
  const cards = report.findings.map(({ title, hint, sentences, results, isKnown }) =>
    card(isKnown ? "blocked" : "fail", title, [sentences.join(" "), hint], results),
  );
  for (const [code, group] of Map.groupBy(report.results.keys(), (index) => report.results[index].reason?.code)) {
    if (code) cards.push(card("blocked", code, [report.results[group[0]].reason?.hint ?? ""], group));
  }
  const noted = new Set(report.noted);
  const weak = [...report.results.keys()].filter(
    (index) => noted.has(report.results[index].caseId) && report.results[index].verdict === "pass",
  );
  if (weak.length > 0)
    cards.push(card("pass", "Passes with a note", ["Part of each of these pictures would hide an error."], weak));
  if (report.notTried.count > 0) cards.push(notTriedCard());
  byId("findings").append(...cards);
}

function notTriedCard() {
  const { count, byFeature } = report.notTried;
  return make(
    "article",
    {},
    make("h2", {}, "Not tried ", make("span", { className: "faint" }, `${count} of the cases selected`)),
    make("p", {}, "They need features that the producer lacks. --features declares others."),
    ...byFeature.map(([feature, cases]) =>
      make("details", {}, make("summary", {}, `${feature} (${cases.length})`), cases.join(", ")),
    ),
  );
}

/** The worst cases first. */
function matrixRows() {
  const rows = [...Map.groupBy(report.results.keys(), (index) => report.results[index].caseId)].map(
    ([caseId, indices]) => {
      const cells = ways.map((way) => {
        const index = indices.find((index) => report.results[index].way === way);
        if (index === undefined) return make("td");
        const { verdict, toleranceUsed } = report.results[index];
        const text = `${MARKS[verdict]} ${verdict === "blocked" ? verdict : used(toleranceUsed)}`;
        return make(
          "td",
          {},
          make(
            "button",
            {
              id: `result${index}`,
              className: verdict,
              tabIndex: -1,
              ariaLabel: `${caseId}, ${way}: ${verdict}`,
              onclick: () => choose(index),
            },
            text,
          ),
        );
      });
      const rank = Math.min(...indices.map((index) => ORDER.indexOf(report.results[index].verdict)));
      const shares = indices.flatMap((index) => report.results[index].coverage?.fivePercent ?? []);
      const covered = make("td", { className: "faint" }, shares.length > 0 && percent(Math.min(...shares)));
      return { indices, rank, element: make("tr", {}, make("th", { scope: "row" }, caseId), ...cells, covered) };
    },
  );
  return rows.sort((a, b) => a.rank - b.rank);
}

function showMatrix() {
  const rows = matrixRows();
  const head = make(
    "tr",
    {},
    ...["case, and tolerance used", ...ways, "catches 5%"].map((name) => make("th", { scope: "col" }, name)),
  );
  byId("matrix").append(
    make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows.map((row) => row.element))),
  );
  byId("way").append(...ways.map((way) => make("option", {}, way)));
  const visible = () => [...byId("matrix").querySelectorAll("button")].filter((button) => !button.closest("[hidden]"));

  function filter() {
    const [words, verdict, way] = [byId("search").value.toLowerCase(), byId("only").value, byId("way").value];
    /** @type {(result: Result) => boolean} */
    const matches = (result) =>
      [result.caseId, result.reason?.code, ...result.explanations.map((cause) => cause.title)].some((text) =>
        text?.toLowerCase().includes(words),
      ) &&
      ["all", result.verdict].includes(verdict) &&
      ["", result.way].includes(way);
    for (const { element, indices } of rows) element.hidden = !indices.some((index) => matches(report.results[index]));
    for (const row of [head, ...rows.map((row) => row.element)]) {
      for (const [column, name] of ways.entries()) row.cells[column + 1].hidden = way !== "" && way !== name;
    }
    byId("shown").value = `${rows.filter((row) => !row.element.hidden).length} of ${rows.length} cases`;
    // The table is one stop for the tab key, and the arrow keys move within it.
    for (const [at, button] of visible().entries()) button.tabIndex = at === 0 ? 0 : -1;
  }

  byId("matrix").onkeydown = (event) => {
    const [buttons, from] = [visible(), /** @type {HTMLButtonElement} */ (event.target)];
    const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
    const line = isVertical
      ? buttons.filter((button) => button.closest("td")?.cellIndex === from.closest("td")?.cellIndex)
      : buttons;
    const next =
      line[line.indexOf(from) + ({ ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key] ?? Number.NaN)];
    if (!next) return;
    event.preventDefault();
    [from.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
    next.click();
  };
  for (const id of ["search", "only", "way"]) byId(id).oninput = filter;
  filter();
  const linked = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : -1;
  show(linked in report.results ? linked : (report.findings[0]?.results[0] ?? rows[0].indices[0]));
}

/** @param {[string, Membership]} matrix */
function showTiming([adapter, membership]) {
  const trust = membership.timerResponsive
    ? ""
    : " This adapter's timer does not follow work, so its GPU times cannot be trusted.";
  byId("timing").append(
    make("h2", {}, `Membership timing on ${adapter}`),
    make("p", {}, `Milliseconds. Line and band: the GPU's median and quartiles. Dashed: the CPU's binner.${trust}`),
    timingPlot(membership),
    facts(
      Object.entries(membership.reasons).map(([gate, reasons]) => [
        gate,
        reasons.length ? `✗ no: ${reasons.join(", ")}` : "✓ yes",
      ]),
    ),
  );
}

document.title = `${report.verdict}: forge-parity report`;
byId("verdict").replaceChildren(
  make("span", { className: report.verdict }, `${MARKS[report.verdict]} ${report.verdict}`),
  `: ${report.counts.pass} passed, ${report.counts.fail} failed, ${report.counts.blocked} blocked`,
  report.notTried.count > 0 ? `; ${report.notTried.count} not tried` : "",
);
byId("facts").append(
  ...[
    ...report.adapters,
    ...report.overall,
    report.shard && `shard ${report.shard} of the manifest`,
    report.sourceHead && `commit ${report.sourceHead}${report.sourceDirty ? ", with uncommitted changes" : ""}`,
  ].map((line) => make("div", {}, line)),
);
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
showFindings();
if (report.results.length > 0) showMatrix();
report.matrices.forEach(showTiming);
