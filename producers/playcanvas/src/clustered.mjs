// PlayCanvas with clustered lights, its default. The host runs this module in the browser.

import { app, whyUnsupported as whyUndrawable } from "./render.mjs";

/** @import {Description, Task} from "../../host/src/job.mjs" */

export { bottomUp, draw } from "./render.mjs";

/**
 * A clustered light's colour is a half float.
 * @type {Description}
 */
export const description = { precision: "f16" };

/** @param {Task} task */
export function whyUnsupported(task) {
  const most = app.scene.lighting.maxLightsPerCell;
  const clustered = task.scene.lights.filter((light) => light.type !== "directional");
  return clustered.length > most ? `a PlayCanvas cluster holds at most ${most} lights` : whyUndrawable(task);
}
