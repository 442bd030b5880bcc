// Duplicate files, and fonts that draw the map's text identically or nearly so.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFontRow, createPagedList } from "../../components/font_list.js";
import {
  createActions,
  createButton,
  createJsonLink,
  createNote,
  createSection,
} from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatCount, formatDistance } from "../../lib/format.js";
import { Partition } from "../../lib/partition.js";
import { fetchJson } from "../../store/api.js";
import { navigate, setState, state } from "../../store/store.js";

import { renderFileDuplicates } from "./file_duplicates.js";

const NEAR_DUPLICATE_THRESHOLD = 0.03;
const MAX_ROWS_PER_GROUP = 4;
const MAX_COMPARED_COUNT = 12;
const MAX_HIGHLIGHTED_COUNT = 30;
const MIN_RELIABLE_CHAR_COUNT = 4;

function createShapeGroup({ faces, maxEdge }) {
  const closeness = maxEdge
    ? `within steps of ${formatDistance(maxEdge)}`
    : `with the same “${state.graph.text}”`;
  const comparedIds = faces.slice(0, MAX_COMPARED_COUNT).map((face) => face.id);
  const hiddenCount = comparedIds.length - MAX_ROWS_PER_GROUP;
  const label = hiddenCount > 0 ? `Compare, with ${hiddenCount} more` : "Compare";
  return createElement(
    "li",
    createSection(
      `${formatCount(faces.length, "font")} ${closeness}`,
      createElement(
        "ul.rows",
        faces.slice(0, MAX_ROWS_PER_GROUP).map((face) => createFontRow(face)),
      ),
      createActions(createButton(label, () => navigate({ view: "shortlist", comparedIds }))),
    ),
  );
}

function groupByShape(graph, faces) {
  const partition = new Partition(graph, NEAR_DUPLICATE_THRESHOLD);
  const mappedFaces = faces.filter((face) => graph.hasFace(face.id));
  return [...Map.groupBy(mappedFaces, (face) => partition.findCluster(face.id).start).values()]
    .filter((group) => group.length > 1)
    .map((group) => {
      const { start, size } = partition.findCluster(group[0].id);
      return { faces: group, maxEdge: d3.max(graph.gaps.slice(start, start + size - 1)) ?? 0 };
    })
    .sort((first, second) => first.maxEdge - second.maxEdge || first.faces.length - second.faces.length);
}

async function renderShapeGroups(signal) {
  const { graph } = state;
  if (graph.metric !== "chamfer")
    return createActions(
      createButton("Map by letter shape to compare", () => navigate({ metric: "chamfer", camera: null })),
    );
  const groups = groupByShape(graph, (await fetchJson("faces", {}, signal)).faces);
  setState({ highlightedIds: groups.slice(0, MAX_HIGHLIGHTED_COUNT).map(({ faces }) => faces[0].id) });
  const isTextShort = [...graph.chars].length < MIN_RELIABLE_CHAR_COUNT && state.sampleText !== graph.text;
  return [
    createNote(
      `${formatCount(groups.length, "group")} of fonts draw “${graph.text}” the same, or nearly. The closest come first. They may differ in other characters, or serve other scripts.`,
    ),
    isTextShort &&
      createActions(createButton("Compare by the whole sample", () => navigate({ text: state.sampleText }))),
    groups.length > 0 && createPagedList(groups, createShapeGroup),
  ];
}

export default {
  title: "Duplicates",
  usesSampleText: true,
  renderPanel: (signal) => [
    !state.collection.bundled && createAsyncRegion(["collectionRevision"], signal, renderFileDuplicates),
    createElement(
      "div.shape-duplicates",
      createSection("Look-alikes", createAsyncRegion(["graph"], signal, renderShapeGroups)),
    ),
    state.collection.bundled
      ? createJsonLink("network", () => ({ td: NEAR_DUPLICATE_THRESHOLD }))
      : createJsonLink("duplicates"),
  ],
};
