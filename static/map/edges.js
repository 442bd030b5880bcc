// Drawing the tree's edges, in device pixels. An edge is identified by its child node.

import { SINGLETON_HUE } from "../lib/partition.js";

const CULLING_NODE_COUNT = 10_000;
const MIN_SUBTREE_EXTENT_PX = 4.5;
const WIDTH_FRACTIONS = [0.012, 0.08]; // of the nodes; an edge that separates more is drawn wider
const WIDTHS_PX = [0.9, 1.5, 2.6];
const OPACITY = 0.4;

/** Return the edges as columns, from top to bottom so that drawing them visits memory in order. */
export function buildEdgeTable({ order, parent, weight, subtreeSizes, nodeCount }, { x, y }) {
  const nodes = Int32Array.from(order.slice(1)).sort((first, second) => y[first] - y[second]);
  const parents = nodes.map((node) => parent[node]);
  const gatherValues = (values, indices) => Float64Array.from(indices, (index) => values[index]);
  const widthsPx = Float32Array.from(nodes, (node) => {
    const fraction = Math.min(subtreeSizes[node], nodeCount - subtreeSizes[node]) / nodeCount;
    return WIDTHS_PX[d3.bisectLeft(WIDTH_FRACTIONS, fraction)];
  });
  return {
    nodes,
    parents,
    widthsPx,
    weights: gatherValues(weight, nodes),
    subtreeSizes: nodes.map((node) => subtreeSizes[node]),
    startX: gatherValues(x, nodes),
    startY: gatherValues(y, nodes),
    endX: gatherValues(x, parents),
    endY: gatherValues(y, parents),
  };
}

export function drawEdges(framebuffer, edgeTable, scene, { transform, pixelRatio, width, height }, palette) {
  const { nodes, parents, widthsPx, weights, subtreeSizes, startX, startY, endX, endY } = edgeTable;
  const { partition, hues, colorsByCategory, clusterMask, collapsed } = scene;
  const [scale, offsetX, offsetY] = [transform.k, transform.x, transform.y].map(
    (value) => value * pixelRatio,
  );
  const opacity = scene.filterMask || scene.dimsOffPath ? OPACITY / 2 : OPACITY;
  // In a large map, subtrees too small to see would take most of the frame time.
  const cullsSubtrees = !collapsed && nodes.length > CULLING_NODE_COUNT;
  const minSubtreeSize = cullsSubtrees ? (MIN_SUBTREE_EXTENT_PX / scene.nodeSpacingPx) ** 2 : 0;
  for (let index = 0; index < nodes.length; index++) {
    if (subtreeSizes[index] < minSubtreeSize) continue;
    const y0 = startY[index] * scale + offsetY;
    const y1 = endY[index] * scale + offsetY;
    if ((y0 < 0 && y1 < 0) || (y0 > height && y1 > height)) continue;
    const x0 = startX[index] * scale + offsetX;
    const x1 = endX[index] * scale + offsetX;
    if ((x0 < 0 && x1 < 0) || (x0 > width && x1 > width)) continue;
    const node = nodes[index];
    if (collapsed && !collapsed.edgeMask[node]) continue;
    if (clusterMask && !(clusterMask[node] && clusterMask[parents[index]])) continue;
    const hue = hues[node];
    const isJoined = colorsByCategory ? hue === hues[parents[index]] : weights[index] <= partition.threshold;
    const color = isJoined && hue !== SINGLETON_HUE ? palette.hues[hue] : palette.cutEdge;
    framebuffer.drawLine(x0, y0, x1, y1, widthsPx[index] * pixelRatio, color, opacity);
  }
}
