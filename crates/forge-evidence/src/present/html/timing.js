// The timing matrix.

/** @param {number | undefined} ns */
function duration(ns) {
  if (ns === undefined) return "–";
  return ns < 1e6 ? `${(ns / 1e3).toFixed(1)} µs` : `${(ns / 1e6).toFixed(2)} ms`;
}

/**
 * One is faster only if the middle halves of their samples do not overlap.
 * @param {ByLights} row
 * @param {boolean} isTrusted
 */
function faster({ gpu, cpuBinning: cpu }, isTrusted) {
  if (!gpu || !cpu) return "–";
  if (!isTrusted) return "unknown";
  if (gpu.upperQuartileNs < cpu.lowerQuartileNs) return `GPU, ${figure(cpu.medianNs / gpu.medianNs, 2)}×`;
  if (cpu.upperQuartileNs >= gpu.lowerQuartileNs) return "too close to say";
  return cpu.medianNs > 0 ? `CPU, ${figure(gpu.medianNs / cpu.medianNs, 2)}×` : "CPU";
}

/** @param {[Adapter, Membership]} matrix */
function showTiming([{ adapter, backend, adapterClass }, membership]) {
  const { byLights, counts, reasons, timerResponsive } = membership;
  const warnings = [
    counts.acceptedGpu === 0
      ? "The GPU was not timed: this adapter refused, or its attempts failed."
      : !timerResponsive && "These GPU times cannot be trusted: this adapter's timer does not follow work.",
    adapterClass === "software" && "This is a software adapter, so its times say nothing of a real GPU.",
  ];
  const rows = byLights.map((row) => {
    const { lights, overflow, gpu, cpuBinning } = row;
    const cells = [duration(gpu?.medianNs), String(gpu?.samples ?? 0), duration(cpuBinning?.medianNs)];
    cells.push(String(cpuBinning?.samples ?? 0), faster(row, timerResponsive));
    const heading = make("th", { scope: "row" }, `${lights}${overflow ? " (lists full)" : ""}`);
    return make("tr", {}, heading, ...cells.map((cell) => make("td", {}, cell)));
  });
  byId("timing").append(
    make("h2", {}, `Membership timing on ${adapter}, ${backend}`),
    ...warnings.flatMap((warning) => (warning ? make("p", { className: "warning" }, `⚠ ${warning}`) : [])),
    table(
      `${counts.acceptedGpu} GPU attempts and ${counts.acceptedControl} controls were accepted, and ${counts.refused} refused.`,
      ["lights", "GPU median", "samples", "CPU median", "samples", "faster"],
      rows,
    ),
    make("p", { className: "faint" }, "Milliseconds. Line and band: the GPU's median and quartiles. Dashed: the CPU."),
    plotHolder((width) => timingPlot(membership, width)).holder,
    facts(
      Object.entries(reasons).map(([gate, against]) => [gate, against.length ? `no: ${against.join(", ")}` : "yes"]),
    ),
  );
}
