// The light and dark themes, and their resolved colours for canvases.

import { createElement } from "../lib/dom.js";
import { SINGLETON_HUE } from "../lib/partition.js";
import { setState } from "./store.js";
import { CATEGORIES } from "./url_state.js";

export const HUE_COUNT = 7;
const STORAGE_KEY = "fontnet theme";
const COLOR_VARIABLES = {
  background: "--background",
  text: "--text",
  singleton: "--singleton",
  pathHighlight: "--path-highlight",
  border: "--border-strong",
  cutEdge: "--cut-edge",
};

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");

/** Return the CSS colour of a cluster's hue index. */
export const getHueColor = (hue) => (hue === SINGLETON_HUE ? "var(--singleton)" : `var(--hue-${hue})`);

/** Return the hue index of a category. An unknown one has the singletons' grey. */
export const getCategoryHue = (category) => CATEGORIES.indexOf(category);

function resolveColor(cssColor) {
  const probe = document.body.appendChild(createElement("i", { style: { color: cssColor } }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

const getThemeName = () => localStorage.getItem(STORAGE_KEY) ?? (darkSchemeQuery.matches ? "dark" : "light");

function applyTheme() {
  document.documentElement.dataset.theme = getThemeName();
  const colors = Object.entries(COLOR_VARIABLES).map(([name, variable]) => [
    name,
    resolveColor(`var(${variable})`),
  ]);
  const hues = d3.range(HUE_COUNT).map((hue) => resolveColor(getHueColor(hue)));
  setState({ theme: { ...Object.fromEntries(colors), hues } });
}

export function toggleTheme() {
  localStorage.setItem(STORAGE_KEY, getThemeName() === "dark" ? "light" : "dark");
  applyTheme();
}

export function startTheme() {
  darkSchemeQuery.addEventListener("change", applyTheme);
  addEventListener("storage", applyTheme);
  applyTheme();
}
