// What the map shows for the current state: which nodes and edges, and at what size.

import { memoizeLast } from "../lib/functions.js";
import { getCategoryHue } from "../store/theme.js";
import { createLevelCache, findLevel, getLevelHeight, placeLabels } from "./label_placement.js";
import { findRegions } from "./regions.js";

const LAYOUT_EXTENT = 500; // map units; divided by sqrt(nodeCount), it gives the typical node spacing
const PORTRAIT_ASPECT = 1.15; // height / width, above which the layout is transposed
const MAX_STRETCH = 2.2;
const RESERVED_WIDTH_FRACTION = 0.1; // so that the map is not too flat beside the open panel
const CONTROLS_HEIGHT_PX = 140; // of the bars above and below the map
const REGION_ZOOM_LIMIT = 1.5; // regions are labelled up to this multiple of the zoom that fits the map
const SMALL_VIEWPORT_PX = 500;
const MIN_LABEL_HEIGHT_PX = { small: 14, regular: 18 };
const WORD_HEIGHT_FACTOR = 0.85;
const LABEL_HEIGHT_FACTORS = [1, 1.3, 1.7, 2.2, 2.9, 3.8, 4.8];
const LABEL_TO_SPACING_RATIO = 0.62;
const LABEL_PADDING_FACTOR = 1.04;
const SELECTED_SCALE = 1.7;
const COLLAPSED_SCALES = [
  { minSize: 100, scale: 2.6 },
  { minSize: 20, scale: 1.9 },
  { minSize: 5, scale: 1.35 },
  { minSize: 0, scale: 0.9 },
];

/** Return [left, top, right, bottom] around `nodes`. */
export function computeBounds({ x, y }, nodes) {
  if (!nodes.length) return [0, 0, 0, 0];
  const [[left, right], [top, bottom]] = [x, y].map((values) => d3.extent(nodes, (node) => values[node]));
  return [left, top, right, bottom];
}

function orientLayout(graph, isPortrait) {
  const points = isPortrait ? { x: graph.y, y: graph.x } : { x: graph.x, y: graph.y };
  return { ...points, bounds: computeBounds(points, graph.order) };
}

/** Return the factors [x, y] that give the layout the shape of the viewport, within limits. */
function computeStretch([left, top, right, bottom], viewport) {
  const viewportAspect =
    ((1 - RESERVED_WIDTH_FRACTION) * viewport.width) /
    Math.max(viewport.height - CONTROLS_HEIGHT_PX, viewport.height / 2);
  const ratio = viewportAspect / ((right - left) / (bottom - top)) || 1;
  // Rounding keeps most resizes from placing the labels again.
  return [ratio, 1 / ratio].map((factor) => Math.round(Math.min(Math.max(factor, 1), MAX_STRETCH) * 20) / 20);
}

function computeGeometry(graph, layout, stretchX, stretchY) {
  const points = { x: layout.x.map((x) => x * stretchX), y: layout.y.map((y) => y * stretchY) };
  const nodeSpacing = LAYOUT_EXTENT * Math.sqrt((stretchX * stretchY) / (graph.nodeCount || 1));
  return {
    ...points,
    bounds: computeBounds(points, graph.order),
    nodeSpacing,
    stretch: [stretchX, stretchY],
  };
}

const computeCategoryHues = (graph, categories) =>
  Int8Array.from(graph.ids, (_, node) => getCategoryHue(categories?.[node]));

function createMask(graph, nodes) {
  const mask = new Uint8Array(graph.nodeCount);
  for (const node of nodes) mask[node] = 1;
  return mask;
}

const computeFilterMask = (graph, matchingIds) =>
  matchingIds && createMask(graph, graph.findNodes(matchingIds));

const computeClusterMask = (graph, start, size) =>
  size ? createMask(graph, graph.sequence.slice(start, start + size)) : null;

function computeLevelCache(graph, geometry, aspect, filterMask, clusterMask) {
  const candidates = graph.prominence.filter(
    (node) => (!filterMask || filterMask[node]) && (!clusterMask || clusterMask[node]),
  );
  return createLevelCache(candidates, geometry, aspect);
}

const computeProminenceRanks = (graph) => {
  const ranks = new Int32Array(graph.nodeCount);
  for (const [rank, node] of graph.prominence.entries()) ranks[node] = rank;
  return ranks;
};

/**
 * Choose one node for each cluster, and the edges on the paths between them.
 * With a filter, only matching members count, and the most prominent replaces a typical node that fails it.
 */
function collapseClusters(graph, partition, typicalIndex, centrality, filterMask, prominenceRanks) {
  const memberCounts = new Int32Array(graph.nodeCount);
  const scales = new Float32Array(graph.nodeCount).fill(1);
  const nodes = [];
  for (const cluster of partition.sortedClusters) {
    let node = typicalIndex.findTypicalNode(cluster, centrality);
    let count = cluster.size;
    if (filterMask) {
      const matchingNodes = partition.getMembers(cluster).filter((member) => filterMask[member]);
      count = matchingNodes.length;
      if (!filterMask[node]) node = d3.least(matchingNodes, (member) => prominenceRanks[member]);
    }
    if (node === undefined) continue;
    memberCounts[node] = count;
    scales[node] = COLLAPSED_SCALES.find(({ minSize }) => count >= minSize).scale;
    nodes.push(node);
  }
  if (filterMask) nodes.sort((first, second) => memberCounts[second] - memberCounts[first]);

  // An edge is on such a path if its subtree has some of the chosen nodes, but not all.
  const subtreeCounts = memberCounts.map(Math.sign);
  for (let index = graph.nodeCount - 1; index > 0; index--)
    subtreeCounts[graph.parent[graph.order[index]]] += subtreeCounts[graph.order[index]];
  const edgeMask = subtreeCounts.map((count) => count > 0 && count < nodes.length);
  return { nodes, memberCounts, scales, edgeMask };
}

