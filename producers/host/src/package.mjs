// Finds the npm packages that a producer runs, and identifies an engine's code.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

/**
 * An engine's package. A checkout has a `commit`, and `isPinned` means that it is the lockfile's.
 * @typedef {{folder: string, version: string, commit?: string, isPinned: boolean}} Engine
 */

/**
 * The folder of a package that the running script depends on.
 * @param {string} name
 */
export function findPackage(name) {
  const script = realpathSync(process.argv[1]);
  const places = createRequire(script).resolve.paths(name) ?? [];
  const folder = places.map((place) => join(place, name)).find((folder) => existsSync(join(folder, "package.json")));
  if (!folder) {
    const project = dirname(dirname(script));
    throw new Error(`The npm package ${name} was not found. Install it: npm ci --prefix "${project}"`);
  }
  return folder;
}

/**
 * The copy of an engine that FORGE_PARITY_ENGINE names, or else the lockfile's.
 * @param {string} name
 * @param {string} [inCheckout] Where the engine's repository keeps the package, if not at its root.
 * @returns {Engine}
 */
export function findEngine(name, inCheckout = ".") {
  const other = process.env.FORGE_PARITY_ENGINE;
  const root = other ? resolve(other) : findPackage(name);
  for (const folder of [root, join(root, inCheckout)]) {
    const manifest = join(folder, "package.json");
    const found = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")) : {};
    if (found.name === name) {
      return { folder: realpathSync(folder), version: found.version, commit: commitOf(root), isPinned: !other };
    }
  }
  throw new Error(`${root} is not a copy of ${name}. Name the folder that holds that package's package.json.`);
}

/**
 * Identifies all of an engine's scripts, so that a patched copy cannot pass for the release.
 * @param {Engine} engine
 */
export function describeSource({ folder, version, commit }) {
  const digest = createHash("sha256");
  for (const path of scriptsUnder(folder, "").sort()) {
    const script = readFileSync(join(folder, path));
    digest.update(`${path}\0${script.length}\0`).update(script);
  }
  return { revision: commit ?? version, path: "**/*.{js,mjs}", hash: digest.digest("hex") };
}

/** @param {string} folder */
export function isCheckout(folder) {
  return existsSync(join(folder, ".git"));
}

/** @param {string} folder */
function commitOf(folder) {
  if (!isCheckout(folder)) return undefined;
  try {
    return execFileSync("git", ["rev-parse", "HEAD"], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return undefined;
  }
}

/**
 * @param {string} root
 * @param {string} prefix Empty, or a path from `root` that ends in a slash.
 * @returns {string[]}
 */
function scriptsUnder(root, prefix) {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name.startsWith(".")) return [];
    if (entry.isDirectory()) return scriptsUnder(root, `${prefix}${entry.name}/`);
    return /\.m?js$/.test(entry.name) ? [prefix + entry.name] : [];
  });
}
