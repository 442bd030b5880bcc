// Saving the network for other programs, and its figures.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createDownloadButton, createNote, createSection } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { describeMetric, getNetworkParameters } from "../../store/selectors.js";
import { state } from "../../store/store.js";

const FORMATS = [
  ["svg", "SVG", "The map as a drawing, with every glyph"],
  ["csv", "CSV", "A row a font, for spreadsheets"],
  ["json", "JSON", "Nodes and edges"],
  ["graphml", "GraphML", "For NetworkX, igraph and Cytoscape"],
  ["gexf", "GEXF", "For Gephi, with the layout"],
  ["npy", "NPY", "Every distance, in the order of the JSON's nodes"],
];

/** By name in /api/figure, in the paper's order. */
const FIGURE_LABELS = {
  samples: "Sample glyphs",
  map: "The map",
  distance: "A distance map",
  clusters: "The largest clusters",
  comparison: "Against K-means and PCA",
  path: "The path between two fonts",
  degrees: "The degree histogram",
  hubs: "The hubs",
  curve: "How clusters form",
  typicals: "Typical fonts",
};

function createFormatItem([format, label, description]) {
  const getParameters = () => ({ ...getNetworkParameters(), format, td: state.threshold });
  return createElement("li", createDownloadButton(label, "export", getParameters), description);
}

const describeExport = () =>
  createNote(
    `The network by ${describeMetric()}, with clusters and centralities at the threshold ${state.threshold}.`,
  );

export default {
  title: "Export",
  renderPanel: (signal) => [
    createAsyncRegion(["graph", "threshold"], signal, describeExport),
    createElement("ul.export-formats", FORMATS.map(createFormatItem)),
    createSection(
      "Figures",
      Object.entries(FIGURE_LABELS).map(([name, label]) => createFigureButtons(name, label)),
    ),
    createNote(
      "For programs, there is the ",
      createElement("a", { href: "docs", target: "_blank" }, "API reference"),
      ".",
    ),
  ],
};
