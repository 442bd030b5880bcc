// Why a candidate scored as it did: its matched strokes, the stages of finding them, and k-NN neighbours.

import { createGlyph, createShapePath } from "../../components/specimens.js";
import { createNote, createSection } from "../../components/widgets.js";
import { createElement, createSvgElement } from "../../lib/dom.js";
import { formatCount, formatDistance, formatPercent } from "../../lib/format.js";
import { computeBounds, getCenter, getSize } from "./geometry.js";
import { getPaletteColor } from "./palette.js";

const INK_VIEW_BOX = "46 46 108 108"; // the ink is about 104 across, centred in a glyph's bitmap
const TEMPLATE_VIEW_SIZE = 300; // a template is at most 255 across
const MIN_SYMBOL_VIEW_SIZE = 90; // so that a dot stays small

const getColorStyle = (index) => ({ color: getPaletteColor(index) });

const createPolyline = (points, className, attributes = {}) =>
  createSvgElement(`polyline.${className}`, { points: points.join(" "), ...attributes });

const createFigure = (caption, viewBox, ...children) =>
  createElement(
    "figure",
    createSvgElement("svg.glyph", { viewBox, "aria-hidden": "true" }, children),
    createElement("figcaption", caption),
  );

const getStrokeAttributes = (index) => ({ "data-stroke": index, style: getColorStyle(index) });

function createMatchFigures(char, { strokes, unexplained_segments, ligatures }, ink) {
  const [x, y] = getCenter(computeBounds(strokes.flatMap((stroke) => stroke.template_path)));
  const size = TEMPLATE_VIEW_SIZE;
  return createElement(
    "div.match-figures",
    createFigure(
      "Strokes found",
      INK_VIEW_BOX,
      createShapePath(ink, "path.faint-ink"),
      unexplained_segments.map((segment) => createPolyline(segment, "unexplained")),
      ligatures.map((ligature) => createPolyline(ligature, "ligature")),
      strokes.map(
        ({ image_path }, index) =>
          image_path && createPolyline(image_path, "stroke", getStrokeAttributes(index)),
      ),
    ),
    createFigure(
      `The template of ${char}`,
      `${x - size / 2} ${y - size / 2} ${size} ${size}`,
      strokes.map(({ template_path, image_path }, index) =>
        createPolyline(template_path, image_path ? "stroke" : "stroke.missing", getStrokeAttributes(index)),
      ),
    ),
  );
}

function createMatchSummary({ strokes, unexplained_segments, ligatures }) {
  const foundCount = strokes.filter((stroke) => stroke.image_path).length;
  return createNote(
    `${foundCount} of ${formatCount(strokes.length, "stroke")} found.`,
    foundCount < strokes.length && " Dashed ones are missing.",
    ligatures.length > 0 && " Dotted lines join one stroke to the next.",
    unexplained_segments.length > 0 && " Grey lines are ink that no stroke explains.",
  );
}

function createStageFigures({ strokes, components }, { ink, skeleton, segments, candidate_count }) {
  const createStage = (caption, ...children) =>
    createFigure(caption, INK_VIEW_BOX, createShapePath(ink, "path.faint-ink"), children);
  const createSegment = (points, index) => createPolyline(points, "segment", { style: getColorStyle(index) });
  return createElement(
    "div.stage-figures",
    createStage("Skeleton", createShapePath(skeleton)),
    createStage(formatCount(segments.length, "segment"), segments.map(createSegment)),
    createStage(
      formatCount(candidate_count, "candidate"),
      strokes.map((stroke, index) =>
        stroke.candidate_paths.map((path) =>
          createPolyline(path, "candidate-stroke", getStrokeAttributes(index)),
        ),
      ),
    ),
    createStage(
      formatCount(components.length, "component"),
      strokes.map(({ image_path, component }) => image_path && createSegment(image_path, component)),
    ),
  );
}

/** Whether the system's fonts draw `char` differently from a noncharacter, which is a hollow box. */
function hasSystemGlyph(char) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  const [metrics, missingMetrics] = [char, "\uffff"].map((text) => context.measureText(text));
  return ["width", "actualBoundingBoxAscent"].some((key) => metrics[key] !== missingMetrics[key]);
}

/** Return a stroke's Unicode symbol or, as many systems have no font for those, a drawing of its template. */
function renderStrokeSymbol({ symbol, template_path }) {
  if (hasSystemGlyph(symbol)) return symbol;
  const bounds = computeBounds(template_path);
  const [[x, y], size] = [getCenter(bounds), Math.max(...getSize(bounds), MIN_SYMBOL_VIEW_SIZE)];
  return createSvgElement(
    "svg",
    { viewBox: `${x - size / 2} ${y - size / 2} ${size} ${size}` },
    createSvgElement("title", symbol),
    createPolyline(template_path, "symbol-stroke"),
  );
}

/** `onHighlight(index)` is called with the hovered or focused stroke, and then with null. */
function createStrokeList({ strokes, components }, onHighlight) {
  function createStrokeRow(stroke, index) {
    const { name, score, image_path } = stroke;
    const [highlight, clear] = [() => onHighlight(index), () => onHighlight(null)];
    return createElement(
      "li",
      { tabindex: 0, onpointerenter: highlight, onfocus: highlight, onpointerleave: clear, onblur: clear },
      createElement("i", { style: getColorStyle(index) }),
      createElement(
        "b.stroke-symbol",
        { lang: "zh", style: getColorStyle(index) },
        renderStrokeSymbol(stroke),
      ),
      createElement("span", name),
      createElement("small", image_path ? formatPercent(score) : "missing"),
    );
  }
  const createComponentRows = ({ name, score }, componentIndex) => [
    createElement(
      "li.component",
      createElement("i", { style: getColorStyle(componentIndex) }),
      createElement("span", `Component ${componentIndex + 1} ${name}`),
      createElement("small", formatPercent(score)),
    ),
    strokes.map((stroke, index) => stroke.component === componentIndex && createStrokeRow(stroke, index)),
  ];
  const label = "Components and their strokes";
  return createElement("ul.stroke-list", { "aria-label": label }, components.map(createComponentRows));
}

export function createExplanation({ char, explanation }, figure) {
  if (!explanation?.strokes.length) return createNote("No stroke was found to explain this candidate.");
  function highlightStroke(index) {
    for (const path of element.querySelectorAll("[data-stroke]"))
      path.classList.toggle("dimmed", index !== null && Number(path.dataset.stroke) !== index);
  }
  const element = createElement(
    "div.explanation",
    createMatchFigures(char, explanation, figure.ink),
    createMatchSummary(explanation),
    createStageFigures(explanation, figure),
    createStrokeList(explanation, highlightStroke),
  );
  return element;
}

export function createNeighborSection(neighbours) {
  function createTile({ char, name, weight, distance, parent_index, shape }) {
    const origin = parent_index === null ? "the image" : `${neighbours[parent_index].name} along the tree`;
    return createElement(
      "li",
      { title: `${name}, ${formatDistance(distance)} from ${origin}` },
      createGlyph(shape),
      createElement("small", createElement("b", char), ` ${formatPercent(weight)}`),
    );
  }
  const createList = (caption, items) =>
    items ? [createNote(caption), createElement("ul.neighbours", items.map(createTile))] : null;
  const { direct, indirect } = Object.groupBy(neighbours, ({ parent_index }) =>
    parent_index === null ? "direct" : "indirect",
  );
  return createSection(
    "The glyphs that voted",
    createList("The nearest bundled glyphs", direct),
    createList("Their neighbours along the tree", indirect),
  );
}
