// Rewrites the measured tables of docs/engines.md: node table.mjs [--models] REPORT.json...

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

/**
 * @typedef {{caseId: string, producer: string, convention: string, format: string | null, verdict: string,
 *   reason: {code: string} | null, provenance?: {producerVersion?: string, adapter?: string, driver?: string}}} Result
 */

const PAGE = new URL("../../docs/engines.md", import.meta.url);
const CASES = new URL("../../cases/", import.meta.url);

/** The bundled cases' ids, by group. */
function readGroups() {
  const folders = readdirSync(CASES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const files = readdirSync(new URL(`${name}/`, CASES)).filter((file) => file.endsWith(".json"));
    return { name, ids: new Set(files.map((file) => file.slice(0, -".json".length))) };
  });
}

/** @param {string} reportFile */
function readRun(reportFile) {
  /** @type {{results: Result[]}} */
  const { results } = JSON.parse(readFileSync(reportFile, "utf8"));
  const unsupported = results.filter((result) => result.reason?.code === "case-unsupported");
  const tried = results.filter((result) => !unsupported.includes(result));
  const drawn = tried.find((result) => result.verdict !== "blocked");
  if (!drawn) throw new Error(`${reportFile} has no case that was drawn.`);
  const { producerVersion, adapter, driver } = drawn.provenance ?? {};
  return {
    title: `${drawn.producer} ${producerVersion}`,
    convention: drawn.convention,
    adapter,
    driver,
    tried,
    unsupported,
  };
}

/** @param {Result[]} results */
function tally(results) {
  if (results.length === 0) return "–";
  const count = (/** @type {string} */ verdict) => results.filter((result) => result.verdict === verdict).length;
  const failed = count("fail") > 0 ? `, **${count("fail")} fail**` : "";
  const blocked = count("blocked") > 0 ? `, ${count("blocked")} blocked` : "";
  return `${count("pass")}${failed}${blocked}`;
}

/** @param {unknown[][]} rows The first is the heading. */
function markdown([heading, ...rows]) {
  const line = (/** @type {unknown[]} */ cells) => `| ${cells.join(" | ")} |`;
  return [line(heading), `|${"---|".repeat(heading.length)}`, ...rows.map(line)].join("\n");
}

/** @param {ReturnType<typeof readRun>[]} runs */
function groupTable(runs) {
  const rows = readGroups().flatMap(({ name, ids }) => {
    const cells = runs.map((run) => run.tried.filter((result) => ids.has(result.caseId)));
    return cells.some((cell) => cell.length > 0) ? [[`\`${name}\``, ids.size, ...cells.map(tally)]] : [];
  });
  const heading = ["Group", "Cases", ...runs.map((run) => run.title)];
  return markdown([heading, ...rows, ["All", "", ...runs.map((run) => tally(run.tried))]]);
}

/** @param {ReturnType<typeof readRun>[]} runs */
function runTable(runs) {
  const rows = runs.map(({ title, convention, adapter = "", driver, tried }) => {
    const failures = tried.filter((result) => result.verdict !== "pass").map((result) => `\`${result.caseId}\``);
    const device = /swiftshader/i.test(adapter) ? "SwiftShader" : adapter;
    return [title, `\`${convention}\``, `${device}; ${driver}`, failures.join(", ")];
  });
  return markdown([["Engine", "Convention", "Drawn on", "Did not pass"], ...rows]);
}

/** @param {ReturnType<typeof readRun>[]} runs */
function modelTable(runs) {
  const rows = runs.map(({ title, tried, unsupported }) => {
    const judged = tried.filter((result) => !result.reason?.code.startsWith("gltf-"));
    const failures = judged.filter((result) => result.verdict !== "pass");
    const named = (/** @type {Result[]} */ results) => results.map((result) => `\`${result.caseId}\``).join(", ");
    return [title, tally(judged), named(failures), named(unsupported), tried.length - judged.length];
  });
  return markdown([["Engine", "Passed", "Did not pass", "Beyond its loader", "Refused at import"], ...rows]);
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { models: { type: "boolean" } } });
const runs = positionals.map(readRun);
const tables = values.models ? [modelTable(runs)] : [groupTable(runs), runTable(runs)];
const opening = `<!-- scripts/engines writes ${values.models ? "models " : ""}from here -->`;
const measured = new RegExp(`(?<=${opening}\n).*?(?=<!-- to here -->)`, "s");
const page = readFileSync(PAGE, "utf8");
if (!measured.test(page)) throw new Error("docs/engines.md has lost the comments that mark its tables.");
writeFileSync(
  PAGE,
  page.replace(measured, () => `\n${tables.join("\n\n")}\n\n`),
);
