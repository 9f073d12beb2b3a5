// Scrolls its place on the page into view, once for each piece of news.
import { component, element } from "./dom.js";

const revealed = new Set();

class Reveal {
  root = element("div");

  show({ news }) {
    if (!revealed.has(news)) requestAnimationFrame(() => this.root.scrollIntoView({ block: "nearest" }));
    revealed.add(news);
  }
}

export default component(Reveal);
