// A result's pixels, unpacked, and the pictures that can be made of them.

/**
 * Each is plane after plane of a grid: four for RGBA, or else one.
 * @typedef {object} Planes
 * @property {Float32Array} expected What the ray through each pixel's centre sees.
 * @property {Float32Array} nearest The value of the surface that the pixel was held to.
 * @property {Float32Array} low
 * @property {Float32Array} high
 * @property {Float32Array} observed
 * @property {Float32Array} share Of the tolerance. It is negative for a pixel that is too low.
 * @property {Float32Array} difference Its colour in difference.png, with red in the lowest byte.
 * @property {Float32Array} wrongChannels A bit for each.
 * @property {Float32Array} catches An index of CATCHES.
 */

/**
 * In the order of the judge's `Catch`. They differ in lightness, and not only in hue.
 * @type {[number[], string][]}
 */
const CATCHES = [
  [[253, 231, 37], "catches 1%"],
  [[94, 201, 98], "5%"],
  [[33, 145, 140], "25%"],
  [[190, 40, 60], "not even 25%"],
  [[68, 1, 84], "black, so no gain shows"],
  [[40, 40, 40], "background"],
];

/** @param {number} number */
async function unpack(number) {
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const packed = Uint8Array.from(atob(byId(`blob${number}`).textContent ?? ""), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const split = new Uint8Array(await new Response(stream).arrayBuffer());
  return new Float32Array(split.map((_, at) => split[(at % 4) * (split.length / 4) + (at >> 2)]).buffer);
}

/**
 * @param {PreviewGrid} grid
 * @returns {Promise<Planes>}
 */
async function planesOf({ blobs, columns, rows }) {
  const [expected, ofCase, shift, observed, ofCapture] = await Promise.all(blobs.map(unpack));
  const count = columns * rows;
  const nearest = expected.map((value, at) => value + shift[at]);
  return {
    expected,
    nearest,
    low: nearest.map((value, at) => value - ofCase[at]),
    high: nearest.map((value, at) => value + ofCase[4 * count + at]),
    catches: ofCase.subarray(8 * count),
    observed,
    share: ofCapture.subarray(0, count),
    difference: ofCapture.subarray(count, 2 * count),
    wrongChannels: ofCapture.subarray(2 * count),
  };
}

/**
 * @param {number} value
 * @param {string} domain
 * @param {number} gain
 */
function displayCode(value, domain, gain) {
  if (domain === "displayEncoded") return 255 * value * gain ** (1 / 2.2);
  const linear = domain === "linearHdr" ? 1 - 1 / (1 + Math.max(value * gain, 0)) : value * gain;
  return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);
}

/**
 * @param {HTMLCanvasElement} canvas It has the grid's size.
 * @param {Planes} planes
 * @param {string} picture expected, observed, difference or coverage.
 * @param {string} domain
 * @param {number} stops
 */
function paint(canvas, planes, picture, domain, stops) {
  const [image, count] = [new ImageData(canvas.width, canvas.height), canvas.width * canvas.height];
  const values = picture === "expected" ? planes.expected : planes.observed;
  /** @type {(at: number) => number[]} */
  const colorAt = (at) => {
    if (picture === "coverage") return CATCHES[planes.catches[at]][0];
    if (picture === "difference") return [0, 8, 16].map((bits) => (planes.difference[at] >> bits) & 255);
    return [0, 1, 2].map((channel) => displayCode(values[channel * count + at], domain, 2 ** stops));
  };
  for (let at = 0; at < count; at++) image.data.set([...colorAt(at), 255], at * 4);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
