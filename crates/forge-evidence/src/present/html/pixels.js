// A result's pictures, with zoom, exposure, and a pixel that can be pinned.

/**
 * How a result is being looked at. It lasts from one frame of a sequence to the next.
 * @typedef {{zoom: number, stops: number, isFlipped: boolean, map: string, pin: Place | null}} View
 */

/** @returns {View} */
function freshView() {
  return { zoom: 0, stops: 0, isFlipped: false, map: "difference", pin: null };
}

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Result} result
 * @param {PreviewGrid} grid
 * @param {Planes} planes
 * @param {View} view
 */
function pictures(result, grid, planes, view) {
  const { columns, rows, step } = grid;
  /** @type {(x: number, y: number) => Place} */
  const cell = (x, y) => ({
    x: Math.min(Math.max(Math.floor(x), 0), columns - 1),
    y: Math.min(Math.max(Math.floor(y), 0), rows - 1),
  });
  const worst = cell(result.worstPixel.x / step, result.worstPixel.y / step);
  const pinned = () => (view.pin ? cell(view.pin.x, view.pin.y) : worst);

  const zoom = make("input", { type: "range", min: "0", max: "4", value: String(view.zoom), id: "zoom" });
  const stops = make("input", { type: "range", min: "-16", max: "16", value: String(view.stops), id: "exposure" });
  const flip = make("button", { id: "flip", title: "Swap the first two pictures in place" }, "Flip");
  const map = make("select", { id: "map" }, make("option", {}, "difference"), make("option", {}, "coverage"));
  const toWorst = make("button", { id: "worst" }, "Go to the worst pixel");
  const [settings, key, numbers] = [make("output"), make("div"), make("div", { id: "pixel", ariaLive: "polite" })];
  map.value = view.map;

  const panes = [0, 1, 2].map(() => {
    const [canvas, cursor] = [make("canvas", { width: columns, height: rows }), make("div", { className: "cursor" })];
    const [zoomed, caption] = [make("div", { className: "zoomed" }, canvas, cursor), make("figcaption")];
    const frame = make("div", { className: "frame", tabIndex: 0, role: "img" }, zoomed);
    /** @type {(event: MouseEvent) => Place} */
    const under = ({ clientX, clientY }) => {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      return cell(((clientX - left) / width) * columns, ((clientY - top) / height) * rows);
    };
    canvas.onpointermove = (event) => point(under(event));
    canvas.onpointerleave = () => point(pinned());
    canvas.onclick = (event) => pin(under(event));
    frame.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      pin(cell(pinned().x + ARROWS[event.key][0], pinned().y + ARROWS[event.key][1]));
      centre();
    };
    frame.onscroll = () => {
      for (const other of panes) other.frame.scrollTo(frame.scrollLeft, frame.scrollTop);
    };
    return { canvas, cursor, zoomed, frame, caption, element: make("figure", {}, caption, frame) };
  });

  /** @param {Place | null} place */
  function pin(place) {
    view.pin = place;
    point(pinned());
  }

  /** @param {Place} place */
  function point({ x, y }) {
    const box = { left: x / columns, top: y / rows, width: 1 / columns, height: 1 / rows };
    for (const { cursor } of panes) {
      for (const [side, share] of Object.entries(box)) cursor.style.setProperty(side, `${share * 100}%`);
    }
    /** @type {(place: Place) => boolean} */
    const isAt = (place) => place.x === x && place.y === y;
    const role = isAt(worst) ? " (the worst)" : isAt(pinned()) ? " (pinned)" : "";
    numbers.replaceChildren(readout(planes, y * columns + x, `Pixel ${grid.x + x * step},${grid.y + y * step}${role}`));
  }

  function centre() {
    const [{ frame, zoomed }, { x, y }] = [panes[0], pinned()];
    frame.scrollTo(
      ((x + 0.5) / columns) * zoomed.clientWidth - frame.clientWidth / 2,
      ((y + 0.5) / rows) * zoomed.clientHeight - frame.clientHeight / 2,
    );
  }

  function repaint() {
    Object.assign(view, { zoom: zoom.valueAsNumber, stops: stops.valueAsNumber, map: map.value });
    const names = [...(view.isFlipped ? ["observed", "expected"] : ["expected", "observed"]), view.map];
    for (const [index, { canvas, zoomed, frame, caption }] of panes.entries()) {
      paint(canvas, planes, names[index], result.colorDomain, view.stops);
      zoomed.style.width = `${100 * 2 ** view.zoom}%`;
      caption.textContent = names[index];
      frame.ariaLabel = `${names[index]}; arrow keys choose a pixel`;
    }
    flip.ariaPressed = String(view.isFlipped);
    key.replaceChildren(legend(view.map === "coverage" ? CATCHES : report.scale));
    settings.value = `${2 ** view.zoom}×, ${view.stops} stops${step > 1 ? `; one pixel in ${step} each way` : ""}`;
    centre();
  }

  zoom.oninput = stops.oninput = map.oninput = repaint;
  flip.onclick = () => {
    view.isFlipped = !view.isFlipped;
    repaint();
  };
  toWorst.onclick = () => {
    pin(null);
    centre();
  };
  repaint();
  point(pinned());
  // It has no size until it is on the page.
  queueMicrotask(centre);
  return [
    make(
      "div",
      { className: "controls" },
      make("label", {}, "Zoom ", zoom),
      make("label", {}, "Exposure ", stops),
      make("label", {}, "Map ", map),
      flip,
      settings,
    ),
    make("div", { className: "pictures" }, ...panes.map((pane) => pane.element)),
    key,
    numbers,
    make(
      "div",
      { className: "controls" },
      toWorst,
      make("span", { className: "faint" }, "Click or tap to pin a pixel."),
    ),
  ];
}
