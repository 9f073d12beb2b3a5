// A result as engine/server/layers.py writes it: a JSON index, and a file of deflated maps read by range.

const MAPS_PER_CHUNK = 24;
const CHUNKS_KEPT = 6;

export function nearestIndex(times, time) {
  let [low, high] = [0, times.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return time - times[low] <= times[high] - time ? low : high;
}

async function inflate(bytes) {
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Grey maps over time. Only a few seconds of them are ever unpacked, however long the clip is. */
class Maps {
  #chunks = new Map();

  constructor(index, url, onload) {
    Object.assign(this, index, { url, onload });
  }

  /** The map nearest in time, or null while it is on its way. */
  at(time) {
    const index = nearestIndex(this.times_s, time);
    const chunk = Math.floor(index / MAPS_PER_CHUNK);
    const levels = this.#chunk(chunk).maps?.[index % MAPS_PER_CHUNK];
    this.#chunk((chunk + 1) % Math.ceil(this.times_s.length / MAPS_PER_CHUNK));
    return levels ? { levels, width: this.width, height: this.height } : null;
  }

  #chunk(number) {
    const chunk = this.#chunks.get(number) ?? this.#request(number);
    this.#chunks.delete(number);
    this.#chunks.set(number, chunk);
    if (this.#chunks.size > CHUNKS_KEPT) this.#chunks.delete(this.#chunks.keys().next().value);
    return chunk;
  }

  #request(number) {
    const chunk = {};
    this.#read(this.bounds.slice(number * MAPS_PER_CHUNK, (number + 1) * MAPS_PER_CHUNK + 1)).then(
      (maps) => {
        chunk.maps = maps;
        this.onload();
      },
      () => setTimeout(() => this.#chunks.delete(number), 1000), // so that a later frame asks again
    );
    return chunk;
  }

  async #read(bounds) {
    const response = await fetch(this.url, { headers: { Range: `bytes=${bounds[0]}-${bounds.at(-1) - 1}` } });
    const bytes = new Uint8Array(await response.arrayBuffer());
    const first = response.status === 206 ? bounds[0] : 0;
    return Promise.all(bounds.slice(1).map((end, k) => inflate(bytes.subarray(bounds[k] - first, end - first))));
  }
}

/** Fetch a layer. `onload` is called whenever more of its maps have arrived. */
export async function loadLayer(name, files, onload) {
  const index = await (await fetch(files[`${name}.json`])).json();
  const maps = (part) => new Maps(part, files[`${name}.maps`], onload);
  const sources = index.sources.map((source) => ({ ...source, masks: maps(source.masks) }));
  return { ...index, heat: maps(index.heat), sources };
}

export function soundsAt(source, time) {
  return source.spans_s.some(([start, end]) => start <= time && time < end);
}

/** x0, y0, x1, y1 in normalized coordinates, or null while the source is out of it. */
export function boxAt(source, time) {
  return source.boxes[nearestIndex(source.masks.times_s, time)];
}

/** The source's boxes from one time to another. */
export function boxesBetween(source, start, end) {
  const times = source.masks.times_s;
  return source.boxes.slice(nearestIndex(times, start), nearestIndex(times, end) + 1);
}
