// The map's description and counts, and a removable chip for each restriction on what it shows.

import { createButton, createIconButton } from "../components/widgets.js";
import { createElement, getElement, setChildren } from "../lib/dom.js";
import { formatCount, formatInteger, formatLanguage } from "../lib/format.js";
import { clearFilters, closeCluster } from "../store/actions.js";
import { config } from "../store/config.js";
import { getCurrentImage, showImage } from "../store/images.js";
import { buildLink, getOpenCluster, hasFilters } from "../store/selectors.js";
import { state, subscribe } from "../store/store.js";

const createChip = (text, removeLabel, onRemove) =>
  createElement("span.chip", createElement("span", text), createIconButton("close", removeLabel, onRemove));

function describeCounts() {
  const { graph, collection } = state;
  const suffix = collection.bundled || config.includesBundled ? "" : ` in ${collection.name}`;
  return `${formatCount(graph.nodeCount, "shape")} from ${formatCount(graph.faceCount, "font")}${suffix}`;
}

function createCounts() {
  const { lacking: missingCount, set_aside: excludedCount } = state.graph.left_out;
  const title = `Left out: ${formatInteger(missingCount)} without these characters and ${formatInteger(excludedCount)} set aside.`;
  return createElement("span.map-counts", { title }, describeCounts());
}

function describeMap() {
  const { labelText, metric } = state.graph;
  const neighbors = metric === "style" ? "the fonts most like it in style" : "its look-alikes";
  return `Each ${labelText ? "word" : "letter"} is a font, joined to ${neighbors}.`;
}

function describeFilters() {
  const { language, covers, ...traits } = state.filter;
  const descriptions = [
    ...Object.values(traits).flat(),
    language && formatLanguage(language),
    covers && "covers the sample",
  ];
  return descriptions.filter(Boolean).join(", ");
}

function renderSummary() {
  const cluster = getOpenCluster();
  const isImageHidden = Boolean(getCurrentImage()) && (state.view !== "picture" || state.showsImageOnMap);
  const showOwnFontsOnly = () =>
    location.assign(buildLink({ includesBundled: false, view: null, camera: null }));
  return [
    createCounts(),
    isImageHidden && createButton("← Back to your image", () => showImage(state.imageId), ".primary.toggle"),
    config.includesBundled &&
      createChip(`${state.collection.name}, among the free fonts`, "Show only my fonts", showOwnFontsOnly),
    cluster &&
      createChip(`One cluster of ${formatCount(cluster.size, "shape")}`, "Close the cluster", closeCluster),
    hasFilters() && createChip(describeFilters(), "Clear the filters", clearFilters),
  ];
}

export function startMapSummary() {
  const updateSummary = () => setChildren(getElement("map-summary"), state.graph && renderSummary());
  subscribe(
    ["graph", "clusterMemberId", "filter", "images", "imageId", "view", "showsImageOnMap"],
    updateSummary,
  );
  subscribe(["graph"], () => state.graph && (getElement("map-description").textContent = describeMap()));
  subscribe(["partition"], () => state.clusterMemberId !== null && updateSummary());
}
