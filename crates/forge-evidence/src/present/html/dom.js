// The page's data, and the only ways in which anything is put on it. Strings always become text nodes.

/**
 * @typedef {"pass" | "fail" | "blocked"} Verdict
 * @typedef {{x: number, y: number}} Place
 * @typedef {Place & {step: number, columns: number, rows: number, blobs: number[]}} PreviewGrid
 * @typedef {{title: string, hint: string}} Explanation
 * @typedef {Explanation & {sentences: string[], results: number[], isKnown: boolean}} Finding
 * @typedef {{from: Place, to: Place, ratio: (number | null)[], nonFinitePixels: number}} Residual
 * @typedef {{caseId: string, about: string, required: boolean, way: string, colorDomain: string, verdict: Verdict,
 *   reason: {code: string, detail: string, hint: string} | null, confidence: string, parity: boolean,
 *   toleranceUsed?: number | null, failedPixels?: number, analyticMax?: number, sensitivity?: number | null,
 *   surveyedPixels?: number, judgedPixels?: number,
 *   worstPixel: Place, diagnosis: {residual: Residual | null, budgetsExceeded: string[],
 *     mismatches?: {frame: number, fact: string, expected: unknown, observed: unknown}[]} | null,
 *   explanations: Explanation[], provenance: Record<string, any>, pipelineDistance: {maxRelative: number} | null,
 *   ruling: {status: string, reason: string} | null, pictures: string[], capture: string | null, command: string, grid: PreviewGrid | null, stretches: Stretch[], worstFrame: number | null,
 *   notes: string[], coverage?: Coverage, channels?: string, displacedPixels?: number}} Result
 * @typedef {{onePercent: number, fivePercent: number, twentyFivePercent: number}} Coverage
 * @typedef {{frame: number, frames: number, phase: string, verdict: Verdict, toleranceUsed: number | null,
 *   worstPixel: Place, capture: string, grid: PreviewGrid | null, enabled: boolean, revision: number, reactive: boolean, generation: number,
 *   recovery: boolean, failure: string | null, errors: string[], stage?: string, historyFrames?: number,
 *   historyReset?: string, skyBakes?: number}} Stretch
 * @typedef {{samples: number, lowerQuartileNs: number, medianNs: number, upperQuartileNs: number}} Quartiles
 * @typedef {{lights: number, gpu: Quartiles | null, cpuBinning: Quartiles | null, overflow: boolean}} ByLights
 * @typedef {{byLights: ByLights[], timerResponsive: boolean, reasons: Record<string, string[]>,
 *   counts: {acceptedGpu: number, acceptedControl: number, refused: number}}} Membership
 * @typedef {{adapter: string, backend: string, adapterClass: string}} Adapter
 */

const [overview, ...everyResult] = JSON.parse(byId("data").textContent ?? "");

/**
 * @type {{verdict: Verdict, headline: string[], scale: [number[], string][], sourceHead: string | null, sourceDirty: boolean | null,
 *   shard: string | null, adapters: string[], findings: Finding[],
 *   notTried: {count: number, byFeature: [string, string[]][]},
 *   overall: string[], noted: string[], matrices: [Adapter, Membership][], results: Result[]}}
 */
const report = { ...overview, results: everyResult };

const MARKS = { pass: "✓", fail: "✗", blocked: "■" };

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string | false | null | undefined)[]} children
 */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number | null | undefined} value */
function figure(value, digits = 6) {
  if (value === null || value === undefined) return "none";
  if (!Number.isFinite(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

/** @param {number | null | undefined} share */
function used(share) {
  if (share === undefined) return "";
  if (share === null || !(Math.abs(share) < 1e6)) return "over 1e6×";
  return Math.abs(share) < 10 ? `${Math.round(share * 100)}%` : `${Math.round(share)}×`;
}

/**
 * Rounded down, so that it never claims too much.
 * @param {number} share
 */
function percent(share) {
  return `${Math.floor(share * 100 + 1e-9)}%`;
}

/** @param {[string, Node | string | false | null][]} entries */
function facts(entries) {
  const known = entries.filter(([, value]) => value);
  return make("dl", {}, ...known.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
}

/**
 * @param {[number[], string][]} entries Each an sRGB colour, and what it means.
 */
function legend(entries) {
  const items = entries.map(([color, name]) => {
    const swatch = make("i");
    swatch.style.background = `rgb(${color.join(" ")})`;
    return make("li", {}, swatch, name);
  });
  return make("ul", { className: "legend" }, ...items);
}

/**
 * @param {string} caption
 * @param {(Node | string)[]} headings
 * @param {HTMLElement[]} rows
 */
function table(caption, headings, rows) {
  const head = make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading)));
  return make(
    "table",
    {},
    caption && make("caption", {}, caption),
    make("thead", {}, head),
    make("tbody", {}, ...rows),
  );
}

/**
 * How a result is marked. A known failure is still a failure, but it is not new.
 * @param {Result} result
 */
function standing({ verdict, ruling }) {
  if (ruling?.status === "known-failure") return { style: "known", mark: "○", words: `known ${verdict}` };
  if (ruling) return { style: "fail", mark: MARKS.fail, words: ruling.status.replace("-", " ") };
  return { style: verdict, mark: MARKS[verdict], words: verdict };
}
