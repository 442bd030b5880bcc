// The largest clusters, with their typical fonts by each centrality (the paper's figure 11).

import { createAsyncRegion } from "../../components/async_region.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createNodeTile } from "../../components/font_list.js";
import { createJsonLink, createNote, createSelect, createTable } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { capitalize, formatCount, formatInteger } from "../../lib/format.js";
import { openCluster } from "../../store/actions.js";
import { setState, state } from "../../store/store.js";
import { getHueColor } from "../../store/theme.js";
import { CENTRALITIES } from "../../store/url_state.js";

const CLUSTER_COUNT = 5;

function createClusterCells(cluster) {
  const { graph, typicalIndex } = state;
  const label = `Open the cluster of ${formatCount(cluster.size, "shape")}`;
  const onclick = () => openCluster(graph.ids[graph.sequence[cluster.start]]);
  const cells = [
    createElement(
      "button.cluster-size",
      { type: "button", title: label, "aria-label": label, onclick },
      formatInteger(cluster.size),
    ),
    ...CENTRALITIES.map((centrality) => {
      const node = typicalIndex.findTypicalNode(cluster, centrality);
      return node === undefined ? createElement("span") : createNodeTile(node, { showName: true });
    }),
  ];
  for (const cell of cells) cell.style.color = getHueColor(cluster.hue);
  return cells;
}

function renderClusterTable() {
  const { graph, partition, typicalIndex, centrality } = state;
  if (!typicalIndex) return createElement("div.async-region", { "aria-busy": "true" });
  const clusters = partition.sortedClusters.slice(0, CLUSTER_COUNT);
  setState({
    highlightedIds: clusters.map((cluster) => graph.ids[typicalIndex.findTypicalNode(cluster, centrality)]),
  });
  const headers = ["Shapes", ...CENTRALITIES.map(capitalize)];
  return createElement("div.typical-table", createTable(headers, clusters.map(createClusterCells)));
}

export default {
  title: "Largest clusters",
  renderPanel: (signal) => [
    createNote(
      "Each cluster's most central font, by three measures. Drag the threshold to change them; choose a size to open its cluster.",
    ),
    createAsyncRegion(["partition", "typicalIndex", "centrality"], signal, renderClusterTable),
    createSelect("On the map, typical by", "centrality", d3.zip(CENTRALITIES, CENTRALITIES), signal),
    createFigureButtons("typicals"),
    createJsonLink("largest", () => ({ td: state.threshold })),
  ],
};
