// A result's three pictures, with zoom, exposure, and one pixel's numbers.

/**
 * Each is plane after plane: RGBA, RGBA, the share of tolerance, and low RGB then high RGB along the worst row.
 * @typedef {{expected: Float32Array, observed: Float32Array, share: Float32Array, band: Float32Array}} Planes
 */

/** @param {number} number */
async function unpack(number) {
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const packed = Uint8Array.from(atob(byId(`blob${number}`).textContent ?? ""), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const split = new Uint8Array(await new Response(stream).arrayBuffer());
  return new Float32Array(split.map((_, at) => split[(at % 4) * (split.length / 4) + (at >> 2)]).buffer);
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
 * Too bright is lighter than the grey of an exact pixel and too dark is darker, so the sign needs no hue.
 * @param {number} share
 */
function shareColor(share) {
  if (Math.abs(share) <= 1) return [128 + 40 * share, 128 + 34 * share, 128 + 14 * share];
  const far = Math.min(Math.log10(Math.abs(share)) / 2, 1);
  return share > 0 ? [255, 190 + 60 * far, 70 + 130 * far] : [20 - 20 * far, 60 - 50 * far, 170 - 110 * far];
}

/**
 * @param {Result} result
 * @param {PreviewGrid} grid
 * @param {Planes} planes
 */
function pictures(result, grid, planes) {
  const { columns, rows, step } = grid;
  const count = columns * rows;
  let [x, y] = [result.worstPixel.x, result.worstPixel.y].map((at) => Math.floor(at / step));
  const zoom = make("input", { type: "range", min: "0", max: "4", step: "1", value: "0", id: "zoom" });
  const stops = make("input", { type: "range", min: "-16", max: "16", step: "1", value: "0", id: "exposure" });
  const [settings, numbers] = [make("output"), make("table", { id: "pixel", ariaLive: "polite" })];

  const views = ["expected", "observed", "share of tolerance"].map((name) => {
    const [canvas, cursor] = [make("canvas", { width: columns, height: rows }), make("div", { className: "cursor" })];
    const zoomed = make("div", { className: "zoomed" }, canvas, cursor);
    const frame = make(
      "div",
      { className: "frame", tabIndex: 0, role: "img", ariaLabel: `${name}; arrow keys choose a pixel` },
      zoomed,
    );
    canvas.onpointermove = (event) =>
      point((event.offsetX / canvas.clientWidth) * columns, (event.offsetY / canvas.clientHeight) * rows);
    frame.onkeydown = (event) => {
      const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!move) return;
      event.preventDefault();
      point(x + move[0], y + move[1]);
      centre();
    };
    frame.onscroll = () => {
      for (const other of views) other.frame.scrollTo(frame.scrollLeft, frame.scrollTop);
    };
    return { canvas, cursor, zoomed, frame, element: make("figure", {}, make("figcaption", {}, name), frame) };
  });

  /** @type {(column: number, row: number) => void} */
  function point(column, row) {
    [x, y] = [Math.min(Math.max(Math.floor(column), 0), columns - 1), Math.min(Math.max(Math.floor(row), 0), rows - 1)];
    const box = { left: x / columns, top: y / rows, width: 1 / columns, height: 1 / rows };
    for (const { cursor } of views) {
      for (const [side, share] of Object.entries(box)) cursor.style.setProperty(side, `${share * 100}%`);
    }
    const [at, share] = [y * columns + x, planes.share[y * columns + x]];
    /** @type {(name: string, values: Float32Array) => HTMLElement} */
    const line = (name, values) =>
      make(
        "tr",
        {},
        make("th", {}, name),
        ...[0, 1, 2, 3].map((channel) => make("td", {}, figure(values[channel * count + at]))),
      );
    const finding = Math.abs(share) <= 1 ? "✓ inside its interval" : `✗ too ${share > 0 ? "high" : "low"}`;
    const caption = `Pixel ${grid.x + x * step},${grid.y + y * step} (RGBA): ${finding}, at ${used(Math.abs(share))} of its tolerance`;
    numbers.replaceChildren(
      make("tr", {}, make("th", { colSpan: 5 }, caption)),
      line("expected", planes.expected),
      line("observed", planes.observed),
    );
  }

  function centre() {
    const [{ frame, zoomed }] = views;
    frame.scrollTo(
      ((x + 0.5) / columns) * zoomed.clientWidth - frame.clientWidth / 2,
      ((y + 0.5) / rows) * zoomed.clientHeight - frame.clientHeight / 2,
    );
  }

  function paint() {
    const gain = 2 ** stops.valueAsNumber;
    for (const [index, { canvas, zoomed }] of views.entries()) {
      const [image, values] = [new ImageData(columns, rows), index === 0 ? planes.expected : planes.observed];
      for (let at = 0; at < count; at++) {
        const shown =
          index === 2
            ? shareColor(planes.share[at])
            : [0, 1, 2].map((channel) => displayCode(values[channel * count + at], result.colorDomain, gain));
        image.data.set([...shown, 255], at * 4);
      }
      canvas.getContext("2d")?.putImageData(image, 0, 0);
      zoomed.style.width = `${100 * 2 ** zoom.valueAsNumber}%`;
    }
    settings.value = `${2 ** zoom.valueAsNumber}×, ${stops.value} stops${step > 1 ? `; one pixel in ${step} each way` : ""}`;
    centre();
  }

  zoom.oninput = stops.oninput = paint;
  paint();
  point(x, y);
  return [
    make(
      "div",
      { className: "controls" },
      make("label", {}, "Zoom ", zoom),
      make("label", {}, "Exposure ", stops),
      settings,
    ),
    make("div", { className: "pictures" }, ...views.map((view) => view.element)),
    make("p", { className: "faint" }, "In the map, greys pass. Light yellow is too high, and dark blue too low."),
    numbers,
  ];
}
