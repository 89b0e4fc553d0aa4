// Finds Chromium, and the SwiftShader that it ships.

import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];
const USUAL_PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

/** @returns {string | undefined} */
export function findChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return process.env.FORGE_PARITY_CHROMIUM ?? [...onPath, ...USUAL_PLACES].find(existsSync);
}

/** @returns {string | undefined} */
export function findSwiftShader() {
  const browser = findChromium();
  // Debian's `chromium` is a script, apart from the libraries.
  const folders = [...(browser && existsSync(browser) ? [dirname(realpathSync(browser))] : []), "/usr/lib/chromium"];
  return folders.map((folder) => join(folder, "vk_swiftshader_icd.json")).find(existsSync);
}
