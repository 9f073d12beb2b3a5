// Panels that all show one hidden video, so they share its clock and its sound is played once.
// engine/server/presentation.py describes the data. The app and the offline HTML file both run this script.
import { Brush } from "./brush.js";
import { styleControls, nudgeControls, offsetMsAt } from "./controls.js";
import { clamp, component, element, icon, iconButton } from "./dom.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";
import { SpanEditor } from "./spans.js";
import { Lane, Strip, peak } from "./timeline.js";

const CALM = matchMedia("(prefers-reduced-motion)");
const STEP_KEYS = { d: -1, f: 1, ArrowLeft: -1, ArrowRight: 1 };

// Kept from page to page.
const resumeTimes = new Map();
let wantsSound = false;

function clockText(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

function summary({ view, threshold, opacity }, nudge) {
  return [view, threshold, opacity, nudge?.ms, nudge?.reach_ms].join();
}

class Player {
  panels = [];
  lanes = [];
  style = {};
  nudge = {};
  #given = "";
  #reported = [];
  #closing = new AbortController();

  constructor() {
    this.heard = new Picture(() => this.#drawFrame());
    this.video = this.heard.video;
    this.brush = new Brush((name, value) => this.report(name, value));
    this.spans = new SpanEditor((name, value) => this.report(name, value), (time_s) => this.#pauseAt(time_s));
    this.stage = element("div", { class: "stage", onclick: () => this.#togglePlay() });
    this.scrubber = new Strip("Time", (share) => this.#seekShare(share));
    this.time = element("output", { class: "time" });
    this.playButton = iconButton("play", "Play", () => this.#togglePlay());
    this.soundButton = element("button", { class: "sound", onclick: () => this.#toggleSound() });
    this.laneRows = element("div", { class: "lanes" });
    this.settings = element("div", { class: "settings" });
    const back = iconButton("back", "Previous frame (D)", () => this.#step(-1));
    const forward = iconButton("forward", "Next frame (F)", () => this.#step(1));
    const expand = iconButton("expand", "Full screen", () => this.#toggleFullScreen());
    const transport = element("div", { class: "transport" }, this.playButton, back, forward, this.time);
    const extras = element("div", { class: "extras" }, this.soundButton, expand);
    const bar = element("div", { class: "bar" }, transport, this.scrubber.root, extras);
    const timeline = element("div", { class: "timeline" }, bar, this.laneRows, this.spans.tools);
    this.root = element("div", { class: "player", tabindex: -1 }, this.stage, timeline, this.settings, this.video);

    for (const event of ["play", "pause", "volumechange"]) {
      this.video.addEventListener(event, () => this.#showState());
    }
    document.addEventListener("keydown", (event) => this.#press(event), { signal: this.#closing.signal });
    this.sizes = new ResizeObserver(() => this.#drawAll());
    this.sizes.observe(this.root);
  }

  show(data) {
    const sameClip = data.clip === this.data?.clip;
    const starts = data.autoplay && !(sameClip && this.data.autoplay) && !CALM.matches;
    const plays = starts || (sameClip && !this.video.paused);
    this.data = data;
    if (!sameClip) this.panels = [];
    this.root.style.setProperty("--aspect", data.aspect);
    this.root.dataset.panels = data.panels.length;
    this.root.classList.toggle("upright", data.aspect < 1);
    this.root.classList.toggle("compact", data.compact);
    this.root.classList.toggle("drawable", Boolean(data.canvas));
    this.heard.open(data.files[data.video], data.fps, resumeTimes.get(data.clip) ?? 0);
    if (!sameClip) this.video.muted = !wantsSound;
    if (plays) this.heard.play();
    this.#showPanels();
    this.#showSettings();
    this.#showMarks();
    this.#showState();
    this.#drawAll();
  }

  close() {
    this.#closing.abort();
    this.sizes.disconnect();
    this.heard.close();
    this.#dropShifted();
  }

  #dropShifted() {
    this.shifted?.close();
    this.shifted = null;
    this.video.playbackRate = 1;
  }

  #showPanels() {
    const { panels, files, video, fps } = this.data;
    if (panels.length !== this.panels.length) {
      this.panels = panels.map((_, k) => this.panels[k] ?? new Panel(() => this.#drawAll()));
      this.stage.replaceChildren(...this.panels.map((panel) => panel.root));
    }
    panels.forEach((spec, k) => this.panels[k].show(spec, files));
    if (!panels.some((spec) => spec.repaired)) return this.#dropShifted();
    this.shifted ??= new Picture(() => this.#follow());
    this.root.append(this.shifted.video);
    this.shifted.open(files[video], fps, 0);
  }

  /** Take the page's values only when they are new, so that a late echo never undoes a newer change. */
  #showSettings() {
    const { style, nudge, names, adjustable } = this.data;
    this.style.names = names;
    const given = summary(style, nudge);
    const echoes = this.#reported.splice(0, this.#reported.indexOf(given) + 1);
    const known = given === this.#given || echoes.length > 0;
    this.#given = given;
    if (known) return;
    Object.assign(this.style, style);
    Object.assign(this.nudge, { ms: 0 }, nudge);
    const redraw = () => this.#drawFrame();
    const report = (name) => () => {
      this.#reported.push(summary(this.style, nudge && this.nudge));
      this.report(name, { ...this[name] });
    };
    this.settings.replaceChildren(
      ...(adjustable ? styleControls(this.style, redraw, report("style")) : []),
      ...(nudge ? nudgeControls(this.nudge, redraw, report("nudge")) : []),
    );
  }

  #showMarks() {
    const { annotations, suggested_s, start_s, duration_s } = this.data;
    const mark = (time_s, kind, label) => {
      const style = `left: ${(100 * (time_s - start_s)) / duration_s}%`;
      const onclick = () => this.#showFrameAt(time_s - start_s);
      const title = `${label} at ${clockText(time_s)}`;
      return element("button", { class: `mark ${kind}`, style, title, "aria-label": title, onclick });
    };
    const drawnOn = [...new Set(annotations.map((each) => each.time_s))].filter((time_s) => time_s !== null);
    this.scrubber.marks.replaceChildren(
      ...(suggested_s === null ? [] : [mark(suggested_s, "suggested", "Suggested frame")]),
      ...drawnOn.map((time_s) => mark(time_s, "drawn", "Drawn frame")),
    );
  }

  #showState() {
    const { paused, muted } = this.video;
    const action = paused ? "Play" : "Pause";
    this.playButton.replaceChildren(icon(action.toLowerCase()));
    Object.assign(this.playButton, { title: `${action} (Space)`, ariaLabel: action });
    this.soundButton.replaceChildren(icon(muted ? "muted" : "loud"), muted ? "Unmute" : "Mute");
    this.soundButton.classList.toggle("muted", muted);
    this.#drawFrame();
  }

  #drawAll() {
    if (!this.data) return;
    const layers = this.panels.map((panel) => panel.layers.result);
    const drawn = [...layers, this.panels[0].layers.waveform, this.scrubber.root.clientWidth, this.data];
    if (drawn.some((part, k) => part !== this.drawn?.[k])) this.#drawTimeline(layers);
    this.drawn = drawn;
    this.#drawFrame();
  }

  #drawTimeline(layers) {
    const loudness = layers.find((layer) => layer?.loudness.length) ?? this.panels[0].layers.waveform;
    this.scrubber.draw(this.data, null, (start, end) => [
      loudness ? peak(loudness.loudness_times_s, loudness.loudness, start, end) : 0,
      0.45,
    ]);
    const seek = (share) => this.#seekShare(share);
    const result = this.data.lanes && layers[0];
    const offScreen = result && (this.data.editing?.lanes.at(-1) ?? result.off_screen);
    const sources = [...(result?.sources ?? []), offScreen, this.data.evidence].filter(Boolean);
    this.lanes = sources.map((source) => new Lane(source, this.style.names[source.id] ?? source.name, seek));
    this.laneRows.replaceChildren(...this.lanes.map((lane) => lane.root));
    for (const lane of this.lanes) lane.drawStrip(this.data);
    this.spans.show(this.data, this.lanes, this.panels[0].canvas);
  }

  #drawFrame() {
    const { clip, start_s, duration_s, canvas } = this.data;
    const { shown_s, ready } = this.heard;
    const time = start_s + shown_s;
    this.#drawPanels(this.heard);
    this.#follow();
    this.time.textContent = this.scrubber.root.ariaValueText = clockText(time);
    this.scrubber.root.ariaValueNow = Math.round((100 * shown_s) / duration_s);
    this.root.style.setProperty("--played", shown_s / duration_s);
    if (canvas) this.brush.offer(this.panels[0].canvas, this.heard, start_s, canvas);
    this.spans.showTime(time);
    if (!ready) return;
    this.#askForFineMasks(time);
    for (const lane of this.lanes) lane.drawCloseUp(this.video, time);
    resumeTimes.set(clip, this.video.currentTime);
  }

  /** Each report runs the page again, so while the video plays they are rare. */
  #askForFineMasks(time) {
    const [panel] = this.panels;
    const { refining } = panel.spec;
    const { paused, seeking } = this.video;
    if (refining === "off" || !this.data.leads || seeking || panel.isFineAt(time)) return;
    const away_s = Math.abs(time - (this.view_s ?? this.data.start_s));
    if (refining === "held" ? paused || this.released === this.data : away_s < (paused ? 0.5 : 20)) return;
    this.released = this.data;
    this.report?.("view", (this.view_s = time));
  }

  #follow() {
    if (!this.shifted) return;
    const late_ms = offsetMsAt(this.data.pieces, this.data.start_s + this.heard.shown_s) - this.nudge.ms;
    this.#drawPanels(this.shifted);
    this.shifted.follow(this.video, late_ms / 1000);
  }

  #drawPanels(picture) {
    for (const panel of this.panels) {
      const own = panel.spec.repaired ? this.shifted : this.heard;
      if (own === picture) panel.draw(picture, this.data.start_s, this.style, this.data.annotations);
    }
  }

  #press(event) {
    const [target] = event.composedPath();
    const inside = this.root.contains(target);
    // A view's or a slider's input keeps the focus after a click. It needs only the arrow keys.
    const passes = inside && target.matches("[type=radio], [type=range]") && !event.key.startsWith("Arrow");
    const elsewhere = !passes && target.closest?.("input, textarea, select, [role=dialog], [role=listbox]");
    if (event.ctrlKey || event.metaKey || event.altKey || elsewhere) return;
    if (!inside && (!this.data.leads || event.key.startsWith("Arrow") || target.closest?.(".player"))) return;
    if (event.key in STEP_KEYS) this.#step(STEP_KEYS[event.key]);
    else if (event.key === " " && !target.closest?.("button, a, summary")) this.#togglePlay();
    else return;
    event.preventDefault();
  }

  #togglePlay() {
    if (this.video.paused) this.heard.play();
    else this.video.pause();
  }

  #toggleSound() {
    wantsSound = this.video.muted;
    this.video.muted = !wantsSound;
    if (wantsSound && !this.data.canvas) this.heard.play();
  }

  #toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.root.requestFullscreen();
  }

  #seekShare(share) {
    this.#seek(share * this.data.duration_s);
  }

  #step(frames) {
    const { fps } = this.data;
    const from_s = this.video.seeking ? this.video.currentTime - 0.5 / fps : this.heard.shown_s;
    this.#showFrameAt(from_s + frames / fps);
  }

  #showFrameAt(frame_s) {
    this.#pauseAt(frame_s + 0.5 / this.data.fps); // mid-frame, where rounding cannot pick a neighbour
  }

  #pauseAt(time_s) {
    this.video.pause();
    this.#seek(time_s);
  }

  #seek(time_s) {
    this.video.currentTime = clamp(time_s, 0, this.data.duration_s - 0.5 / this.data.fps);
  }
}

export const mountPlayer = component(Player);
export default mountPlayer;
