// Naming the regions of the map after the kind of font that dominates them. Pure geometry.
//
// Discs of two sizes are laid on a grid over the map. A disc is a candidate if one category has a
// majority in it, and its name gains a slant, weight or width that most of those fonts share.

import { capitalize } from "../lib/format.js";

const MIN_NODE_COUNT = 150;
const MAX_SAMPLE_SIZE = 3000;
const GRID_CELL_COUNT = 320;
const DISC_RADII = [0.1, 0.05]; // fractions of the square root of the map's area
const MIN_DISC_NODE_COUNT = 8;
const MIN_CATEGORY_FRACTION = 0.5;
const MIN_MODIFIER_FRACTION = 0.65;
const MIN_SEPARATION = 0.17; // between labels, in the units of DISC_RADII
const MAX_REGION_COUNT = 12;
const LABEL_SIZE_PX = { height: 24, charWidth: 7.2, padding: 22 };
const MAP_AREA_PER_LABEL_PX = 22_000; // square CSS pixels

/** [trait, its values, the word for them], in order of priority. */
const MODIFIERS = [
  ["slant", ["slanted"], "italic"],
  ["width", ["condensed"], "condensed"],
  ["width", ["wide"], "wide"],
  ["weight", ["bold", "black"], "bold"],
  ["weight", ["light"], "light"],
];
const MODIFIED_CATEGORIES = ["sans", "serif", "slab"];

/** Return {category, text, x, y, score} for the nodes in a disc, or null if no category dominates. */
function describeDisc(graph, categories, geometry, nodes) {
  if (nodes.length < MIN_DISC_NODE_COUNT) return null;
  const nodesByCategory = Map.groupBy(nodes, (node) => categories[node]);
  const [category, members] = d3.greatest(nodesByCategory, ([, group]) => group.length);
  const fraction = members.length / nodes.length;
  if (!category || fraction < MIN_CATEGORY_FRACTION) return null;
  const isDominant = ([trait, values]) =>
    d3.mean(members, (node) => values.includes(graph.getKind(trait, node))) >= MIN_MODIFIER_FRACTION;
  const modifier = MODIFIED_CATEGORIES.includes(category) && MODIFIERS.find(isDominant)?.[2];
  const [x, y] = [geometry.x, geometry.y].map((values) => d3.mean(members, (node) => values[node]));
  const text = capitalize(modifier ? `${modifier} ${category}` : category);
  return { category, text, x, y, score: members.length * fraction ** 3 };
}

/** Return up to MAX_REGION_COUNT {text, x, y, mapArea} in map units, the most important first. */
export function findRegions(graph, categories, geometry) {
  if (graph.nodeCount < MIN_NODE_COUNT) return [];
  const [left, top, right, bottom] = geometry.bounds;
  const mapArea = (right - left) * (bottom - top);
  const [side, cellSize] = [Math.sqrt(mapArea), Math.sqrt(mapArea / GRID_CELL_COUNT)];
  const sampledNodes = d3.range(0, graph.nodeCount, Math.ceil(graph.nodeCount / MAX_SAMPLE_SIZE));
  const candidates = [];
  for (const [x, y] of d3.cross(d3.range(left, right, cellSize), d3.range(top, bottom, cellSize))) {
    let nodes = sampledNodes;
    for (const radius of DISC_RADII) {
      const maxSquaredDistance = (radius * side) ** 2;
      nodes = nodes.filter(
        (node) => (geometry.x[node] - x) ** 2 + (geometry.y[node] - y) ** 2 < maxSquaredDistance,
      );
      candidates.push(describeDisc(graph, categories, geometry, nodes));
    }
  }

  const ranked = d3.sort(candidates.filter(Boolean), ({ score }) => -score);
  const regions = [];
  // Every category gets a label before any gets a second.
  for (const field of ["category", "text"]) {
    for (const candidate of ranked) {
      const conflictsWith = (region) =>
        region[field] === candidate[field] ||
        Math.hypot(region.x - candidate.x, region.y - candidate.y) < MIN_SEPARATION * side;
      if (!regions.some(conflictsWith)) regions.push({ ...candidate, mapArea });
    }
  }
  return regions.slice(0, MAX_REGION_COUNT);
}

/** Return {text, x, y, width, height} in device pixels for as many of `regions` as suit the map's size on screen. */
export function placeRegionLabels(regions, { transform, pixelRatio }) {
  const fitsMap = ({ mapArea }, index) => (index + 1) * MAP_AREA_PER_LABEL_PX < mapArea * transform.k ** 2;
  return regions.filter(fitsMap).map(({ text, x, y }) => {
    const width = (text.length * LABEL_SIZE_PX.charWidth + LABEL_SIZE_PX.padding) * pixelRatio;
    const height = LABEL_SIZE_PX.height * pixelRatio;
    const [centerX, centerY] = transform.apply([x, y]).map((value) => value * pixelRatio);
    return { text, x: centerX - width / 2, y: centerY - height / 2, width, height };
  });
}
