// The top of the page, and what a link opens.

/** @param {number} index */
function choose(index) {
  const { caseId, way } = report.results[index];
  writeLink({ case: caseId, way, frame: "" }, true);
  show(index);
}

function followLink() {
  const link = readLink();
  FILTERS.find.value = link.find ?? "";
  FILTERS.verdict.value = ORDER.includes(link.verdict ?? "") ? String(link.verdict) : "all";
  FILTERS.column.value = ways.includes(link.column ?? "") ? String(link.column) : "";
  filterMatrix();
  const linked = linkedResult(link);
  const frame = /^\d+$/.test(link.frame ?? "") ? Number(link.frame) : undefined;
  show(linked >= 0 ? linked : (report.findings[0]?.results[0] ?? matrixRows[0].indices[0]), frame);
  if (linked >= 0) {
    resultButtons[linked].scrollIntoView({ block: "center", inline: "nearest" });
    byId("detail").scrollIntoView();
  } else if (link.case) {
    byId("detail").prepend(make("p", { className: "warning" }, `This run has no case ${link.case}.`));
  }
}

/** @type {(style: Verdict | "known", title: string, paragraphs: string[], results: number[]) => HTMLElement} */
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
    `${style === "known" ? "○" : MARKS[style]} ${title} `,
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
    card(isKnown ? "known" : "fail", title, [sentences.join(" "), hint], results),
  );
  const blocked = [...report.results.keys()].filter((index) => standing(report.results[index]).style === "blocked");
  for (const group of Map.groupBy(blocked, (index) => report.results[index].reason?.code).values()) {
    const { caseId, reason } = report.results[group[0]];
    if (reason)
      cards.push(card("blocked", reason.code, [`${caseId}: ${reason.detail}.`, `To mend it: ${reason.hint}.`], group));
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

document.title = `${report.headline[0]}: forge-parity report`;
byId("verdict").replaceChildren(
  make("span", { className: report.verdict }, `${MARKS[report.verdict]} ${report.headline[0]}`),
  report.headline[1],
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
report.matrices.forEach(showTiming);
if (report.results.length > 0) {
  // The browser would otherwise scroll back over what a link has brought into view.
  history.scrollRestoration = "manual";
  showMatrix();
  followLink();
  addEventListener("popstate", followLink);
}
