// A link to a file that the visitor asked for. It starts the download by itself, once.
import { component, element, icon } from "./dom.js";

const started = new Set();

/** Within another site's frame, Chromium sends the visitor's cookie for a frame but not for a download link. */
function fetchInFrame(event) {
  event.preventDefault();
  document.body.append(element("iframe", { hidden: "", src: event.currentTarget.href }));
}

class Download {
  root = element("a", { class: "button", onclick: fetchInFrame });

  show({ url, label }) {
    this.root.href = url;
    this.root.replaceChildren(icon("download"), element("span", {}, label));
    if (!started.has(url)) this.root.click();
    started.add(url);
  }
}

export default component(Download);
