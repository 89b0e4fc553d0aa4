// Node's module hooks, which give it an import map.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @type {Map<string, string>} */
let paths = new Map();

/** @type {import("node:module").InitializeHook<Record<string, string>>} */
export function initialize(importMap) {
  paths = new Map(Object.entries(importMap));
}

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  const [name, folder] = [...paths].find(([name]) => name.endsWith("/") && specifier.startsWith(name)) ?? [];
  const path = name && folder ? join(folder, specifier.slice(name.length)) : paths.get(specifier);
  return next(path ? pathToFileURL(path).href : specifier, context);
}
