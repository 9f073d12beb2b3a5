// The views of a result, drawn over a frame. They look like those of engine/render/overlay.py.
import { contour } from "./contour.js";
import { clamp } from "./dom.js";
import { boxAt, boxesBetween, soundsAt } from "./layer.js";

const QUIET_STRENGTH = 0.45;
const HEAT_FADE = 0.25;
const TRAIL_S = 1;
const INK = "#141414";

const scratch = document.createElement("canvas");

function lineWidth({ canvas }) {
  return Math.max(1.5, Math.max(canvas.width, canvas.height) / 520);
}

function strokePath(context, path, colour, width) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
  context.stroke(path);
}

/** Each source whose mask has arrived, with the path around it. */
function outlined(context, layer, time, style) {
  return layer.sources.flatMap((source) => {
    const mask = source.masks.at(time);
    if (!mask) return [];
    const path = contour(mask, Math.min(255 * style.threshold, 254), context.canvas);
    return [{ source, path, colour: source.colour, sounding: soundsAt(source, time) }];
  });
}

/** The RGBA bytes of 256 levels, from evenly spaced colours. */
function rampOf(colours) {
  const context = Object.assign(scratch, { width: 256, height: 1 }).getContext("2d");
  context.fillStyle = context.createLinearGradient(0, 0, 256, 0);
  colours.forEach((colour, k) => context.fillStyle.addColorStop(k / (colours.length - 1), colour));
  context.fillRect(0, 0, 256, 1);
  return context.getImageData(0, 0, 256, 1).data;
}

function paintHeat(context, layer, time, style) {
  const heat = layer.heat.at(time);
  if (!heat) return;
  const lowest = Math.max(style.threshold - HEAT_FADE / 2, 0);
  const ramp = (layer.ramp ??= rampOf(layer.heat_colours));
  for (let level = 0; level < 256; level++) {
    ramp[4 * level + 3] = 255 * style.opacity * clamp((level / 255 - lowest) / HEAT_FADE, 0, 1);
  }
  const colours = new Uint32Array(ramp.buffer);
  const pixels = new Uint32Array(heat.levels).map((level) => colours[level]);
  Object.assign(scratch, { width: heat.width, height: heat.height });
  scratch.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), heat.width), 0, 0);
  context.drawImage(scratch, 0, 0, context.canvas.width, context.canvas.height);
}

function paintMask(context, layer, time, style) {
  for (const { source, path, colour, sounding } of outlined(context, layer, time, style)) {
    context.globalAlpha = 0.75 * style.opacity * (sounding ? 1 : QUIET_STRENGTH);
    context.fillStyle = colour;
    context.fill(path);
    context.globalAlpha = 1;
    strokePath(context, path, colour, lineWidth(context));
    if (layer.sources.length > 1) paintName(context, source, time, style);
  }
}

function paintOutline(context, layer, time, style) {
  for (const { path, colour, sounding } of outlined(context, layer, time, style)) {
    const width = lineWidth(context) * (sounding ? 2 : 1);
    strokePath(context, path, INK, width + 2);
    strokePath(context, path, colour, width);
  }
}

function paintSpotlight(context, layer, time, style) {
  const lit = outlined(context, layer, time, style);
  if (!lit.length) return;
  const { width, height } = context.canvas;
  const shade = Object.assign(scratch, { width, height }).getContext("2d");
  shade.fillRect(0, 0, width, height);
  Object.assign(shade, { globalCompositeOperation: "destination-out", shadowColor: INK, shadowBlur: width / 40 });
  for (const { path, sounding } of lit) {
    shade.globalAlpha = sounding ? 1 : 0.6;
    shade.fill(path);
  }
  context.globalAlpha = 1 - (1 - style.opacity) ** 1.5;
  context.drawImage(scratch, 0, 0);
  context.globalAlpha = 1;
}

function paintBoxes(context, layer, time, style) {
  const { width, height } = context.canvas;
  for (const source of layer.sources) {
    const box = boxAt(source, time);
    if (!box) continue;
    const sounding = soundsAt(source, time);
    const [x0, y0, x1, y1] = box.map((share, k) => share * (k % 2 ? height : width));
    const path = new Path2D();
    path.roundRect(x0, y0, x1 - x0, y1 - y0, 2 * lineWidth(context));
    paintTrail(context, source, time);
    strokePath(context, path, source.colour, lineWidth(context) * (sounding ? 2 : 1));
    paintName(context, source, time, style);
  }
}

function paintName(context, source, time, style) {
  const [box, { width, height }] = [boxAt(source, time), context.canvas];
  const [ink, ground] = soundsAt(source, time) ? [INK, source.colour] : [source.colour, INK];
  if (box) paintLabel(context, style.names[source.id] ?? source.name, box[0] * width, box[1] * height, ink, ground);
}

function paintTrail(context, source, time) {
  const { width, height } = context.canvas;
  const centres = boxesBetween(source, time - TRAIL_S, time).map(
    (box) => box && [((box[0] + box[2]) / 2) * width, ((box[1] + box[3]) / 2) * height],
  );
  centres.slice(1).forEach((end, k) => {
    if (!end || !centres[k]) return;
    const path = new Path2D(`M${centres[k]}L${end}`);
    strokePath(context, path, source.colour, 1 + (2 * lineWidth(context) * k) / centres.length);
  });
}

/** A chip of text that stands on a point, kept inside the picture. */
function paintLabel(context, text, x, y, ink, ground) {
  const size = (13 * context.canvas.width) / context.canvas.clientWidth;
  context.font = `600 ${size}px ${getComputedStyle(context.canvas).fontFamily}`;
  const [width, height] = [context.measureText(text).width + size, 1.6 * size];
  const [left, top] = [clamp(x, 0, Math.max(0, context.canvas.width - width)), Math.max(y - height, 0)];
  context.fillStyle = ground;
  context.beginPath();
  context.roundRect(left, top, width, height, size / 4);
  context.fill();
  Object.assign(context, { fillStyle: ink, textBaseline: "middle" });
  context.fillText(text, left + size / 2, top + height / 2);
}

/** Something the visitor drew: a stroke, a box or an outline. */
export function paintAnnotation(context, { points, closed, colour, width, label }) {
  const { canvas } = context;
  const places = points.map(([x, y]) => [x * canvas.width, y * canvas.height]);
  const widthPx = width ? width * canvas.width : 1.5 * lineWidth(context);
  // A canvas leaves out a line of no length, so a dot is a very short one.
  strokePath(context, new Path2D(`M${places[0]}h0.01L${places.join("L")}${closed ? "Z" : ""}`), colour, widthPx);
  if (label) paintLabel(context, label, places[0][0], places[0][1] - widthPx / 2, "#fff", INK);
}

export const PAINTERS = {
  mask: paintMask,
  outline: paintOutline,
  heat: paintHeat,
  spotlight: paintSpotlight,
  boxes: paintBoxes,
};
