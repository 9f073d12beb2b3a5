import { clamp, element, fitted } from "./dom.js";
import { boxesBetween, nearestIndex, soundsAt } from "./layer.js";

const STEADY_OVER_S = 0.1;
const SIZE_OVER_S = 1.5;
const CLOSE_UP_MARGIN = 1.3;

/** A strip that spans the clip. It draws levels over time, and seeks when pressed or dragged. */
export class Strip {
  constructor(label, onseek) {
    this.canvas = element("canvas");
    this.marks = element("div", { class: "marks" });
    const seek = ({ clientX }) => {
      const { left, width } = this.root.getBoundingClientRect();
      onseek(clamp((clientX - left) / width, 0, 1));
    };
    const onpointerdown = (event) => {
      if (event.target.closest(".mark")) return;
      this.root.setPointerCapture(event.pointerId);
      seek(event);
    };
    const onpointermove = (event) => this.root.hasPointerCapture(event.pointerId) && seek(event);
    const attributes = { class: "strip", role: "slider", tabindex: 0, "aria-label": label };
    const playhead = element("div", { class: "playhead" });
    this.root = element("div", { ...attributes, onpointerdown, onpointermove }, this.canvas, playhead, this.marks);
  }

  /** `levelsAt(start_s, end_s)` gives the height, from 0 to 1, and the strength of the bar for a span. */
  draw({ start_s, duration_s }, colour, levelsAt) {
    const context = fitted(this.canvas);
    const { width, height } = this.canvas;
    const step = 3 * devicePixelRatio;
    const timeAt = (x) => start_s + (duration_s * x) / width;
    context.clearRect(0, 0, width, height);
    context.fillStyle = colour ?? getComputedStyle(this.root).color;
    for (let x = 0; x < width; x += step) {
      const [level, strength] = levelsAt(timeAt(x), timeAt(x + step));
      const bar = Math.max(devicePixelRatio * 2, level * height * 0.86);
      context.globalAlpha = strength;
      context.fillRect(x, (height - bar) / 2, step - devicePixelRatio, bar);
    }
  }

  /** A dash along the bottom for each span, with a gap between those that touch. */
  underline({ start_s, duration_s }, spans_s) {
    const context = Object.assign(this.canvas.getContext("2d"), { globalAlpha: 1 });
    const { width, height } = this.canvas;
    context.fillStyle = getComputedStyle(this.root).color;
    for (const span_s of spans_s) {
      const [left, right] = span_s.map((time) => (width * (time - start_s)) / duration_s);
      context.fillRect(left, height, Math.max(right - left - devicePixelRatio, 1), -2 * devicePixelRatio);
    }
  }
}

/** The highest of a series between two times; 0 past its end. */
export function peak(times, values, start, end) {
  if (!times.length || start > times.at(-1) + 0.5) return 0;
  return Math.max(...values.slice(nearestIndex(times, start), nearestIndex(times, end) + 1));
}

/** A row that shows when something sounds. `source` has `spans_s`; one that is seen also has boxes and events. */
export class Lane {
  constructor(source, name, onseek) {
    this.source = source;
    this.closeUp = element("canvas", { class: "close-up", role: "img", "aria-label": `Close-up of ${name}` });
    this.strip = new Strip(source.boxes ? `When ${name} sounds` : name, onseek);
    const mark = source.boxes ? this.closeUp : element("span", { class: "swatch" });
    const label = element("div", { class: "lane-label" }, mark, element("span", { title: name }, name));
    this.root = element("div", { class: "lane", style: `--colour: ${source.colour}` }, label, this.strip.root);
  }

  drawStrip(range) {
    const { source } = this;
    const activity = (start, end) => (source.boxes ? peak(source.masks.times_s, source.activity, start, end) : 0.5);
    this.strip.draw(range, source.colour, (start, end) =>
      soundsAt(source, (start + end) / 2) ? [0.3 + 0.55 * activity(start, end), 1] : [0, 0.4],
    );
    this.strip.underline(range, source.events_s ?? []);
  }

  drawCloseUp(video, time) {
    if (!this.source.boxes) return;
    const context = fitted(this.closeUp);
    const { width, height } = this.closeUp;
    const around = (span_s) => boxesBetween(this.source, time - span_s, time + span_s).filter(Boolean);
    const mean = (boxes, measure) => boxes.reduce((sum, box) => sum + measure(box), 0) / boxes.length;
    const [near, wide] = [around(STEADY_OVER_S), around(SIZE_OVER_S)];
    this.root.classList.toggle("sounding", soundsAt(this.source, time));
    context.clearRect(0, 0, width, height);
    if (!near.length) return;
    const { videoWidth, videoHeight } = video;
    const side =
      CLOSE_UP_MARGIN * mean(wide, ([x0, y0, x1, y1]) => Math.max((x1 - x0) * videoWidth, (y1 - y0) * videoHeight));
    const left = mean(near, ([x0, , x1]) => (x0 + x1) / 2) * videoWidth - side / 2;
    const top = mean(near, ([, y0, , y1]) => (y0 + y1) / 2) * videoHeight - side / 2;
    context.drawImage(video, left, top, side, side, 0, 0, width, height);
  }
}