const findPinnedNodes = (graph, fontId, pathSourceId, highlightedIds, path) => ({
  selected: graph.findNodes([fontId, path && pathSourceId]),
  highlighted: new Set(graph.findNodes(highlightedIds)),
  path: new Set(path?.nodes),
});

function arrangeLabels(geometry, aspect, level, getLevelNodes, collapsed, pinned, clusterMask) {
  const getScale = (node) =>
    Math.max(collapsed?.scales[node] ?? 1, pinned.selected.includes(node) ? SELECTED_SCALE : 0);
  const pinnedNodes = [...pinned.selected, ...pinned.highlighted, ...pinned.path].filter(
    (node) => !clusterMask || clusterMask[node],
  );
  const otherNodes = collapsed ? collapsed.nodes : getLevelNodes(level);
  if (!collapsed && !pinnedNodes.length) return { labelNodes: otherNodes, getScale };
  const height = getLevelHeight(level);
  const maxScale = collapsed ? COLLAPSED_SCALES[0].scale : SELECTED_SCALE;
  const candidates = pinnedNodes.concat(otherNodes);
  return {
    labelNodes: placeLabels(candidates, geometry, height * aspect, height, getScale, maxScale),
    getScale,
  };
}

/** Builds scenes. Each step is memoized, so a frame recomputes only what changed. */
export class SceneBuilder {
  #getOrientedLayout = memoizeLast(orientLayout);
  #getCategoryHues = memoizeLast(computeCategoryHues);
  #getRegions = memoizeLast(findRegions);
  #getGeometry = memoizeLast(computeGeometry);
  #getFilterMask = memoizeLast(computeFilterMask);
  #getClusterMask = memoizeLast(computeClusterMask);
  #getLevelCache = memoizeLast(computeLevelCache);
  #getProminenceRanks = memoizeLast(computeProminenceRanks);
  #getCollapsed = memoizeLast(collapseClusters);
  #getPinned = memoizeLast(findPinnedNodes);
  #getArrangement = memoizeLast(arrangeLabels);

  /** Return the part of the scene that does not depend on the zoom. `viewport` is in CSS pixels. */
  buildLayout({ graph, partition, clusterMemberId, matchingIds }, viewport) {
    const cluster = partition.findCluster(clusterMemberId);
    const layout = this.#getOrientedLayout(graph, viewport.height > PORTRAIT_ASPECT * viewport.width);
    return {
      geometry: this.#getGeometry(graph, layout, ...computeStretch(layout.bounds, viewport)),
      clusterMask: this.#getClusterMask(graph, cluster?.start, cluster?.size),
      filterMask: this.#getFilterMask(graph, matchingIds),
    };
  }

  /** `zoom`, and the `fitZoom` that shows the whole map, are in CSS pixels per map unit. */
  buildScene(state, viewport, zoom, fitZoom) {
    const { graph, categories, partition, typicalIndex } = state;
    const layout = this.buildLayout(state, viewport);
    const { geometry, clusterMask, filterMask } = layout;
    const aspect = graph.labelAspect;

    const isSmall = Math.min(viewport.width, viewport.height) < SMALL_VIEWPORT_PX;
    const minHeight =
      MIN_LABEL_HEIGHT_PX[isSmall ? "small" : "regular"] * (graph.labelText ? WORD_HEIGHT_FACTOR : 1);
    const availableHeight = (geometry.nodeSpacing * zoom * LABEL_TO_SPACING_RATIO) / aspect;
    const labelHeight =
      minHeight * (LABEL_HEIGHT_FACTORS.findLast((factor) => minHeight * factor <= availableHeight) ?? 1);
    const level = findLevel((labelHeight * LABEL_PADDING_FACTOR + 1) / zoom);

    const ranks = this.#getProminenceRanks(graph);
    const collapsed =
      state.isCollapsed && typicalIndex && !clusterMask
        ? this.#getCollapsed(graph, partition, typicalIndex, state.centrality, filterMask, ranks)
        : null;
    const pinned = this.#getPinned(graph, state.fontId, state.pathSourceId, state.highlightedIds, state.path);
    const getLevelNodes = this.#getLevelCache(graph, geometry, aspect, filterMask, clusterMask);
    const showsRegions =
      zoom < REGION_ZOOM_LIMIT * fitZoom && !filterMask && !clusterMask && !collapsed && !state.path;
    const colorsByCategory = state.colorBy === "category";
    return {
      ...layout,
      regions: showsRegions && categories ? this.#getRegions(graph, categories, geometry) : null,
      colorsByCategory,
      hues: colorsByCategory ? this.#getCategoryHues(graph, categories) : partition.hues,
      ...this.#getArrangement(geometry, aspect, level, getLevelNodes, collapsed, pinned, clusterMask),
      graph,
      categories,
      partition,
      collapsed,
      pinned,
      labelHeight,
      isSparse: labelHeight > minHeight,
      dimsOffPath: state.view === "between" && Boolean(state.path),
      nodeSpacingPx: geometry.nodeSpacing * zoom,
    };
  }
}
