// Sends one file straight to the server's disk, and tells the page when it is there.
import { component, element, icon } from "./dom.js";

class Upload {
  #closing = new AbortController();

  constructor() {
    this.input = element("input", { type: "file", onchange: () => this.#send(this.input.files[0]) });
    this.label = element("span");
    this.problem = element("p", { class: "problem", role: "alert" });
    this.button = element("label", { class: "button" }, this.input, icon("upload"), this.label);
    this.root = element("div", {}, this.button, this.problem);
    const { signal } = this.#closing;
    const dragged = (event) => {
      const wanted = this.data.primary || event.composedPath().includes(this.root);
      if (!wanted || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      this.button.classList.toggle("over", event.type === "dragover");
      if (event.type === "drop") this.#send(event.dataTransfer.files[0]);
    };
    // The main button takes a file that is dropped anywhere on the page, unless another button takes it first.
    for (const type of ["dragover", "dragleave", "drop"]) {
      this.root.addEventListener(type, dragged);
      document.addEventListener(type, dragged, { signal });
    }
  }

  show(data) {
    this.data = data;
    this.input.ariaLabel = data.label;
    this.button.classList.toggle("primary", data.primary);
    if (!this.request) this.#showLabel();
  }

  close() {
    this.#closing.abort();
  }

  /** A narrow window has room for only the first word of the main button. */
  #showLabel() {
    const [first, ...rest] = this.data.label.split(" ");
    this.label.replaceChildren(first, element("span", { class: "rest" }, ` ${rest.join(" ")}`));
  }

  #send(file) {
    if (!file) return;
    this.input.value = "";
    this.request?.abort();
    if (file.size > this.data.most_bytes) return this.#finish(`${file.name} ${this.data.too_large}`);
    this.problem.textContent = "";
    const request = (this.request = new XMLHttpRequest());
    request.upload.onprogress = ({ loaded, total }) => {
      this.label.textContent = `Uploading ${Math.round((100 * loaded) / total)}%`;
    };
    request.onerror = () => this.#finish(`${file.name} did not arrive: check the connection and try again.`);
    request.onload = () => {
      if (request.status !== 201) return this.#finish(`${file.name} was not taken. ${request.responseText}`);
      this.report("arrived", { receipt: request.responseText, name: file.name });
      this.#finish("");
    };
    request.open("PUT", this.data.url);
    request.send(file);
  }

  #finish(problem) {
    this.request = null;
    this.#showLabel();
    this.problem.textContent = problem;
  }
}

export default component(Upload);
