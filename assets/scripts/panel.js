import { element, fitted } from "./dom.js";
import { loadLayer, nearestIndex } from "./layer.js";
import { PAINTERS, paintAnnotation } from "./paint.js";

const WIDEST_PX = 1400;
const OUTLASTS_S = 0.5; // how far past its last map a layer is still drawn

/** One view of the clip: a frame, with a result and the visitor's drawings on it. */
export class Panel {
  layers = {};
  #names = {};

  constructor(onchange) {
    this.onchange = onchange;
    this.canvas = element("canvas", { role: "img" });
    this.title = element("figcaption");
    this.note = element("span", { class: "note" });
    const screen = element("div", { class: "screen" }, this.canvas, this.note);
    this.root = element("figure", { class: "panel" }, this.title, screen);
  }

  show(spec, files) {
    this.spec = spec;
    this.title.textContent = spec.title;
    this.note.textContent = spec.note;
    this.canvas.setAttribute("aria-label", spec.title || "The clip, with the result drawn on it");
    this.#load("result", spec.layer, files);
    this.#load("fine", spec.fine, files);
    this.#load("waveform", spec.waveform, files);
    this.#load("patch", spec.patch, files);
  }

  async #load(role, name, files) {
    if (name === this.#names[role]) return;
    this.#names[role] = name;
    const layer = await (name && loadLayer(name, files, this.onchange));
    if (name !== this.#names[role]) return;
    this.layers[role] = layer;
    this.onchange();
  }

  /** Whether fine masks have arrived for this time. They are on the result's clock. */
  isFineAt(time) {
    const [fine, rough] = [this.layers.fine, this.layers.result].map((layer) => layer?.sources[0]?.masks.times_s);
    return Boolean(fine && rough) && fine[nearestIndex(fine, time)] === rough[nearestIndex(rough, time)];
  }

  /** The result, with each fine mask that is at hand in place of the rough one. */
  #refinedAt(time) {
    const { result, fine } = this.layers;
    if (!this.isFineAt(time)) return result;
    const refined = (source) => {
      const { masks, boxes } = fine.sources.find(({ id }) => id === source.id) ?? {};
      return masks?.at(time) ? { ...source, masks, boxes } : source;
    };
    return { ...result, sources: result.sources.map(refined) };
  }

  /** The result, with the sources of a one-frame patch in place of its own while that frame shows. */
  #layerAt(time, isNow) {
    const [result, { patch }] = [this.#refinedAt(time), this.layers];
    if (!result || time > result.heat.times_s.at(-1) + OUTLASTS_S) return null;
    if (!patch || this.isFineAt(time) || !isNow(patch.heat.times_s[0])) return result;
    const kept = result.sources.filter(({ id }) => patch.sources.every((source) => source.id !== id));
    return { ...result, sources: [...kept, ...patch.sources] };
  }

  draw(picture, start_s, style, annotations) {
    if (!picture.ready || !this.canvas.clientWidth) return;
    const time = start_s + picture.shown_s;
    const isNow = (other) => Math.abs(other - time) < 0.5 / picture.fps;
    const context = fitted(this.canvas, WIDEST_PX);
    context.drawImage(picture.video, 0, 0, this.canvas.width, this.canvas.height);
    const layer = this.#layerAt(time, isNow);
    if (layer) PAINTERS[style.view](context, layer, time, style);
    for (const each of annotations) if (each.time_s === null || isNow(each.time_s)) paintAnnotation(context, each);
    Object.assign(this.canvas.dataset, { time: time.toFixed(3), view: layer ? style.view : "" });
    this.canvas.toggleAttribute("data-fine", this.isFineAt(time));
  }
}
