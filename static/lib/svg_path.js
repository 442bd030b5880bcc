// Flattening SVG path data, as the server writes it: absolute M, L, H, V, Q, C and Z commands.

const CURVE_SEGMENT_COUNT = 10; // enough at the sizes of the map's labels
const COORDINATE_COUNTS = { M: 2, L: 2, H: 1, V: 1, Q: 4, C: 6 };

/** Evaluate one coordinate of a Bézier curve with the control values `controls` (De Casteljau). */
function evaluateBezier(controls, t) {
  const values = [...controls];
  for (let count = values.length - 1; count > 0; count--) {
    for (let index = 0; index < count; index++) values[index] += t * (values[index + 1] - values[index]);
  }
  return values[0];
}

/** Return the path's contours as closed polygons, each a flat list [x0, y0, x1, y1, …]. */
export function flattenPathData(pathData) {
  const polygons = [];
  for (const [, command, text] of pathData.matchAll(/([MLHVQC])([^A-Z]*)/g)) {
    const values = text.match(/-?[\d.]+/g).map(Number);
    if (command === "M") polygons.push([]);
    const polygon = polygons.at(-1);
    while (values.length) {
      const coordinates = values.splice(0, COORDINATE_COUNTS[command]);
      const [x, y] = polygon.slice(-2);
      if (command === "H") polygon.push(coordinates[0], y);
      else if (command === "V") polygon.push(x, coordinates[0]);
      else if (coordinates.length === 2) polygon.push(...coordinates);
      else {
        const axes = [0, 1].map((axis) => [x, y, ...coordinates].filter((_, index) => index % 2 === axis));
        for (let step = 1; step <= CURVE_SEGMENT_COUNT; step++)
          polygon.push(...axes.map((controls) => evaluateBezier(controls, step / CURVE_SEGMENT_COUNT)));
      }
    }
  }
  return polygons;
}
