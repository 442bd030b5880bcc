// One cluster, shown alone (the paper's figure 5).

import { createFigureButtons } from "../../components/figure_buttons.js";
import { createFontRow, createPagedList } from "../../components/font_list.js";
import { createActions, createButton, createJsonLink, createNote } from "../../components/widgets.js";
import { createElement, setChildren } from "../../lib/dom.js";
import { formatCount } from "../../lib/format.js";
import { memoizeLast } from "../../lib/functions.js";
import { closeCluster } from "../../store/actions.js";
import { getOpenCluster } from "../../store/selectors.js";
import { setState, state, subscribe } from "../../store/store.js";

function createMemberList(graph, start, size, typicalNode, centrality) {
  const nodes = d3.sort(graph.sequence.slice(start, start + size), (node) => node !== typicalNode);
  function createRow(node) {
    const aliasCount = graph.faceCounts[node] - 1;
    const details = [
      node === typicalNode && `typical by ${centrality}`,
      aliasCount && `+${aliasCount} identical`,
    ];
    return createFontRow(graph.getFace(node), { detail: details.filter(Boolean).join(" · ") });
  }
  return createPagedList(nodes, createRow);
}

function renderCluster(signal) {
  const [heading, note, listContainer] = [
    createElement("h3.cluster-heading"),
    createNote(),
    createElement("div"),
  ];
  // Most threshold changes leave the members as they were, and the list is then kept.
  const showMembers = memoizeLast((...values) => setChildren(listContainer, createMemberList(...values)));

  function updateCluster() {
    const { graph, partition, typicalIndex, centrality } = state;
    const cluster = getOpenCluster();
    heading.hidden = listContainer.hidden = !cluster;
    if (!cluster) return setChildren(note, "Choose a font on the map, then open its cluster.");
    const counts = `${formatCount(cluster.size, "shape")} from ${formatCount(partition.countFaces(cluster), "font")}`;
    setChildren(heading, `${counts} at T`, createElement("sub", "D"), ` ${partition.threshold}`);
    setChildren(
      note,
      cluster.size === 1 && "Nothing is this near to it. Raise the threshold to see what it joins.",
    );
    const typicalNode = typicalIndex?.findTypicalNode(cluster, centrality);
    showMembers(graph, cluster.start, cluster.size, typicalNode, centrality);
    setState({ highlightedIds: typicalNode === undefined ? [] : [graph.ids[typicalNode]] });
  }
  subscribe(["partition", "clusterMemberId", "typicalIndex", "centrality"], updateCluster, signal);
  return [heading, note, listContainer];
}

export default {
  title: "Cluster",
  usesSampleText: true,
  renderPanel: (signal) => [
    createActions(createButton("Back to the whole map", closeCluster)),
    renderCluster(signal),
    createFigureButtons("clusters", "Save the largest clusters"),
    createJsonLink("clusters", () => ({ td: state.threshold, centrality: state.centrality })),
  ],
};
