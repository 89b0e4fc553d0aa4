// Orbits the camera, and draws a frame whenever something has changed.

/**
 * As src/lib.rs exports it.
 * @typedef {{draw(azimuth: number, elevation: number): Promise<string>, loseDevice(): void}} Viewer
 */

const RADIANS_PER_PIXEL = 0.01;
/** @type {Record<string, [number, number]>} */
const KEYS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const button = /** @type {HTMLButtonElement} */ (document.querySelector("button"));
const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const wanted = { azimuth: 0.3, elevation: 0.3, isStale: true, losesDevice: false };

/**
 * @param {number} right
 * @param {number} down
 */
function orbit(right, down) {
  wanted.azimuth -= right * RADIANS_PER_PIXEL;
  wanted.elevation = Math.min(Math.max(wanted.elevation + down * RADIANS_PER_PIXEL, 0.02), 1.4);
  wanted.isStale = true;
}

canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
canvas.addEventListener("pointermove", (event) => {
  if (event.buttons) orbit(event.movementX, event.movementY);
});
canvas.addEventListener("keydown", (event) => {
  if (!(event.key in KEYS)) return;
  event.preventDefault();
  orbit(...KEYS[event.key]);
});
button.addEventListener("click", () => Object.assign(wanted, { isStale: true, losesDevice: true }));

try {
  const engine = await import(new URL("forge_web_example.js", import.meta.url).href);
  await engine.default();
  /** @type {Viewer} */
  const viewer = await engine.Viewer.open(canvas, !new URLSearchParams(location.search).has("webgl"));
  // The viewer is borrowed for as long as a frame is pending, so only this loop calls it.
  for (;;) {
    await new Promise(requestAnimationFrame);
    if (!wanted.isStale) continue;
    if (wanted.losesDevice) viewer.loseDevice();
    Object.assign(wanted, { isStale: false, losesDevice: false });
    status.value = await viewer.draw(wanted.azimuth, wanted.elevation);
  }
} catch (error) {
  status.value = `It cannot be drawn: ${error instanceof Error ? error.message : error}`;
}
