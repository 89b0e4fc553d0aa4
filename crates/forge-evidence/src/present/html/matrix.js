// The table of results, and its filters.

const ORDER = ["fail", "blocked", "known", "pass"];
const ways = [...new Set(report.results.map((result) => result.way))];
/** By the name that a link gives each. */
const FILTERS = { find: byId("search"), verdict: byId("only"), column: byId("way") };

/** One for each result. */
const resultButtons = report.results.map((result, index) => {
  const { style, mark, words } = standing(result);
  const isUnusual = result.verdict === "blocked" || result.ruling;
  const text = [mark, isUnusual && words, result.verdict !== "blocked" && used(result.toleranceUsed)];
  const ariaLabel = `${result.caseId}, ${result.way}: ${words}`;
  const properties = { className: style, tabIndex: -1, ariaLabel, onclick: () => choose(index) };
  return make("button", properties, text.filter(Boolean).join(" "));
});

/** The worst cases first. */
const matrixRows = [...Map.groupBy(report.results.keys(), (index) => report.results[index].caseId)]
  .map(([caseId, indices]) => {
    const results = indices.map((index) => report.results[index]);
    const cells = ways.map((way) =>
      make("td", {}, resultButtons[indices[results.findIndex((own) => own.way === way)]]),
    );
    const shares = results.flatMap((result) => result.coverage?.fivePercent ?? []);
    const covered = make("td", { className: "faint" }, shares.length > 0 && percent(Math.min(...shares)));
    const rank = Math.min(...results.map((result) => ORDER.indexOf(standing(result).style)));
    return { indices, rank, element: make("tr", {}, make("th", { scope: "row" }, caseId), ...cells, covered) };
  })
  .sort((a, b) => a.rank - b.rank);

/**
 * Every word must be found. One with * or ? is a glob, which must match the whole of an id, a cause or a column's word.
 * @param {string} typed
 * @returns {(result: Result) => boolean}
 */
function searchFor(typed) {
  const patterns = (typed.match(/\S+/g) ?? []).map((word) => {
    const source = word
      .replace(/[^\w*?]/g, "\\$&")
      .replace(/\*+/g, ".*")
      .replaceAll("?", ".");
    return new RegExp(/[*?]/.test(word) ? `^${source}$` : source, "i");
  });
  return ({ caseId, way, reason, ruling, explanations }) => {
    const causes = explanations.map((cause) => cause.title);
    const texts = [caseId, ...way.split(" · "), reason?.code ?? "", ruling?.status ?? "", ...causes];
    return patterns.every((pattern) => texts.some((text) => pattern.test(text)));
  };
}

function visibleButtons() {
  return [...byId("matrix").querySelectorAll("button")].filter((button) => !button.closest("[hidden]"));
}

/** The table is one stop for the tab key, and the arrow keys move within it. */
function keepOneTabStop() {
  const visible = visibleButtons();
  const stop = visible.find((button) => button.ariaCurrent) ?? visible[0];
  for (const button of resultButtons) button.tabIndex = button === stop ? 0 : -1;
}

function filterMatrix() {
  const [isFound, verdict, column] = [searchFor(FILTERS.find.value), FILTERS.verdict.value, FILTERS.column.value];
  for (const [index, result] of report.results.entries()) {
    const hasVerdict = ["all", result.verdict, standing(result).style].includes(verdict);
    resultButtons[index].hidden = !(isFound(result) && hasVerdict && ["", result.way].includes(column));
  }
  for (const { element, indices } of matrixRows) element.hidden = indices.every((index) => resultButtons[index].hidden);
  const shownWays = new Set(report.results.filter((_, index) => !resultButtons[index].hidden).map(({ way }) => way));
  for (const row of byId("matrix").querySelectorAll("tr")) {
    for (const [at, way] of ways.entries()) row.cells[at + 1].hidden = !shownWays.has(way);
  }
  byId("shown").value = `${matrixRows.filter((row) => !row.element.hidden).length} of ${matrixRows.length} cases`;
  keepOneTabStop();
}

/** @param {number} index */
function markChosen(index) {
  for (const [at, button] of resultButtons.entries()) button.ariaCurrent = at === index ? "true" : null;
  keepOneTabStop();
}

/** @param {KeyboardEvent} event */
function moveInMatrix(event) {
  if (!(event.key in ARROWS)) return;
  const [from, [across, down]] = [/** @type {HTMLButtonElement} */ (event.target), ARROWS[event.key]];
  const column = from.closest("td")?.cellIndex;
  const line = visibleButtons().filter((button) => across !== 0 || button.closest("td")?.cellIndex === column);
  const next = line[line.indexOf(from) + across + down];
  event.preventDefault();
  next?.focus();
  next?.click();
}

function showMatrix() {
  const headings = ["case, and tolerance used", ...ways, "catches 5%"];
  byId("matrix").append(
    table(
      "",
      headings,
      matrixRows.map((row) => row.element),
    ),
  );
  byId("matrix").onkeydown = moveInMatrix;
  FILTERS.column.append(...ways.map((way) => make("option", {}, way)));
  for (const [name, control] of Object.entries(FILTERS)) {
    control.oninput = () => {
      // Each letter that is typed would otherwise be a step for Back.
      writeLink({ [name]: name === "verdict" && control.value === "all" ? "" : control.value }, name !== "find");
      filterMatrix();
    };
  }
}
