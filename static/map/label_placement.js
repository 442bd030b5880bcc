// Choosing the labels to show so that none overlaps another. Pure geometry, in map units.

const LEVELS_PER_OCTAVE = 5;
const COARSEST_LEVEL = 8 * LEVELS_PER_OCTAVE;

/**
 * Return those of the `candidates` (nodes, in order of priority) whose boxes overlap no earlier result's.
 * A box is `width` × `height` times `getScale(node)`, which is at most `maxScale`.
 */
export function placeLabels(candidates, { x, y, bounds }, width, height, getScale = () => 1, maxScale = 1) {
  // A uniform grid with a one-cell border. Each cell heads a linked list of indices into `placedNodes`.
  const [left, top, right, bottom] = bounds;
  const maxCellsPerSide = Math.ceil(Math.sqrt(candidates.length)) * 2 + 1;
  const cellWidth = Math.max(width * maxScale, (right - left) / maxCellsPerSide);
  const cellHeight = Math.max(height * maxScale, (bottom - top) / maxCellsPerSide);
  const columnCount = Math.floor((right - left) / cellWidth) + 3;
  const rowCount = Math.floor((bottom - top) / cellHeight) + 3;
  const cellHeads = new Int32Array(columnCount * rowCount).fill(-1);
  const nextIndices = [];
  const placedNodes = [];

  function hasOverlap(node, cell) {
    const scale = getScale(node);
    for (let rowCell = cell - columnCount; rowCell <= cell + columnCount; rowCell += columnCount) {
      for (let neighborCell = rowCell - 1; neighborCell <= rowCell + 1; neighborCell++) {
        for (let index = cellHeads[neighborCell]; index >= 0; index = nextIndices[index]) {
          const other = placedNodes[index];
          const meanScale = (scale + getScale(other)) / 2;
          if (
            Math.abs(x[node] - x[other]) < width * meanScale &&
            Math.abs(y[node] - y[other]) < height * meanScale
          )
            return true;
        }
      }
    }
    return false;
  }

  for (const node of candidates) {
    const row = Math.floor((y[node] - top) / cellHeight) + 1;
    const cell = row * columnCount + Math.floor((x[node] - left) / cellWidth) + 1;
    if (!hasOverlap(node, cell)) {
      nextIndices.push(cellHeads[cell]);
      cellHeads[cell] = placedNodes.push(node) - 1;
    }
  }
  return placedNodes;
}

/** Return the finest level of detail whose boxes are at least `height` tall. */
export const findLevel = (height) => Math.ceil(Math.log2(height) * LEVELS_PER_OCTAVE);

export const getLevelHeight = (level) => 2 ** (level / LEVELS_PER_OCTAVE);

/**
 * Return a memoized function from a level of detail to its nodes. Each level includes the nodes of
 * the coarser ones, so zooming in only adds labels.
 */
export function createLevelCache(candidates, geometry, aspect) {
  const nodesByLevel = new Map();
  return function getLevelNodes(level) {
    if (!nodesByLevel.has(level)) {
      const coarserNodes = level < COARSEST_LEVEL ? getLevelNodes(level + 1) : [];
      const height = getLevelHeight(level);
      const nodes =
        coarserNodes.length === candidates.length
          ? coarserNodes
          : placeLabels(coarserNodes.concat(candidates), geometry, height * aspect, height);
      nodesByLevel.set(level, nodes);
    }
    return nodesByLevel.get(level);
  };
}
