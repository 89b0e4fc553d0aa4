// Plots along the worst row, and of timings by light count.

/**
 * Axes round some values, and what draws on them.
 * @param {string} label
 * @param {[number, string][]} ticks Along x, with the ends of the axis first and last.
 * @param {number[]} values
 */
function axes(label, ticks, values, height = 170) {
  const finite = values.filter(Number.isFinite);
  const [least, most] = [Math.min(...finite), Math.max(...finite)];
  const margin = (most - least || Math.abs(most) || 1) * 0.05;
  const [first, last] = [ticks[0][0], ticks[ticks.length - 1][0]];
  /** @type {(x: number) => number} */
  const across = (x) => 90 + ((x - first) / (last - first || 1)) * 740;
  /** @type {(y: number) => number} */
  const down = (y) => 6 + ((most + margin - y) / (most - least + 2 * margin)) * (height - 28);
  const digits = Math.min(3 + Math.max(Math.ceil(Math.log10(Math.abs(most) / (20 * margin) || 1)), 0), 8);
  const svg = shape("svg", { viewBox: `0 0 860 ${height}`, role: "img", "aria-label": label });
  for (const y of finite.length ? [least, (least + most) / 2, most] : []) {
    svg.append(
      shape("path", { class: "grid", d: `M90 ${down(y)}H830` }),
      shape("text", { x: 82, y: down(y) + 4, "text-anchor": "end" }, figure(y, digits)),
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
 * @param {Result} result
 * @param {PreviewGrid} grid
 * @param {Planes} planes
 */
function rowPlot({ worstPixel }, { columns, rows, step, x: firstX }, { expected, observed, band }) {
  const [start, count, worst] = [
    Math.floor(worstPixel.y / step) * columns,
    columns * rows,
    Math.floor(worstPixel.x / step),
  ];
  /** @type {(channel: number) => Float32Array[]} */
  const series = (channel) =>
    [
      expected.subarray(channel * count + start),
      observed.subarray(channel * count + start),
      band.subarray(channel * columns),
      band.subarray((3 + channel) * columns),
    ].map((values) => values.subarray(0, columns));
  const strain = [0, 1, 2]
    .map(series)
    .map(([exact, seen, low, high]) => Math.abs(seen[worst] - exact[worst]) / (high[worst] - low[worst]));
  const channel = make("select", {}, ...["red", "green", "blue"].map((name) => make("option", {}, name)));
  channel.selectedIndex = Math.max(strain.indexOf(Math.max(...strain)), 0);
  const [isRelative, holder] = [make("input", { type: "checkbox" }), make("div", { id: "row" })];

  function plot() {
    const all = series(channel.selectedIndex);
    const [exact, seen, low, high] = all.map((values) =>
      Array.from(values, (value, x) => [x, value - (isRelative.checked ? all[0][x] : 0)]),
    );
    /** @type {[number, string][]} */
    const ticks = [0, 0.25, 0.5, 0.75, 1]
      .map((share) => Math.round(share * (columns - 1)))
      .map((x) => [x, String(firstX + x * step)]);
    const { svg, draw } = axes(
      `Expected and observed along row ${worstPixel.y}`,
      ticks,
      [...seen, ...low, ...high].map(([, y]) => y),
    );
    /** @type {(point: number[]) => boolean} */
    const fits = ([x, y]) => y >= low[x][1] && y <= high[x][1];
    draw("band", [...high, ...low.toReversed()]);
    draw("line", exact);
    draw("dots", seen.filter(fits), "h0");
    draw(
      "crosses",
      seen.filter((point) => !fits(point)),
      "m-3 -3l6 6m0 -6l-6 6",
    );
    holder.replaceChildren(svg);
  }

  channel.onchange = isRelative.onchange = plot;
  plot();
  const legend = make(
    "span",
    { className: "faint" },
    "line: expected · band: its interval · dots: observed · crosses: outside it",
  );
  const controls = make(
    "div",
    { className: "controls" },
    make("label", {}, "Channel ", channel),
    make("label", {}, isRelative, " Subtract expected"),
    legend,
  );
  return [make("h3", {}, `Row ${worstPixel.y}, through the worst pixel`), controls, holder];
}

/** @param {Membership} membership */
function timingPlot({ byLights }) {
  /** @type {(key: "gpu" | "cpuBinning", statistic: keyof Quartiles) => number[][]} */
  const points = (key, statistic) => byLights.map((at, x) => [x, (at[key]?.[statistic] ?? Number.NaN) / 1e6]);
  const [lower, upper, cpu] = [
    points("gpu", "lowerQuartileNs"),
    points("gpu", "upperQuartileNs"),
    points("cpuBinning", "medianNs"),
  ];
  /** @type {[number, string][]} */
  const ticks = byLights.map((at, x) => [x, `${at.lights}${at.overflow ? " (full)" : " lights"}`]);
  const { svg, draw } = axes("Milliseconds by light count", ticks, [0, ...[...upper, ...cpu].map(([, y]) => y)], 220);
  draw("band", [...upper, ...lower.toReversed()]);
  draw("line", points("gpu", "medianNs"));
  draw("dots", points("gpu", "medianNs"), "h0");
  draw("line dashed", cpu);
  return svg;
}
