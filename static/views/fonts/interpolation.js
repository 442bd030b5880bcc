// The shapes between two fonts, and where the two differ.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createGlyphFrame, createShapePath } from "../../components/specimens.js";
import {
  createActions,
  createButton,
  createCheckbox,
  createDownloadButton,
  createJsonLink,
  createNote,
  createSection,
  setRangeValue,
} from "../../components/widgets.js";
import { createElement, createSvgElement, setChildren } from "../../lib/dom.js";
import { isEqual } from "../../lib/equality.js";
import { formatDistance, formatPercent } from "../../lib/format.js";
import { fetchJson } from "../../store/api.js";
import { getBlendPosition, getBlendStepCount } from "../../store/selectors.js";
import { setState, state, subscribe } from "../../store/store.js";
import { openSaveFontDialog } from "./save_font_dialog.js";

const TICKS_PER_STEP = 20;
const TICKS_BETWEEN_ENDS = 100;
const ROUNDING_TOLERANCE = 1e-4; // of a step; the URL holds the position to six decimals

/** Return the two faces that the slider is between, and the `weight` of the second, from 0 to 1. */
function getBlend() {
  const { faces } = state.path;
  const stepCount = getBlendStepCount();
  const position = getBlendPosition() * stepCount;
  const step = Math.min(Math.floor(position + ROUNDING_TOLERANCE), stepCount - 1);
  const [source, target] = state.blendsEnds ? [faces[0], faces.at(-1)] : faces.slice(step, step + 2);
  return { source, target, weight: Number(Math.max(position - step, 0).toFixed(2)) };
}

function getBlendParameters() {
  const { source, target, weight } = getBlend();
  return { source: source.id, target: target.id, share: weight, char: state.graph.firstChar };
}

/** Return a function that loads the current blend. It keeps one request in flight, so scrubbing builds no queue. */
function createShapeLoader(shapePath, errorNote, signal) {
  let isLoading = false;
  return async () => {
    if (isLoading) return;
    isLoading = true;
    try {
      let parameters;
      while (state.path && !signal.aborted && !isEqual(parameters, getBlendParameters())) {
        parameters = getBlendParameters();
        shapePath.setAttribute("d", (await fetchJson("between", parameters)).path);
        errorNote.textContent = "";
      }
    } catch (error) {
      errorNote.textContent = error.message;
    }
    isLoading = false;
  };
}

function renderBlendControls(signal) {
  const shapePath = createSvgElement("path");
  const parentList = createElement("div.blend-parents");
  const errorNote = createElement("p.note", { role: "alert" });
  const loadShape = createShapeLoader(shapePath, errorNote, signal);
  const saveFontButton = createButton(
    "Save as a font…",
    () => openSaveFontDialog(getBlendParameters()),
    ".primary",
  );
  const singleFontNote = createNote("This is one font, not a blend. Move the slider to save a new font.");
  const range = createElement("input", {
    type: "range",
    "aria-label": "Position along the path",
    oninput: () => setState({ blendPosition: Number((range.value / range.max).toFixed(6)) }),
  });

  function updateBlend() {
    if (!state.path) return;
    const { source, target, weight } = getBlend();
    range.max = state.blendsEnds ? TICKS_BETWEEN_ENDS : TICKS_PER_STEP * getBlendStepCount();
    setRangeValue(range, Math.round(getBlendPosition() * range.max));
    const parents = [
      [formatPercent(1 - weight), source.name],
      [formatPercent(weight), target.name],
    ];
    range.ariaValueText = parents.flat().join(" ");
    setChildren(
      parentList,
      parents.map(([percent, name]) => createElement("p", createElement("strong", percent), name)),
    );
    saveFontButton.disabled = weight === 0 || weight === 1;
    singleFontNote.hidden = !saveFontButton.disabled;
    setState({ highlightedIds: [source.id, target.id] });
    loadShape();
  }
  subscribe(["blendPosition", "blendsEnds"], updateBlend, signal);

  return [
    createElement(
      "div.blend",
      { role: "img", "aria-label": "The in-between shape" },
      createGlyphFrame(shapePath),
    ),
    range,
    parentList,
    errorNote,
    createCheckbox("Blend the two ends directly", "blendsEnds", signal, { blendPosition: null }),
    createActions(
      createDownloadButton("Save SVG", "between.svg", getBlendParameters),
      createDownloadButton("Save PNG", "between.png", getBlendParameters),
      saveFontButton,
    ),
    singleFontNote,
  ];
}

function createLegendItem(series, label, meanDistance) {
  const detail = meanDistance !== undefined && `on average ${formatDistance(meanDistance)} px from the other`;
  return createElement(
    `li.${series}`,
    createElement("span", label),
    detail && createElement("small", detail),
  );
}

async function renderDifference(signal) {
  const [source, target] = [state.path.faces[0], state.path.faces.at(-1)];
  const parameters = { source: source.id, target: target.id, char: state.graph.firstChar };
  const [difference, { differences: phrases }] = await Promise.all([
    fetchJson("difference", parameters, signal),
    fetchJson("style-difference", { source: source.id, target: target.id }, signal),
  ]);
  return [
    phrases.length > 0 &&
      createElement(
        "p.style-difference",
        createElement("strong", target.name),
        `, against ${source.name}: ${phrases.join(", ")}.`,
      ),
    createElement(
      "div.two-columns",
      createGlyphFrame(
        createShapePath(difference.shared, "path.series-neutral"),
        createShapePath(difference.source_only, "path.series-first"),
        createShapePath(difference.target_only, "path.series-second"),
      ),
      createElement(
        "ul.legend",
        createLegendItem("series-first", source.name, difference.forward),
        createLegendItem("series-second", target.name, difference.backward),
        createLegendItem("series-neutral", "Both"),
      ),
    ),
    createNote(
      `The Chamfer distance of their “${parameters.char}” is the larger: ${formatDistance(difference.distance)}.`,
    ),
    createFigureButtons("path", "Save the path as a figure"),
    createJsonLink("difference", () => parameters),
  ];
}

function renderInterpolation(signal) {
  if (!state.path) return createNote("Choose one font on the map and then another, to blend them.");
  return [
    renderBlendControls(signal),
    createSection("Where the ends differ", createAsyncRegion([], signal, renderDifference)),
  ];
}

export default {
  title: "Between two fonts",
  renderPanel: (signal) => createAsyncRegion(["path"], signal, renderInterpolation),
};
