// The network against two baselines: K-means, and a scatter plot of principal components.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createNodeTile } from "../../components/font_list.js";
import { createJsonLink, createNote, createSection, createTable } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatInteger, formatPercent } from "../../lib/format.js";
import { SINGLETON_HUE } from "../../lib/partition.js";
import { selectFont } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { config } from "../../store/config.js";
import { getNetworkParameters } from "../../store/selectors.js";
import { navigate, state, subscribe } from "../../store/store.js";
import { getHueColor, HUE_COUNT } from "../../store/theme.js";

const PLOT_SIZE = 330;
const PLOT_MARGIN = 6;
const DENSE_NODE_COUNT = 500;
const SELECTION_SIZE = 10;
const MIN_NODE_COUNT = 3;
const LISTED_CLUSTER_COUNT = 5;

function createScatterPlot(comparison, title, getHue, signal) {
  const { graph } = state;
  const [xs, ys] = [comparison.x, comparison.y].map((values) =>
    values.map(d3.scaleLinear(d3.extent(values), [PLOT_MARGIN, PLOT_SIZE - PLOT_MARGIN])),
  );
  const sizePx = Math.round(PLOT_SIZE * devicePixelRatio);
  const canvas = createElement("canvas.scatter-plot", {
    width: sizePx,
    height: sizePx,
    role: "img",
    "aria-label": title,
  });
  const context = canvas.getContext("2d");
  context.scale(sizePx / PLOT_SIZE, sizePx / PLOT_SIZE);
  const dotSize = comparison.nodes > DENSE_NODE_COUNT ? 2.4 : 6;
  const getSquare = (node, size) => [xs[node] - size / 2, ys[node] - size / 2, size, size];

  function findNearestNode(event) {
    const [x, y] = d3.pointer(event).map((value) => (value * PLOT_SIZE) / canvas.clientWidth);
    return d3.least(xs.keys(), (node) => Math.hypot(xs[node] - x, ys[node] - y));
  }
  canvas.addEventListener("pointermove", (event) => (canvas.title = graph.names[findNearestNode(event)]));
  canvas.addEventListener("click", (event) => selectFont(comparison.ids[findNearestNode(event)]));

  function drawPlot() {
    const { theme } = state;
    if (state.graph !== graph) return;
    context.clearRect(0, 0, PLOT_SIZE, PLOT_SIZE);
    for (const [hue, nodes] of d3.sort(Map.groupBy(xs.keys(), getHue), ([key]) => key)) {
      context.fillStyle = hue === SINGLETON_HUE ? theme.border : theme.hues[hue];
      for (const node of nodes) context.fillRect(...getSquare(node, dotSize));
    }
    Object.assign(context, { strokeStyle: theme.text, lineWidth: 2 });
    for (const node of graph.findNodes([state.fontId]))
      context.strokeRect(...getSquare(node, SELECTION_SIZE));
  }
  subscribe(["partition", "theme", "fontId"], drawPlot, signal);
  return canvas;
}

function createClusteringSection(comparison, title, { sizes, examples }, getHue, signal) {
  const tiles = state.graph
    .findNodes(examples)
    .map((node, index) =>
      createElement(
        "div.cluster-example",
        { style: { color: getHueColor(getHue(node)) } },
        createNodeTile(node),
        createElement("small", formatInteger(sizes[index])),
      ),
    );
  return createSection(
    title,
    createScatterPlot(comparison, title, getHue, signal),
    createElement("div.tiles", tiles),
  );
}

function createClusteringTable({ network, k_means: kMeans, nodes: nodeCount, small_size: smallSize }) {
  const createRow = (label, formatCell) => [label, formatCell(network), formatCell(kMeans)];
  return createTable(
    ["", "Network", "K-means"],
    [
      createRow("Clusters", ({ sizes }) => formatInteger(sizes.length)),
      createRow("The largest", ({ sizes }) =>
        sizes.slice(0, LISTED_CLUSTER_COUNT).map(formatInteger).join(" · "),
      ),
      createRow(`Small clusters kept, of 2 to ${smallSize}`, (clustering) =>
        formatInteger(clustering.small_clusters),
      ),
      createRow("Shapes in their nearest neighbour's cluster", (clustering) =>
        formatPercent(clustering.neighbours_together / nodeCount),
      ),
    ],
  );
}

function createLayoutTable({ map, scatter, nodes: nodeCount }) {
  const createRow = (label, key) => [
    label,
    formatPercent(map[key] / nodeCount),
    formatPercent(scatter[key] / nodeCount),
  ];
  return createTable(
    ["", "The map", "PCA scatter"],
    [
      ["joined to it by an edge", "always", "no edges"],
      createRow("the nearest point", "as_nearest"),
      createRow("among the five nearest points", "among_five"),
    ],
  );
}

async function renderComparison(signal) {
  const { settledThreshold: td, kMeansClusterCount: k, graph } = state;
  if (graph.nodeCount < MIN_NODE_COUNT)
    return createNote("A comparison needs three different shapes or more. Map another text.");
  const comparison = await fetchJson("comparison", { ...getNetworkParameters(), td, k }, signal);
  const getNetworkHue = (node) => state.partition.hues[node];
  const getKMeansHue = (node) => comparison.k_means_cluster[node] % HUE_COUNT;
  return [
    createElement(
      "div.columns",
      createClusteringSection(comparison, `The network at ${td}`, comparison.network, getNetworkHue, signal),
      createClusteringSection(comparison, `K-means, K = ${k}`, comparison.k_means, getKMeansHue, signal),
    ),
    createNote(
      `Both are drawn on the first two principal components, which hold ${formatPercent(comparison.variance)} of the variance.`,
    ),
    createSection("As clusterings", createClusteringTable(comparison)),
    createSection("As layouts: a shape's true nearest neighbour is…", createLayoutTable(comparison)),
  ];
}

function createClusterCountField(signal) {
  const input = createElement("input", {
    type: "number",
    min: 1,
    max: config.maxKMeansClusters,
    required: true,
    onchange: () => input.reportValidity() && navigate({ kMeansClusterCount: input.valueAsNumber }),
  });
  subscribe(["kMeansClusterCount"], () => (input.value = state.kMeansClusterCount), signal);
  return createElement("label.field.inline", "Clusters for K-means", input);
}

export default {
  title: "Against K-means and PCA",
  isWide: true,
  renderPanel: (signal) => [
    createClusterCountField(signal),
    createAsyncRegion(["graph", "settledThreshold", "kMeansClusterCount"], signal, renderComparison),
    createFigureButtons("comparison"),
    createJsonLink("comparison", () => ({ td: state.threshold, k: state.kMeansClusterCount })),
  ],
};
