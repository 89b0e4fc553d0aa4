// One pixel's numbers.

const CHANNELS = ["red", "green", "blue", "alpha"];

/**
 * @param {Planes} planes
 * @param {number} at The pixel's index in the grid.
 * @param {string} name
 */
function readout(planes, at, name) {
  const count = planes.share.length;
  /** @type {(plane: Float32Array) => number[]} */
  const rgba = (plane) => CHANNELS.map((_, channel) => plane[channel * count + at]);
  const [expected, nearest, observed] = [planes.expected, planes.nearest, planes.observed].map(rgba);
  const [low, high] = [planes.low, planes.high].map(rgba);
  const isWrong = CHANNELS.map((_, channel) => Boolean((planes.wrongChannels[at] >> channel) & 1));

  /** @type {(channel: number) => string} */
  const flaw = (channel) => {
    if (Number.isNaN(observed[channel])) return "is not a number (NaN)";
    if (!Number.isFinite(observed[channel])) return "is infinite";
    return observed[channel] > nearest[channel] ? "is too high" : "is too low";
  };
  const flaws = CHANNELS.flatMap((word, channel) => (isWrong[channel] ? `${word} ${flaw(channel)}` : []));
  const finding = flaws.length > 0 ? `✗ ${flaws.join(", ")}` : "✓ inside its interval";
  const use = observed.every(Number.isFinite) ? `. It uses ${used(Math.abs(planes.share[at]))} of its tolerance` : "";

  /** @type {(heading: string, values: number[], digits?: number, isMarked?: boolean) => HTMLElement} */
  const row = (heading, values, digits = 7, isMarked = false) => {
    const cells = values.map((value, channel) =>
      make("td", { className: isMarked && isWrong[channel] ? "wrong" : "" }, figure(value, digits)),
    );
    return make("tr", {}, make("th", { scope: "row" }, heading), ...cells);
  };
  const isDisplaced = nearest.some((value, channel) => value !== expected[channel]);
  const difference = observed.map((value, channel) => value - nearest[channel]);
  const headings = CHANNELS.map((word, channel) =>
    isWrong[channel] ? make("span", { className: "fail" }, `✗ ${word}`) : word,
  );
  return table(
    `${name}: ${finding}${use}.`,
    ["", ...headings],
    [
      row("expected", expected),
      ...(isDisplaced ? [row("nearest surface", nearest)] : []),
      row("accepted from", low),
      row("to", high),
      row("observed", observed, 7, true),
      row("difference", difference, 3, true),
    ],
  );
}
