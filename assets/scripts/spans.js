// Correcting who sounds when. Each change is reported as one of the edits in engine/sources/edits.py.
import { clamp, element } from "./dom.js";
import { nearestIndex } from "./layer.js";

const DRAG_FROM_PX = 4;
const SHORTEST_S = 0.02;

const inMs = (time_s) => Math.round(1000 * time_s) / 1000;

/** Spans laid over the player's lanes, the tools for the chosen one, and a button on each silent face. */
export class SpanEditor {
  #chosen = null; // a lane's id, and a time in its span

  constructor(report, seek) {
    Object.assign(this, { report, seek });
    this.tools = element("div", { class: "span-tools" });
    this.faces = element("div", { class: "faces" });
  }

  /** `rows` are the player's lanes. `editing` in its data has their spans and the faces, or is missing. */
  show({ editing, start_s, duration_s }, rows, picture) {
    if (editing?.answered !== this.editing?.answered) this.#wait(false);
    Object.assign(this, { editing, start_s, duration_s });
    this.shown = [];
    picture.after(this.faces);
    this.faces.replaceChildren(...(editing?.faces ?? []).map((_, k) => this.#faceButton(k)));
    for (const lane of editing?.lanes ?? []) {
      const row = rows.find(({ source }) => (source.id ?? 0) === lane.id);
      if (!row) continue;
      const onpointerdown = (event) => this.#add(event, lane, holder);
      const holder = element("div", { class: "spans", onpointerdown });
      const inRange = lane.spans_s.filter(([start, end]) => end > start_s && start < start_s + duration_s);
      holder.append(...inRange.map((span) => this.#spanButton(lane, span, holder)));
      row.strip.root.append(holder);
    }
    this.#showTools();
  }

  showTime(time_s) {
    this.time_s = inMs(time_s);
    this.editing?.faces.forEach(({ times_s, boxes }, k) => {
      const box = boxes[nearestIndex(times_s, time_s)];
      const button = Object.assign(this.faces.children[k], { hidden: !box });
      if (box) button.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((side) => `${100 * side}%`).join(" ");
    });
    for (const [button, isPossible] of this.conditions ?? []) button.disabled = !isPossible();
  }

  /** One edit at a time: the next one is about the spans that this one leaves. */
  #send(edit, chosen = this.#chosen) {
    this.#chosen = chosen;
    this.#wait(true);
    this.report("edit", edit);
  }

  #wait(waits) {
    this.tools.closest(".player")?.classList.toggle("saving", waits);
  }

  #faceButton(face) {
    const onclick = (event) => {
      event.stopPropagation();
      this.#send({ edit: "face", face, time_s: this.time_s });
    };
    return element("button", { class: "face", "aria-label": "Make this face a source", onclick }, element("span", {}, "+ Source"));
  }

  #spanButton(lane, span, holder) {
    const label = `${lane.name}, ${span[0].toFixed(2)} to ${span[1].toFixed(2)} s`;
    const choose = (time_s) => {
      this.#chosen = { id: lane.id, time_s: this.#middle(span) };
      this.seek(time_s - this.start_s);
      this.#showTools();
    };
    const onclick = (event) => event.detail === 0 && choose(Math.max(span[0], this.start_s)); // by the keyboard
    const onpointerdown = (event) => {
      event.stopPropagation();
      const side = ends.indexOf(event.target);
      if (side < 0) return choose(this.#timeAt(event, holder));
      const moved = (time_s) => span.with(side, side ? Math.max(time_s, span[0] + SHORTEST_S) : Math.min(time_s, span[1] - SHORTEST_S));
      this.#drag(event, holder, button, moved, choose, (ends_s) => this.#move(lane, span, ends_s));
    };
    const ends = ["start", "end"].map((side) => element("span", { class: `span-${side}` }));
    const button = element("button", { class: "span", "aria-label": label, title: label, onclick, onpointerdown }, ...ends);
    this.#place(button, span);
    this.shown.push({ lane, span, button });
    return button;
  }

  #add(event, lane, holder) {
    event.stopPropagation();
    const [first_s, draft] = [this.#timeAt(event, holder), element("span", { class: "span" })];
    const spanTo = (time_s) => [Math.min(first_s, time_s), Math.max(first_s, time_s, Math.min(first_s, time_s) + SHORTEST_S)];
    const add = ([start_s, end_s]) =>
      this.#send({ edit: "add", source: lane.id, start_s, end_s }, { id: lane.id, time_s: (start_s + end_s) / 2 });
    this.#drag(event, holder, draft, spanTo, (time_s) => this.seek(time_s - this.start_s), add);
  }

  #move(lane, span, [start_s, end_s]) {
    const edit = { edit: "move", source: lane.id, time_s: this.#middle(span), start_s, end_s };
    this.#send(edit, { id: lane.id, time_s: (start_s + end_s) / 2 });
  }

  /** The picture follows the pointer, so that an end can be put on its frame. */
  #drag(first, holder, shape, spanAt, onclick, ondrop) {
    const listening = new AbortController();
    const on = (name, act) => document.addEventListener(name, act, { signal: listening.signal });
    let span = null;
    on("pointermove", (event) => {
      if (!span && Math.abs(event.clientX - first.clientX) < DRAG_FROM_PX) return;
      const time_s = this.#timeAt(event, holder);
      span = spanAt(time_s).map(inMs);
      if (!shape.parentNode) holder.append(shape);
      this.#place(shape, span);
      this.seek(time_s - this.start_s);
    });
    on("pointerup", (event) => {
      listening.abort();
      if (span) ondrop(span);
      else onclick(this.#timeAt(event, holder));
    });
    on("pointercancel", () => listening.abort());
    this.frame = holder.getBoundingClientRect(); // the lane may be drawn anew during the drag
  }

  #showTools() {
    const { id, time_s } = this.#chosen ?? {};
    const chosen = this.shown.find(({ lane, span }) => lane.id === id && span[0] <= time_s && time_s < span[1]);
    for (const { button } of this.shown) button.ariaPressed = button === chosen?.button;
    this.conditions = [];
    if (!this.editing) return this.tools.replaceChildren();
    if (!chosen) return this.tools.replaceChildren("Choose a span, drag its ends, or drag along a lane to add one.");
    const { lane, span } = chosen;
    const about = { source: lane.id, time_s: this.#middle(span) };
    const isAfterStart = () => this.time_s >= span[0] + SHORTEST_S;
    const isBeforeEnd = () => this.time_s <= span[1] - SHORTEST_S;
    const button = (label, onclick, isPossible = () => true) => {
      this.conditions.push([element("button", { class: "plain", onclick }, label), isPossible]);
      return this.conditions.at(-1)[0];
    };
    const others = this.editing.lanes.filter((each) => each !== lane);
    const menu = (label, editFor) => {
      const onchange = ({ target }) => this.#send(editFor(Number(target.value)), { ...this.#chosen, id: Number(target.value) });
      const options = others.map((each) => element("option", { value: each.id }, each.name));
      const prompt = element("option", { hidden: "", selected: "" }, `${label}…`);
      return element("select", { class: "plain", "aria-label": label, onchange }, prompt, ...options);
    };
    const split = () => this.#send({ edit: "split", source: lane.id, time_s: this.time_s }, { id, time_s: this.time_s });
    this.tools.replaceChildren(
      button("Start here", () => this.#move(lane, span, [this.time_s, span[1]]), isBeforeEnd),
      button("End here", () => this.#move(lane, span, [span[0], this.time_s]), isAfterStart),
      button("Split here", split, () => isAfterStart() && isBeforeEnd()),
      button("Delete span", () => this.#send({ edit: "delete", ...about })),
      menu("Give span to", (to) => ({ edit: "reassign", ...about, to })),
      menu("Merge lane into", (into) => ({ edit: "merge", source: lane.id, into })),
    );
    if (this.time_s !== undefined) this.showTime(this.time_s);
  }

  #middle([start_s, end_s]) {
    return (Math.max(start_s, this.start_s) + Math.min(end_s, this.start_s + this.duration_s)) / 2;
  }

  #timeAt({ clientX }, holder) {
    const { left, width } = holder.isConnected ? holder.getBoundingClientRect() : this.frame;
    return this.start_s + this.duration_s * clamp((clientX - left) / width, 0, 1);
  }

  #place(shape, span) {
    const [left, right] = span.map((time_s) => 100 * clamp((time_s - this.start_s) / this.duration_s, 0, 1));
    Object.assign(shape.style, { left: `${left}%`, width: `${right - left}%` });
  }
}
