// Follows one job by asking the server, so that the page's script runs again only when there is news.
import { component, element } from "./dom.js";

const RETRY_MS = 2000;

class Progress {
  constructor() {
    this.doing = element("strong");
    this.stage = element("span");
    this.bar = element("progress", { max: 1, value: 0 });
    const cancel = () => fetch(this.data.url, { method: "DELETE" });
    this.cancel = element("button", { class: "button", onclick: cancel }, "Cancel");
    const words = element("div", {}, this.doing, this.stage, this.bar);
    this.root = element("div", { class: "progress" }, words, this.cancel);
  }

  show(data) {
    this.data = data;
    this.doing.textContent = this.bar.ariaLabel = data.doing;
    this.cancel.style.display = data.cancellable ? "" : "none";
    this.#showState(data);
    this.following ??= this.#follow().finally(() => (this.following = null));
  }

  #showState({ share, stage }) {
    this.bar.value = share;
    this.stage.textContent = ` · ${stage}`;
  }

  async #follow() {
    while (this.root.isConnected) {
      const { url } = this.data;
      // If the server is gone or has forgotten the job, the page's next run sorts it out.
      const state = await fetch(url)
        .then((response) => response.json())
        .catch(() => new Promise((later) => setTimeout(later, RETRY_MS, { finished: true })));
      if (url !== this.data.url || !this.root.isConnected) continue;
      if (state.finished || state.partial > this.data.partial) return this.report("news", true);
      this.#showState(state);
    }
  }
}

export default component(Progress);
