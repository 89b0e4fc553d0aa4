// The address holds all that is chosen, by name, so that a link still works in the next run's page.

/** @typedef {Partial<Record<"case" | "way" | "frame" | "find" | "verdict" | "column", string>>} Link */

/** @returns {Link} */
function readLink() {
  // The first release's links were the numbers of results.
  const numbered = /^#\d+$/.test(location.hash) && report.results[Number(location.hash.slice(1))];
  if (numbered) return { case: numbered.caseId, way: numbered.way };
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/**
 * @param {Link} changes An empty value removes its field.
 * @param {boolean} isStep Whether Back should undo it.
 */
function writeLink(changes, isStep) {
  const fields = Object.entries({ ...readLink(), ...changes }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(fields)}`;
  if (hash !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", hash);
}

/**
 * The index of the result that it names, or else of another of the same case; −1 if there is none.
 * @param {Link} link
 */
function linkedResult(link) {
  const exact = report.results.findIndex(({ caseId, way }) => caseId === link.case && way === link.way);
  return exact >= 0 ? exact : report.results.findIndex(({ caseId }) => caseId === link.case);
}
