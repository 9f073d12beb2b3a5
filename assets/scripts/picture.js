import { clamp, element } from "./dom.js";

const JUMP_FROM_S = 0.25; // a follower that is further out than this seeks, rather than catching up
const CATCH_UP_PER_S = 4;

/** A hidden video that knows which frame it shows. Times are seconds from the video's start. */
export class Picture {
  shown_s = 0;

  constructor(onframe) {
    this.video = element("video", { playsinline: "", loop: "", preload: "auto", "aria-hidden": "true" });
    this.video.muted = true;
    const presented = (_, frame) => {
      this.shown_s = frame.mediaTime;
      this.video.requestVideoFrameCallback(presented);
      onframe();
    };
    this.video.requestVideoFrameCallback(presented);
    // A video that is out of sight may present no frame after a seek.
    for (const event of ["seeked", "loadeddata"]) {
      this.video.addEventListener(event, () => {
        const behind_s = this.video.currentTime - this.shown_s;
        if (behind_s < 0 || behind_s > 1 / this.fps) {
          this.shown_s = Math.floor(this.video.currentTime * this.fps) / this.fps;
        }
        onframe();
      });
    }
  }

  get ready() {
    return this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA;
  }

  open(url, fps, time_s) {
    this.fps = fps;
    if (url === this.url) return;
    this.url = this.video.src = url;
    this.video.currentTime = time_s;
  }

  /** Keep `lag_s` behind the video that is heard, so that its sound comes that much earlier here. */
  follow(leader, lag_s) {
    const { video } = this;
    if (!this.ready || video.seeking) return;
    const wanted_s = leader.currentTime - lag_s;
    const reachable_s = clamp(wanted_s, 0, video.duration - 1 / this.fps);
    const error_s = reachable_s - video.currentTime;
    const held = leader.paused || wanted_s !== reachable_s;
    const jumps = Math.abs(error_s) > (held ? 0.002 : JUMP_FROM_S);
    if (jumps) video.currentTime = reachable_s;
    // The leader waits, or a slow seek would always end too far behind.
    leader.playbackRate = jumps && !held ? 0 : 1;
    if (held) return video.pause();
    video.playbackRate = clamp(1 + CATCH_UP_PER_S * error_s, 0.5, 2);
    if (video.paused) this.play();
  }

  play() {
    // A browser may refuse, or a pause may come first: the video then simply stays paused.
    this.video.play().catch(() => {});
  }

  close() {
    this.video.removeAttribute("src");
    this.video.load();
    this.video.remove();
  }
}
