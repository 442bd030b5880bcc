// Rasterizing polygons by accumulating signed areas, which gives the exact coverage of each pixel.
//
// Each side adds to the cells that it crosses the change in coverage from the cell before. A running
// sum along each row then gives the winding number, averaged over the pixel. A canvas would be
// slower for thousands of small glyphs, and privacy settings can scramble what is read back from one.

function accumulateSide(cells, stride, x0, y0, x1, y1) {
  const direction = y0 < y1 ? 1 : -1;
  const [top, bottom] = [Math.min(y0, y1), Math.max(y0, y1)];
  const slope = (x1 - x0) / (y1 - y0);
  for (let row = Math.floor(top); row < bottom; row++) {
    const rowTop = Math.max(top, row);
    const rowBottom = Math.min(bottom, row + 1);
    const topX = x0 + slope * (rowTop - y0);
    const bottomX = x0 + slope * (rowBottom - y0);
    const left = Math.max(0, Math.min(topX, bottomX));
    const right = Math.max(left, topX, bottomX);
    const firstColumn = Math.floor(left);
    for (let column = firstColumn; column === firstColumn || column < right; column++) {
      const start = Math.max(left, column);
      const end = Math.min(right, column + 1);
      const height = direction * (rowBottom - rowTop) * (right > left ? (end - start) / (right - left) : 1);
      const uncoveredFraction = (start + end) / 2 - column;
      cells[row * stride + column] += height * (1 - uncoveredFraction);
      cells[row * stride + column + 1] += height * uncoveredFraction;
    }
  }
}

/**
 * Return the coverage of `polygons` from 0 to 255, by row, in a `width` × `height` mask.
 * Each is a flat list [x0, y0, x1, y1, …] whose points are multiplied by `scale` and then offset.
 */
export function rasterizePolygons(polygons, width, height, { scale, offsetX, offsetY }) {
  const stride = width + 2;
  const cells = new Float32Array(stride * height);
  for (const polygon of polygons) {
    let previousX, previousY;
    for (let index = 0; index <= polygon.length; index += 2) {
      const start = index < polygon.length ? index : 0;
      const x = Math.min(Math.max(polygon[start] * scale + offsetX, 0), width);
      const y = Math.min(Math.max(polygon[start + 1] * scale + offsetY, 0), height);
      if (index && y !== previousY) accumulateSide(cells, stride, previousX, previousY, x, y);
      previousX = x;
      previousY = y;
    }
  }
  const coverage = new Uint8ClampedArray(width * height);
  for (let row = 0; row < height; row++) {
    for (let column = 0, winding = 0; column < width; column++) {
      winding += cells[row * stride + column];
      coverage[row * width + column] = 255 * Math.abs(winding);
    }
  }
  return coverage;
}
