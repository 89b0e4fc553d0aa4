// A sequence's frames, from left to right.

/** @param {Stretch} stretch */
function framesOf({ frame, frames }) {
  return frames === 1 ? `Frame ${frame}` : `Frames ${frame} to ${frame + frames - 1}`;
}

/** @param {Stretch} stretch */
function markOf({ verdict, recovery, errors, reactive }) {
  if (verdict !== "pass") return MARKS[verdict];
  return recovery ? "↻" : errors.length ? "!" : reactive ? "◆" : "";
}

/** @param {Stretch} stretch */
function factsOf(stretch) {
  const { enabled, revision, reactive, generation, recovery, failure, errors } = stretch;
  return facts([
    [
      framesOf(stretch),
      `${MARKS[stretch.verdict]} ${stretch.verdict}, using ${used(stretch.toleranceUsed)} of the tolerance`,
    ],
    ["Worst stage", stretch.stage ?? null],
    ["History", stretch.historyFrames ? `${stretch.historyFrames} frames since ${stretch.historyReset}` : null],
    ["Sky", stretch.skyBakes ? `bake ${stretch.skyBakes}` : null],
    ["Fog", `${enabled ? "on" : "off"}, revision ${revision}${reactive ? ", reactive" : ""}`],
    ["Last known good", failure && `kept because of ${failure}`],
    ["Device", `generation ${generation}${recovery ? ", just recovered" : ""}`],
    ["Errors", errors.join(", ")],
  ]);
}

/**
 * @param {Result} result
 * @param {number} opening The frame to show first.
 * @param {(stretch: Stretch, isOpening: boolean) => void} onChoice
 */
function timeline({ stretches }, opening, onChoice) {
  const [strip, chosenFacts] = [make("div", { id: "timeline" }), make("div", { id: "frame", ariaLive: "polite" })];
  /** @type {(at: number, isOpening: boolean) => void} */
  const pick = (at, isOpening) => {
    for (const [index, button] of buttons.entries()) {
      [button.ariaPressed, button.tabIndex] = index === at ? ["true", 0] : ["false", -1];
    }
    chosenFacts.replaceChildren(factsOf(stretches[at]));
    onChoice(stretches[at], isOpening);
  };
  /** @type {HTMLButtonElement[]} */
  const buttons = stretches.map((stretch, at) => {
    const button = make("button", { className: stretch.verdict, title: framesOf(stretch) }, markOf(stretch));
    button.ariaLabel = `${stretch.phase}, ${framesOf(stretch)}: ${stretch.verdict}`;
    button.style.flexGrow = String(stretch.frames);
    button.onclick = () => pick(at, false);
    button.onkeydown = ({ key }) => {
      const next = buttons[at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? Number.NaN)];
      next?.focus();
      next?.click();
    };
    if (stretch.phase !== stretches[at - 1]?.phase)
      strip.append(make("div", {}, make("span", {}, stretch.phase), make("div")));
    strip.lastElementChild?.lastElementChild?.append(button);
    return button;
  });
  pick(
    Math.max(
      stretches.findLastIndex(({ frame }) => frame <= opening),
      0,
    ),
    true,
  );
  return [
    make("h3", {}, "Timeline"),
    strip,
    make("p", { className: "faint" }, "◆ reactive · ! error · ↻ recovered · ✗ failed"),
    chosenFacts,
  ];
}
