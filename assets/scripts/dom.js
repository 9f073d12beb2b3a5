/** Make an element. Children that are strings become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

const ICONS = {
  play: "M7 4.5v15l12.5-7.5z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  loud: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM15.5 9a4.5 4.5 0 0 1 0 6M18 6a8.5 8.5 0 0 1 0 12",
  muted: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM16 9.5l5 5M21 9.5l-5 5",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
};

export function icon(name) {
  const holder = element("span", { class: `icon ${name}`, "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>`;
  return holder;
}

export function iconButton(name, label, onclick) {
  return element("button", { class: "round", "aria-label": label, title: label, onclick }, icon(name));
}

export function clamp(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest);
}

/** Give a canvas one pixel for each of the screen's, and return its context. */
export function fitted(canvas, mostPx = Infinity) {
  const scale = Math.min(devicePixelRatio, mostPx / canvas.clientWidth);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.getContext("2d");
}

/**
 * A Streamlit component that keeps one instance of `Widget` for as long as it is on the page.
 * What the widget passes to `report` is read by `news` in pages/parts/components.py.
 */
export function component(Widget) {
  const widgets = new WeakMap();
  return ({ parentElement, data, setStateValue }) => {
    if (!widgets.has(parentElement)) widgets.set(parentElement, new Widget());
    const widget = widgets.get(parentElement);
    if (!parentElement.contains(widget.root)) parentElement.append(widget.root);
    widget.report = (name, value) => setStateValue(name, { value, stamp: Math.random() });
    widget.show(data);
    return () => widget.root.isConnected || widget.close?.();
  };
}
