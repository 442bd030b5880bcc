// The switches for the map's metric and colouring, and the legend of categories.

import { createElement, getElement, setChildren } from "../lib/dom.js";
import { capitalize, formatCount } from "../lib/format.js";
import { toggleFilterValue } from "../store/actions.js";
import { navigate, state, subscribe } from "../store/store.js";
import { getCategoryHue, getHueColor } from "../store/theme.js";
import { CATEGORIES } from "../store/url_state.js";

/** Bind the buttons in the element `id` to the state key `key`, by their `value` attributes. */
function bindSwitch(id, key, otherChanges) {
  for (const button of getElement(id).querySelectorAll("button")) {
    button.addEventListener(
      "click",
      () => state[key] !== button.value && navigate({ [key]: button.value, ...otherChanges }),
    );
    subscribe([key], () => (button.ariaPressed = state[key] === button.value));
  }
}

function createLegendItem(category, nodeCount) {
  const attributes = {
    type: "button",
    value: category,
    title: `${formatCount(nodeCount, "shape")}. Click to filter.`,
    onclick: () => toggleFilterValue("category", category),
  };
  const swatch = createElement("i", { style: { background: getHueColor(getCategoryHue(category)) } });
  return createElement("button", attributes, swatch, capitalize(category));
}

function renderLegend(categories) {
  const nodeCounts = d3.rollup(categories, (group) => group.length, String);
  return CATEGORIES.filter((category) => nodeCounts.has(category)).map((category) =>
    createLegendItem(category, nodeCounts.get(category)),
  );
}

export function startMapOptions() {
  const legend = getElement("category-legend");
  bindSwitch("metric-switch", "metric", { camera: null, clusterMemberId: null });
  bindSwitch("color-switch", "colorBy");
  subscribe(["categories"], () => setChildren(legend, state.categories && renderLegend(state.categories)));
  subscribe(["categories", "colorBy", "category"], () => {
    legend.hidden = !state.categories || state.colorBy !== "category";
    for (const button of legend.children) button.ariaPressed = state.category.includes(button.value);
  });
}
