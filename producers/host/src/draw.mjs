// Draws a forge-parity job with your own web engine. producers/host/README.md is the manual.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openInBrowser } from "./browser.mjs";
import { produce } from "./run.mjs";

const USAGE =
  "usage: forge-parity web-host MODULE [--import NAME=PATH]... [--import-map FILE] [--serve FOLDER]... [--webgpu] JOB";

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        import: { type: "string", multiple: true, default: [] },
        "import-map": { type: "string" },
        serve: { type: "string", multiple: true, default: [] },
        webgpu: { type: "boolean", default: false },
      },
    });
    if (positionals.length !== 2) throw new Error("Give the engine's module, and then the job.");
    return { ...values, module: resolve(positionals[0]), job: positionals[1] };
  } catch (error) {
    console.error(`${error instanceof Error ? error.message : error}\n${USAGE}`);
    return process.exit(2);
  }
}

/** @param {string} path */
function existing(path) {
  if (!existsSync(path)) throw new Error(`${path} does not exist. Check the path.`);
  return path;
}

/**
 * The import map's entries for `--import NAME=PATH`. A folder is a package: NAME is its main file, and NAME/ the rest.
 * @param {string} argument
 * @returns {[string, string][]}
 */
function importEntries(argument) {
  const [, name, written] = argument.match(/^([^=]+?)\/?=(.+)$/) ?? [];
  if (!name) throw new Error(`--import takes NAME=PATH, not ${argument}.`);
  const path = existing(resolve(written));
  if (statSync(path).isFile()) return [[name, path]];

  const manifest = join(path, "package.json");
  const { module, main } = existsSync(manifest)
    ? JSON.parse(readFileSync(manifest, "utf8"))
    : { module: "index.js", main: undefined };
  return [
    [name, join(path, module ?? main ?? "index.js")],
    [`${name}/`, path],
  ];
}

/**
 * @param {string} file An import map whose addresses are paths from its own folder.
 * @returns {[string, string][]}
 */
function mapEntries(file) {
  /** @type {{imports?: Record<string, string>}} */
  const { imports = {} } = JSON.parse(readFileSync(existing(file), "utf8"));
  return Object.entries(imports).map(([name, path]) => [name, existing(resolve(dirname(file), path))]);
}

const options = readArguments();
await produce(options.job, async () => {
  const mapFile = options["import-map"];
  const entries = [...(mapFile ? mapEntries(mapFile) : []), ...options.import.flatMap(importEntries)];
  const imported = entries.map(([name, path]) => (name.endsWith("/") ? path : dirname(path)));
  return openInBrowser({
    module: existing(options.module),
    folders: [...imported, ...options.serve.map(existing)],
    imports: Object.fromEntries(entries),
    description: { name: basename(options.module, extname(options.module)) },
    webgpu: options.webgpu,
  });
});
