// PlayCanvas with each light in uniforms of its own, which keep it in f32. The host runs this module in the browser.

import { app } from "./render.mjs";

app.scene.clusteredLightingEnabled = false;

export { bottomUp, draw, whyUnsupported } from "./render.mjs";
