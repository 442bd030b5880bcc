// The strip of glyphs along the path between two fonts.

import { createGlyph } from "../components/specimens.js";
import { createElement, getElement, setChildren } from "../lib/dom.js";
import { formatCount, formatDistance } from "../lib/format.js";
import { getBlendPosition, pathStartsAtImage } from "../store/selectors.js";
import { navigate, state, subscribe } from "../store/store.js";
import { getCategoryHue, getHueColor } from "../store/theme.js";

const ITEM_WIDTH_PX = 76;
const MIN_ITEM_COUNT = 4;
const IMAGE_LABEL = "Your image";

/** Return at most `maxCount` evenly spaced indices below `count`, including the first and the last. */
const sampleIndices = (count, maxCount) =>
  count <= maxCount
    ? d3.range(count)
    : d3.range(maxCount).map((index) => Math.round((index * (count - 1)) / (maxCount - 1)));

/** `distance` is from the previous item, and undefined for the first. */
function createPathItem(pathIndex, distance) {
  const { path, graph } = state;
  const { name } = path.faces[pathIndex];
  const blendPosition = Number((pathIndex / path.steps.length).toFixed(6));
  const attributes = {
    type: "button",
    title: name,
    "aria-label": name,
    "data-path-index": pathIndex,
    tabindex: pathIndex ? -1 : 0,
    onclick: () => navigate({ view: "between", blendsEnds: false, blendPosition }),
  };
  return createElement(
    "li",
    distance !== undefined && createElement("span.step-distance", formatDistance(distance)),
    createElement("button", attributes, createGlyph(graph.getShape(path.nodes[pathIndex]))),
  );
}

function createImageItem({ shape }) {
  const attributes = {
    type: "button",
    "aria-label": IMAGE_LABEL,
    onclick: () => navigate({ view: "picture" }),
  };
  return createElement("li", createElement("button.query-image", attributes, createGlyph(shape)));
}

export function startPathStrip() {
  const [strip, list, expandButton] = ["strip", "strip-steps", "strip-expand"].map(getElement);
  const getButtons = () => [...list.querySelectorAll("button[data-path-index]")];
  let isExpanded = false;
  let visibleIndices = [];

  function renderStrip() {
    const { path } = state;
    strip.hidden = !path;
    if (!path) return setChildren(list);
    const marker = pathStartsAtImage() ? state.queryMarker : null;
    const imageCount = marker ? 1 : 0;
    const [sourceName, targetName] = [marker ? IMAGE_LABEL : path.faces[0].name, path.faces.at(-1).name];
    setChildren(
      getElement("strip-title"),
      createElement("strong", sourceName),
      " to ",
      createElement("strong", targetName),
    );
    const length = formatDistance(path.length + (marker?.distance ?? 0));
    getElement("strip-length").textContent =
      `${formatCount(path.steps.length + imageCount, "step")}, length ${length}`;

    const capacity = Math.max(
      MIN_ITEM_COUNT,
      Math.floor(strip.parentElement.clientWidth / ITEM_WIDTH_PX) - imageCount,
    );
    visibleIndices = sampleIndices(path.nodes.length, isExpanded ? Infinity : capacity);
    expandButton.hidden = path.nodes.length <= capacity;
    expandButton.textContent = isExpanded ? "Overview" : "Every step";
    const items = visibleIndices.map((pathIndex, index) =>
      createPathItem(
        pathIndex,
        index ? d3.sum(path.steps.slice(visibleIndices[index - 1], pathIndex)) : marker?.distance,
      ),
    );
    setChildren(list, marker && createImageItem(marker), items);
    list.scrollLeft = 0;
    updateColors();
    updateCurrentItem();
  }

  function updateColors() {
    const { categories, path, partition, colorBy } = state;
    for (const button of getButtons()) {
      const node = path.nodes[button.dataset.pathIndex];
      const hue = colorBy === "category" ? getCategoryHue(categories?.[node]) : partition.hues[node];
      button.style.color = getHueColor(hue);
    }
  }

  function updateCurrentItem() {
    const { view, blendsEnds, path } = state;
    const isScrubbing = view === "between" && !blendsEnds && path;
    const currentIndex = isScrubbing
      ? d3.bisectCenter(visibleIndices, getBlendPosition() * path.steps.length)
      : -1;
    const buttons = getButtons();
    for (const [index, button] of buttons.entries())
      button.ariaCurrent = index === currentIndex ? "step" : null;
    buttons[currentIndex]?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  list.addEventListener("keydown", (event) => {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (offset) getButtons()[getButtons().indexOf(event.target) + offset]?.focus();
  });
  list.addEventListener("wheel", (event) => (list.scrollLeft += event.deltaY), { passive: true });
  expandButton.addEventListener("click", () => {
    isExpanded = !isExpanded;
    renderStrip();
  });
  getElement("strip-blend").addEventListener("click", () => navigate({ view: "between" }));
  getElement("strip-close").addEventListener("click", () =>
    navigate({ pathSourceId: null, ...(state.view === "between" && { view: "font" }) }),
  );
  subscribe(["path"], renderStrip);
  subscribe(["partition", "colorBy", "categories"], updateColors);
  subscribe(["blendPosition", "view", "blendsEnds"], updateCurrentItem);
  let previousWidth;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== previousWidth) renderStrip();
    previousWidth = contentRect.width;
  }).observe(strip.parentElement);
}
