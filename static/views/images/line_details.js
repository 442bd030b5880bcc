// The selected line: its ink, its editable text, what to do with its font, and its other matches.

import { createFontRow } from "../../components/font_list.js";
import { createExternalLink } from "../../components/font_source.js";
import {
  createActions,
  createButton,
  createIcon,
  createInlineForm,
  createLinkButton,
  createTextInput,
} from "../../components/widgets.js";
import { createElement, createSvgElement, getElement } from "../../lib/dom.js";
import { formatCount, formatDistance } from "../../lib/format.js";
import { convertToPathData } from "../../lib/glyph_codec.js";
import { navigate, setState } from "../../store/store.js";
import { correctLine, selectLine } from "./image_search.js";

const INITIAL_MATCH_COUNT = 3;
const MAX_LISTED_ALIASES = 30;
const MAX_FIGURE_ASPECT_RATIO = 7; // of a longer line, only a part is shown
const PNG_SIZE_OFFSET = 16; // of the width and the height, in the IHDR chunk

function readPngSize(base64) {
  const header = new DataView(
    Uint8Array.from(atob(base64.slice(0, 32)), (char) => char.charCodeAt(0)).buffer,
  );
  return [header.getUint32(PNG_SIZE_OFFSET), header.getUint32(PNG_SIZE_OFFSET + 4)];
}

/** Return the left edge of the span of `width` ink pixels that holds the most glyphs of `overlay`. */
function findDensestWindow(overlay, width) {
  const lefts = overlay.map(({ transform: [, , , , x] }) => Math.max(0, x));
  return d3.greatest([0, ...lefts], (left) => lefts.filter((x) => x >= left && x < left + width).length);
}

/** Create the line's ink, straightened, with the outlines of `match` over it. */
function createOverlayFigure({ ink, matches }, match) {
  const [width, height] = readPngSize(ink);
  const visibleWidth = Math.min(width, MAX_FIGURE_ASPECT_RATIO * height);
  const left = Math.min(findDensestWindow(matches[0].overlay, visibleWidth), width - visibleWidth);
  return createSvgElement(
    "svg.ink-overlay",
    {
      viewBox: `${left} 0 ${visibleWidth} ${height}`,
      preserveAspectRatio: "xMinYMid",
      "aria-hidden": "true",
    },
    createSvgElement("image", { href: `data:image/png;base64,${ink}`, width, height }),
    match.overlay.map(({ shape, transform }) =>
      createSvgElement("path", { d: convertToPathData(shape), transform: `matrix(${transform})` }),
    ),
  );
}

function createTextForm(line) {
  const input = createTextInput({
    value: line.text,
    placeholder: "Type what it says",
    enterkeyhint: "go",
    oninput: () => (submitButton.hidden = input.value.trim() === line.text),
  });
  const submitButton = createElement("button.button.primary", { hidden: true }, "Match");
  return createInlineForm("Reads as", input, () => correctLine(line.id, input.value.trim()), submitButton);
}

function createAliasNote({ aliases }) {
  if (!aliases.length) return null;
  const others = aliases.length > 1 ? ` and ${formatCount(aliases.length - 1, "other")}` : "";
  const title = aliases.slice(0, MAX_LISTED_ALIASES).join("\n");
  return createElement("small.alias-note", { title }, `Same letters as ${aliases[0]}${others}`);
}

function createMatchRow(line, match) {
  const row = createFontRow(match, { detail: formatDistance(match.distance), text: line.text });
  row.querySelector(".specimen").after(createOverlayFigure(line, match));
  row.querySelector(".row-main").append(createAliasNote(match) ?? "");
  return row;
}

function createOtherMatches(line) {
  const createRows = (start, end) =>
    line.matches.slice(start, end).map((match) => createMatchRow(line, match));
  const list = createElement("ul.rows", createRows(1, 1 + INITIAL_MATCH_COUNT));
  const hiddenCount = line.matches.length - 1 - INITIAL_MATCH_COUNT;
  const moreButton = createButton(`Show ${hiddenCount} more`, () => {
    const rows = createRows(1 + INITIAL_MATCH_COUNT);
    list.append(...rows);
    rows[0].querySelector("button").focus();
    moreButton.remove();
  });
  const checkbox = createElement("input", {
    type: "checkbox",
    onchange: () => list.classList.toggle("overlaid", checkbox.checked),
  });
  return createElement(
    "div.other-matches",
    createElement(
      "header",
      createElement("h4", line.likely_the_font ? "Look-alikes" : "Other look-alikes"),
      createElement("label.checkbox", checkbox, "Overlay"),
    ),
    list,
    hiddenCount > 0 && moreButton,
    createLinkButton(`Show ${formatCount(line.matches.length - 1, "look-alike")}`, () => selectLine(line.id)),
  );
}

/** Return the state that puts the line's glyph on the map of its character, beside its first match. */
export function getMapState({ matches, char, shape }) {
  const [{ id, distance }] = matches;
  return { text: char, queryMarker: { id, distance, shape, char }, clusterMemberId: null };
}

function showOnMap(line) {
  navigate({ ...getMapState(line), showsImageOnMap: true });
}

function startPath(line) {
  const mapState = getMapState(line);
  const queryMarker = { ...mapState.queryMarker, startsPath: true };
  navigate({
    ...mapState,
    queryMarker,
    view: null,
    fontId: queryMarker.id,
    pathSourceId: null,
    camera: null,
  });
  const message =
    "Now choose any font, on the map or in the search box, to see the path from your image to it.";
  setState({ notification: { message } });
  getElement("map").focus();
}

function createFontActions(line) {
  const [match] = line.matches;
  const source = [match.licence, match.url && createExternalLink(match.url)].filter(Boolean);
  return [
    createElement(
      "p.note.match-source",
      source.flatMap((item, index) => (index ? [" · ", item] : item)),
      createAliasNote(match),
    ),
    createActions(
      createButton("Font details", () => navigate({ view: "font", fontId: match.id, pathSourceId: null })),
      createButton([createIcon("map"), "Show on map"], () => showOnMap(line)),
      createButton("Start a path", () => startPath(line)),
    ),
  ];
}

export function createLineDetails(line) {
  const [match] = line.matches;
  const caption = createElement("figcaption", "Your image, with this font’s outlines over it");
  return createElement(
    "div.line-details",
    { "aria-busy": String(Boolean(line.isPending)) },
    line.error && createElement("p.line-error", { role: "alert" }, line.error),
    match && createElement("figure.ink-figure", createOverlayFigure(line, match), caption),
    createTextForm(line),
    match && createFontActions(line),
    line.matches.length > 1 && createOtherMatches(line),
  );
}
