// Plots along the worst row, and of timings by light count.

/**
 * Axes round some values, and what draws on them. A unit is a CSS pixel, so that text keeps its size on any screen.
 * @param {number} width
 * @param {string} label
 * @param {[number, string][]} ticks Along x, with the ends of the axis first and last.
 * @param {number[]} values
 */
function axes(width, label, ticks, values, height = 170) {
  const finite = values.filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  const margin = (most - least || Math.abs(most) || 1) * 0.05;
  const [first, last] = [ticks[0][0], ticks[ticks.length - 1][0]];
  /** @type {(x: number) => number} */
  const across = (x) => 76 + ((x - first) / (last - first || 1)) * (width - 104);
  /** @type {(y: number) => number} */
  const down = (y) => 6 + ((most + margin - y) / (most - least + 2 * margin)) * (height - 28);
  const digits = Math.min(3 + Math.max(Math.ceil(Math.log10(Math.abs(most) / (20 * margin) || 1)), 0), 8);
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  for (const y of finite.length ? [least, (least + most) / 2, most] : []) {
    svg.append(
      shape("path", { class: "grid", d: `M76 ${down(y)}H${width - 28}` }),
      shape("text", { x: 70, y: down(y) + 4, "text-anchor": "end" }, figure(y, digits)),
    );
  }
  svg.append(
    ...ticks.map(([x, text]) => shape("text", { x: across(x), y: height - 4, "text-anchor": "middle" }, text)),
  );
  /** @type {(style: string, points: number[][], mark?: string) => void} */
  const draw = (style, points, mark = "") => {
    const steps = points
      .filter(([, y]) => Number.isFinite(y))
      .map(([x, y], at) => `${mark || at === 0 ? "M" : "L"}${across(x)} ${down(y)}${mark}`);
    svg.append(shape("path", { class: style, d: steps.join("") }));
  };
  return { svg, draw };
}

/**
 * Holds a plot, and draws it again whenever its width changes.
 * @param {(width: number) => Element} plot
 */
function plotHolder(plot) {
  const holder = make("div", { className: "plot" });
  const draw = () => holder.replaceChildren(plot(holder.clientWidth || 600));
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(holder);
  draw();
  return { holder, draw };
}

/**
 * @param {Result} result
 * @param {PreviewGrid} grid
 * @param {Planes} planes
 */
function rowPlot({ worstPixel }, { columns, rows, step, x: firstX }, planes) {
  const [start, worst] = [Math.floor(worstPixel.y / step) * columns, Math.floor(worstPixel.x / step)];
  /** @type {(channel: number) => Float32Array[]} */
  const series = (channel) =>
    [planes.expected, planes.observed, planes.low, planes.high].map((plane) =>
      plane.subarray(channel * columns * rows + start).subarray(0, columns),
    );
  const strain = [0, 1, 2, 3]
    .map(series)
    .map(([exact, seen, low, high]) => Math.abs(seen[worst] - exact[worst]) / (high[worst] - low[worst]) || 0);
  const channel = make("select", {}, ...CHANNELS.map((name) => make("option", {}, name)));
  channel.selectedIndex = Math.max(strain.indexOf(Math.max(...strain)), 0);
  const isRelative = make("input", { type: "checkbox" });

  /** @param {number} width */
  function plot(width) {
    const all = series(channel.selectedIndex);
    const [exact, seen, low, high] = all.map((values) =>
      Array.from(values, (value, x) => [x, value - (isRelative.checked ? all[0][x] : 0)]),
    );
    /** @type {[number, string][]} */
    const ticks = [0, 0.25, 0.5, 0.75, 1]
      .map((share) => Math.round(share * (columns - 1)))
      .map((x) => [x, String(firstX + x * step)]);
    const { svg, draw } = axes(
      width,
      `Expected and observed along row ${worstPixel.y}`,
      ticks,
      [...seen, ...low, ...high].map(([, y]) => y),
    );
    /** @type {(point: number[]) => boolean} */
    const fits = ([x]) => !((planes.wrongChannels[start + x] >> channel.selectedIndex) & 1);
    draw("band", [...high, ...low.toReversed()]);
    draw("line", exact);
    draw("dots", seen.filter(fits), "h0");
    draw(
      "crosses",
      seen.filter((point) => !fits(point)),
      "m-3 -3l6 6m0 -6l-6 6",
    );
    return svg;
  }

  const { holder, draw } = plotHolder(plot);
  holder.id = "row";
  channel.onchange = isRelative.onchange = draw;
  const key = make(
    "span",
    { className: "faint" },
    "line: expected · band: its interval · dots: observed · crosses: outside it",
  );
  const controls = make(
    "div",
    { className: "controls" },
    make("label", {}, "Channel ", channel),
    make("label", {}, isRelative, " Subtract expected"),
    key,
  );
  return [make("h3", {}, `Row ${worstPixel.y}, through the worst pixel`), controls, holder];
}

/**
 * @param {Membership} membership
 * @param {number} width
 */
function timingPlot({ byLights }, width) {
  /** @type {(key: "gpu" | "cpuBinning", statistic: keyof Quartiles) => number[][]} */
  const points = (key, statistic) => byLights.map((at, x) => [x, (at[key]?.[statistic] ?? Number.NaN) / 1e6]);
  const [lower, upper, cpu] = [
    points("gpu", "lowerQuartileNs"),
    points("gpu", "upperQuartileNs"),
    points("cpuBinning", "medianNs"),
  ];
  /** @type {[number, string][]} */
  const ticks = byLights.map((at, x) => [x, `${at.lights}${at.overflow ? " (full)" : " lights"}`]);
  const { svg, draw } = axes(
    width,
    "Milliseconds by light count",
    ticks,
    [0, ...[...upper, ...cpu].map(([, y]) => y)],
    220,
  );
  draw("band", [...upper, ...lower.toReversed()]);
  draw("line", points("gpu", "medianNs"));
  draw("dots", points("gpu", "medianNs"), "h0");
  draw("line dashed", cpu);
  return svg;
}
