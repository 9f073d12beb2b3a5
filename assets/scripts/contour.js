/** The closed curves along which a map crosses a level, by marching squares, scaled to a canvas. */
export function contour({ levels, width, height }, level, canvas) {
  const at = (x, y) => (x < 0 || y < 0 || x >= width || y >= height ? 0 : levels[y * width + x]);
  const edgeKey = ([xa, ya], [xb, yb]) => (ya + yb + 2) * (2 * width + 4) + xa + xb + 2;
  const steps = new Map(); // from the edge where a curve enters a cell: its place there, and the edge it leaves by

  for (let y = -1; y < height; y++) {
    for (let x = -1; x < width; x++) {
      const count =
        (at(x, y) > level) + (at(x + 1, y) > level) + (at(x + 1, y + 1) > level) + (at(x, y + 1) > level);
      if (count === 0 || count === 4) continue;
      const corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
      const corner = (k) => corners[k % 4];
      const value = (k) => at(...corner(k));
      for (let entry = 0; entry < 4; entry++) {
        if (value(entry) > level || value(entry + 1) <= level) continue;
        let exit = entry + 1;
        while (value(exit + 1) > level) exit++;
        const [from, to] = [corner(entry), corner(entry + 1)];
        const share = (level - value(entry)) / (value(entry + 1) - value(entry));
        steps.set(edgeKey(from, to), {
          x: ((from[0] + share * (to[0] - from[0]) + 0.5) * canvas.width) / width,
          y: ((from[1] + share * (to[1] - from[1]) + 0.5) * canvas.height) / height,
          next: edgeKey(corner(exit), corner(exit + 1)),
        });
      }
    }
  }

  const path = new Path2D();
  for (let [key, step] of steps) {
    path.moveTo(step.x, step.y);
    while (steps.delete(key)) {
      key = step.next;
      step = steps.get(key) ?? step;
      path.lineTo(step.x, step.y);
    }
    path.closePath();
  }
  return path;
}
