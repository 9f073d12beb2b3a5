// pages/parts/canvas.py lays a drawing canvas over the player. This is the player's side of that.

const SETTLE_MS = 80;

/** The canvas's point and box tools answer only to the left button, which a touch does not have. */
function asLeftButton(event) {
  event.button = 0;
}

/** Tells the page which frame is shown and how large, and uncovers the canvas only once the page knows. */
export class Brush {
  constructor(report) {
    this.report = report;
  }

  /** `known` is the frame that the page has made its canvas for. */
  offer(canvas, picture, start_s, known) {
    const holder = canvas.getRootNode().host?.closest(".st-key-canvas");
    if (!holder) return;
    const { video, ready, shown_s, fps } = picture;
    const frame = { time_s: start_s + shown_s, width_px: canvas.clientWidth, height_px: canvas.clientHeight };
    const still = ready && video.paused && !video.seeking && frame.width_px > 0;
    const sameSize = frame.width_px === known.width_px && frame.height_px === known.height_px;
    const agreed = sameSize && Math.abs(frame.time_s - known.time_s) < 0.5 / fps;
    holder.addEventListener("touchstart", asLeftButton, { capture: true, passive: true });
    holder.toggleAttribute("data-ready", still && agreed);
    holder.oncontextmenu = still && agreed ? (event) => this.#rightClick(event, canvas) : null;
    clearTimeout(this.settling);
    if (still && !agreed) this.settling = setTimeout(() => this.report("frame", frame), SETTLE_MS);
  }

  #rightClick(event, canvas) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const point = [(event.clientX - left) / width, (event.clientY - top) / height];
    if (point.some((share) => share < 0 || share > 1)) return;
    event.preventDefault();
    this.report("right_click", point);
  }
}
