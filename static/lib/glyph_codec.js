// Decoding the shape code (docs/formats.md) into outlines in a GLYPH_SIZE × GLYPH_SIZE box.

export const GLYPH_SIZE = 200;
const END_OF_CONTOUR = 0;
const REVERSE_DIRECTION = 255;

const decodeBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));

/** Return the contours of `code` (a Uint8Array) as closed polygons, each a flat list [x0, y0, x1, y1, …]. */
export function decodePolygons(code) {
  const polygons = [];
  for (let offset = 0; offset < code.length; offset++) {
    const [x, y] = [code[offset++], code[offset++]];
    const signs = [1, 1];
    const sides = []; // signed lengths, alternately horizontal and vertical
    for (; offset < code.length && code[offset] !== END_OF_CONTOUR; offset++) {
      const axis = sides.length & 1;
      if (code[offset] === REVERSE_DIRECTION) signs[axis] *= -1;
      else sides.push(signs[axis] * code[offset]);
    }
    polygons.push(traceContour(x, y, sides));
  }
  return polygons;
}

// A one-pixel step is crossed at its midpoint, which turns aliased edges back into slopes.
function traceContour(x, y, sides) {
  const count = sides.length;
  const isUnitStep = (index) =>
    Math.abs(sides[index]) === 1 && sides[(index + 1) % count] * sides[(index + count - 1) % count] > 0;
  const polygon = [];
  let followsUnitStep = isUnitStep(count - 1);
  for (let index = 0; index < count; index++) {
    const dx = index & 1 ? 0 : sides[index];
    const dy = index & 1 ? sides[index] : 0;
    const unitStep = isUnitStep(index);
    if (unitStep) polygon.push(x + dx / 2, y + dy / 2);
    else if (!followsUnitStep) polygon.push(x, y);
    followsUnitStep = unitStep;
    x += dx;
    y += dy;
  }
  return polygon;
}

/** Convert a shape code, as a Uint8Array or in base64, to SVG path data. */
export const convertToPathData = (code) =>
  decodePolygons(typeof code === "string" ? decodeBase64(code) : code)
    .map((polygon) => `M${polygon.join(" ")}Z`)
    .join("");
