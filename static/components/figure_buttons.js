// Saving a figure of the paper, which the server draws.

import { createElement } from "../lib/dom.js";
import { getNetworkParameters } from "../store/selectors.js";
import { state } from "../store/store.js";
import { createDownloadButton } from "./widgets.js";

function getFigureParameters() {
  const { graph, threshold, kMeansClusterCount, fontId, path } = state;
  const [source, target] = path ? [path.faces[0].id, fontId] : [graph.hasFace(fontId) ? fontId : null, null];
  return { ...getNetworkParameters(), td: threshold, k: kMeansClusterCount, source, target };
}

/** Create a `label` with buttons that save the figure `name` of /api/figure as SVG or PNG. */
export function createFigureButtons(name, label = "Save as a figure", parameters = {}) {
  const buttons = ["svg", "png"].map((format) => {
    const button = createDownloadButton(format.toUpperCase(), "figure", () => ({
      ...getFigureParameters(),
      ...parameters,
      name,
      format,
    }));
    button.ariaLabel = `${label}: ${format.toUpperCase()}`;
    return button;
  });
  return createElement("div.figure-buttons", createElement("span", label), buttons);
}
