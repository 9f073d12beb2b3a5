// Starts the player in the file that engine/server/offline.py writes.
import { element } from "./dom.js";
import { mountPlayer } from "./player.js";

function embeddedFileUrl(name) {
  const pieces = [...document.querySelectorAll(`script[data-file="${name}"]`)];
  const bytes = pieces.map((piece) => Uint8Array.from(atob(piece.textContent), (letter) => letter.charCodeAt(0)));
  return URL.createObjectURL(new Blob(bytes, { type: name.endsWith(".mp4") ? "video/mp4" : "" }));
}

const holder = document.getElementById("player");
const { player, styles } = JSON.parse(holder.dataset.shown);
const files = Object.fromEntries(Object.keys(player.files).map((name) => [name, embeddedFileUrl(name)]));
const parentElement = holder.attachShadow({ mode: "open" });
parentElement.append(element("style", {}, styles));
mountPlayer({ parentElement, data: { ...player, files }, setStateValue: () => {} });
