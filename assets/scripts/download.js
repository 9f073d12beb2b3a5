// A link to a file that the visitor asked for. It starts the download by itself, once.
import { component, element, icon } from "./dom.js";

const started = new Set();

class Download {
  root = element("a", { class: "button", download: "" });

  show({ url, label }) {
    this.root.href = url;
    this.root.replaceChildren(icon("download"), element("span", {}, label));
    if (!started.has(url)) this.root.click();
    started.add(url);
  }
}

export default component(Download);
