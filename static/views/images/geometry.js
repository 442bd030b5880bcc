// Polygons, as lists of [x, y] points, and their bounds, as {left, top, right, bottom}.

export function computeBounds(points) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => d3.extent(points, (point) => point[axis]));
  return { left, top, right, bottom };
}

export const getSize = ({ left, top, right, bottom }) => [right - left, bottom - top];

export const getCenter = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];

/** Return the corners of `bounds`, clockwise from the top left. */
export const listCorners = ({ left, top, right, bottom }) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

export const getImageBounds = ({ width, height }) => ({ left: 0, top: 0, right: width, bottom: height });

export const containsPoint = ({ left, top, right, bottom }, [x, y]) =>
  x >= left && x <= right && y >= top && y <= bottom;

export const boundsIntersect = (first, second) =>
  first.left < second.right &&
  second.left < first.right &&
  first.top < second.bottom &&
  second.top < first.bottom;

/** Move each edge of a clockwise polygon outwards by about `distance`. */
export function offsetPolygon(points, distance) {
  function getNormal([x1, y1], [x2, y2]) {
    const length = Math.hypot(x2 - x1, y2 - y1) || 1;
    return [(y2 - y1) / length, (x1 - x2) / length];
  }
  return points.map((point, index) => {
    const before = getNormal(points.at(index - 1), point);
    const after = getNormal(point, points[(index + 1) % points.length]);
    // The mitre of the two edges, limited at corners sharper than a right angle.
    const scale = distance / Math.max(1, 1 + before[0] * after[0] + before[1] * after[1]);
    return point.map((value, axis) => value + scale * (before[axis] + after[axis]));
  });
}

/** Grow `bounds` by `dx` and `dy` on each side, round outwards, and clip them to `image`. */
export const expandBounds = ({ left, top, right, bottom }, [dx, dy], { width, height }) => ({
  left: Math.max(0, Math.floor(left - dx)),
  top: Math.max(0, Math.floor(top - dy)),
  right: Math.min(width, Math.ceil(right + dx)),
  bottom: Math.min(height, Math.ceil(bottom + dy)),
});
