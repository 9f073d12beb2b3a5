// The rows of controls under the picture. Each changes what is shown at once, and reports when let go.
import { clamp, element } from "./dom.js";
import { PAINTERS } from "./paint.js";

const NUDGE_STEP_MS = 10;

/** The view, threshold and opacity. */
export function styleControls(style, oninput, onchange) {
  const choice = (view) => {
    const choose = () => {
      style.view = view;
      oninput();
      onchange();
    };
    const input = element("input", { type: "radio", name: "view", onchange: choose });
    input.checked = view === style.view;
    return element("label", {}, input, element("span", {}, view[0].toUpperCase() + view.slice(1)));
  };
  const slider = (label, name) => {
    const slide = ({ target }) => {
      style[name] = target.valueAsNumber;
      oninput();
    };
    const range = { type: "range", min: 0, max: 1, step: 0.01, value: style[name] };
    return element("label", { class: "slider" }, label, element("input", { ...range, oninput: slide, onchange }));
  };
  const views = Object.keys(PAINTERS).map(choice);
  return [
    element("div", { class: "views", role: "radiogroup", "aria-label": "View" }, ...views),
    slider("Threshold", "threshold"),
    slider("Opacity", "opacity"),
  ];
}

/** How much later to play the sound than the measurement says. */
export function nudgeControls(nudge, oninput, onchange) {
  const limits = { min: -nudge.reach_ms, max: nudge.reach_ms, step: 1 };
  const set = (nudge_ms) => {
    nudge.ms = range.value = typed.value = clamp(Math.round(nudge_ms) || 0, limits.min, limits.max);
    oninput();
  };
  const commit = (nudge_ms) => {
    set(nudge_ms);
    onchange();
  };
  const range = element("input", { type: "range", ...limits, value: nudge.ms, "aria-label": "Nudge the sound" });
  const typed = element("input", { type: "number", ...limits, value: nudge.ms, "aria-label": "Nudge in milliseconds" });
  range.addEventListener("input", () => set(range.valueAsNumber));
  range.addEventListener("change", onchange);
  typed.addEventListener("change", () => commit(typed.valueAsNumber));
  const step = (label, by_ms) => element("button", { class: "plain", onclick: () => commit(nudge.ms + by_ms) }, label);
  return [
    element("span", { class: "caption" }, "Nudge the sound"),
    element("div", { class: "slider wide" }, step("Earlier", -NUDGE_STEP_MS), range, step("Later", NUDGE_STEP_MS)),
    element("label", { class: "typed" }, typed, "ms"),
  ];
}

/** How late the sound is at a time of the picture, by the measured pieces. */
export function offsetMsAt(pieces, time) {
  const piece = pieces.findLast(({ start_s }) => start_s <= time) ?? pieces[0];
  if (!piece) return 0;
  const share = (time - piece.start_s) / (piece.end_s - piece.start_s);
  return piece.start_offset_ms + share * (piece.end_offset_ms - piece.start_offset_ms);
}
