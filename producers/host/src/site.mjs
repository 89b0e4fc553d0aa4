// The page that the browser loads: an import map, and files from a few folders. No port is opened.

import { statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** A secure context, as WebGPU needs. */
export const ORIGIN = "http://localhost";

const HOST_FOLDER = dirname(fileURLToPath(import.meta.url));

export class Site {
  /**
   * @param {string[]} folders What the page may read, besides the host's own scripts.
   * @param {Record<string, string>} imports A file for each specifier, or a folder for one that ends in a slash.
   */
  constructor(folders, imports) {
    this.folders = [HOST_FOLDER, ...folders].map((folder) => resolve(folder));
    /** @type {Set<string>} */
    this.files = new Set();
    const entries = Object.entries(imports).map(([name, path]) => [
      name,
      urlOf(path) + (name.endsWith("/") ? "/" : ""),
    ]);
    this.page = `<!doctype html><link rel="icon" href="data:,">
      <script type="importmap">${JSON.stringify({ imports: Object.fromEntries(entries) })}</script><body></body>`;
  }

  /**
   * Lets the page read one more file, and returns its address.
   * @param {string} file
   */
  serve(file) {
    this.files.add(resolve(file));
    return urlOf(file);
  }

  /**
   * Answers one of the page's requests. Other origins are refused, so that a result never depends on the network.
   * @param {import("playwright-core").Route} route
   */
  answer(route) {
    const url = new URL(route.request().url());
    if (url.origin !== ORIGIN) {
      console.error(`The page asked for ${url}, but may read only local files.`);
      return route.abort();
    }
    if (url.pathname === "/") return route.fulfill({ body: this.page, contentType: "text/html" });

    const path = resolve(decodeURIComponent(url.pathname).slice(process.platform === "win32" ? 1 : 0));
    if (!this.files.has(path) && !this.folders.some((folder) => isWithin(folder, path))) {
      console.error(`The page asked for ${path}, which is outside the folders that are served.`);
      return route.fulfill({ status: 403 });
    }
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
      console.error(`The page asked for ${path}, which is not a file.`);
      return route.fulfill({ status: 404 });
    }
    return route.fulfill({ path, contentType: /\.m?js$/.test(path) ? "text/javascript" : undefined });
  }
}

/**
 * A file's address mirrors its absolute path, so that relative imports work between folders.
 * @param {string} path
 */
export function urlOf(path) {
  return `${ORIGIN}/${resolve(path).split(sep).filter(Boolean).map(encodeURIComponent).join("/")}`;
}

/**
 * @param {string} folder
 * @param {string} path
 */
function isWithin(folder, path) {
  return path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
