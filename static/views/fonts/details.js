// One font: its specimen, its neighbours by style and by the map's text, its alphabet and its source.

import { createAsyncRegion } from "../../components/async_region.js";
import { createCopyButton } from "../../components/copy_button.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createFontRow, createPagedList, createStarButton } from "../../components/font_list.js";
import { createExternalLink, createFontSource } from "../../components/font_source.js";
import { createSpecimen } from "../../components/specimens.js";
import {
  createActions,
  createButton,
  createCheckbox,
  createJsonLink,
  createNote,
  createSection,
  runExclusively,
} from "../../components/widgets.js";
import { createElement, getElement, setChildren } from "../../lib/dom.js";
import { formatCount, formatDistance } from "../../lib/format.js";
import { listVisibleChars } from "../../lib/graph.js";
import { openCluster, removeFont, zoomToFont } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { config } from "../../store/config.js";
import { buildLink, hasFilters } from "../../store/selectors.js";
import { state, subscribe } from "../../store/store.js";
import { renderDistanceMap } from "./distance_map.js";
import { createShiftSliders, createSimilarList } from "./similar.js";

const NEAREST_COUNT = 6;
const MAX_ALPHABET_LENGTH = 200;
const UNREMARKABLE_KINDS = ["normal", "proportional", "upright"];
const ALPHABET_ORDER = [/[A-Z]/, /[a-z]/, /\d/, /\p{L}/u, /./u];

function explainAbsence(face) {
  const { chars, text } = state.graph;
  const excludedChars = Object.values(face.set_aside).join("");
  return [...chars].some((char) => excludedChars.includes(char))
    ? `Set aside, because ${Object.keys(face.set_aside).join(" and ")}.`
    : `Not on this map, because the collection has no “${text}” for it.`;
}

function createTags(face) {
  const kinds = [face.kinds.weight, face.kinds.width, face.kinds.slant, face.kinds.pitch];
  const tags = new Set(
    [face.category, ...kinds, face.licence].filter((tag) => tag && !UNREMARKABLE_KINDS.includes(tag)),
  );
  const isPredicted = (tag) => face.category_predicted && tag === face.category;
  return createElement(
    "p.tags",
    [...tags].map((tag) =>
      isPredicted(tag)
        ? createElement("span.predicted", { title: "Predicted from its glyphs" }, tag)
        : createElement("span", tag),
    ),
  );
}

/** Say how to get the characters that the font has but this collection cannot draw. */
function renderFullFontHint(face) {
  if (face.own) return "Its file is not where it was added from. Add it again to see every character.";
  const url = face.google_fonts?.url ?? face.url;
  const source = url
    ? ["Get the whole font from ", createExternalLink(url)]
    : "Get the whole font from its publisher";
  return [
    "The bundled copy has Western European characters only. ",
    source,
    " and drop it here, or download all of Google Fonts under My fonts.",
  ];
}

function renderHeading(face, isOnMap) {
  const hint = createNote();
  const onLoad = (specimen) => setChildren(hint, specimen.not_stored ? renderFullFontHint(face) : null);
  // The name ends with the style, and with a qualifier if another face has the same name.
  const style = face.name.startsWith(face.family) ? face.name.slice(face.family.length).trim() : face.style;
  return [
    createElement(
      "div.font-heading",
      createElement("h3", face.family, " ", createElement("span", style)),
      createStarButton(face),
    ),
    createTags(face),
    createElement("div.large-specimen", createSpecimen(face.id, undefined, { wraps: true, onLoad })),
    hint,
    createActions(
      isOnMap && [
        createButton("Zoom to it", () => zoomToFont(face.id)),
        createButton("Open its cluster", () => openCluster(face.id)),
      ],
      face.google_fonts && createExternalLink(face.google_fonts.url, "Google Fonts ↗", ".button"),
      face.own &&
        !config.includesBundled &&
        createElement(
          "a.button",
          { href: buildLink({ includesBundled: true, camera: null }) },
          "Which free font is nearest?",
        ),
    ),
    !isOnMap && createNote(explainAbsence(face)),
    isOnMap && !state.pathSourceId && createNote("Pick a second font for the path between them."),
  ];
}

/** Nearly every font has ASCII, so the checkbox is shown only for other samples. */
function createCoverageCheckbox(signal) {
  const checkbox = createCheckbox("Only fonts that cover the sample", "coversSample", signal);
  const updateVisibility = () => (checkbox.hidden = !state.coversSample && /^[ -~]*$/.test(state.sampleText));
  subscribe(["sampleText"], updateVisibility, signal);
  return checkbox;
}

function renderSimilarFonts(face, signal) {
  const showsFreeFonts = face.own && config.includesBundled;
  return createSection(
    showsFreeFonts ? "Nearest free fonts" : "Similar fonts",
    createNote("By overall style, one row a family."),
    createShiftSliders(signal),
    createCoverageCheckbox(signal),
    createElement("div.similar-fonts", createSimilarList(face.id, showsFreeFonts, signal)),
  );
}

function renderNearestFonts(id, parentSignal) {
  const { text } = state.graph;
  const list = createAsyncRegion(["excludesOwnFamily", "filter"], parentSignal, async (signal) => {
    const parameters = {
      id,
      text,
      top: NEAREST_COUNT,
      other_families: state.excludesOwnFamily,
      ...state.filter,
    };
    const { nearest } = await fetchJson("nearest", parameters, signal);
    if (!nearest.length)
      return createNote(`No other font on this map${hasFilters() ? " passes the filter" : ""}.`);
    return createPagedList(nearest, (face) => createFontRow(face, { detail: formatDistance(face.distance) }));
  });
  return createSection(
    `Nearest by this map's text, “${text}”`,
    createNote("By the Chamfer distance of that text alone, so their other letters may differ."),
    createCheckbox("Leave out its own family", "excludesOwnFamily", parentSignal),
    createElement("div.nearest-fonts", list),
  );
}

function renderTreeNeighbors(id) {
  const { graph } = state;
  const node = graph.findNode(id);
  const edges = graph.order
    .filter((child) => graph.parent[child] === node)
    .map((child) => [child, graph.weight[child]]);
  if (graph.parent[node] >= 0) edges.push([graph.parent[node], graph.weight[node]]);
  const createRow = ([neighbor, weight]) =>
    createFontRow(graph.getFace(neighbor), { detail: formatDistance(weight) });
  return (
    edges.length > 0 &&
    createSection(
      "Joined to it on the map",
      createPagedList(
        d3.sort(edges, ([, weight]) => weight),
        createRow,
      ),
    )
  );
}

function renderAlphabet(face) {
  // A combining mark has no shape of its own to show.
  const chars = listVisibleChars(face.chars).filter((char) => !/\p{M}/u.test(char));
  const sortedChars = d3.sort(chars, (char) => ALPHABET_ORDER.findIndex((pattern) => pattern.test(char)));
  const shownChars = sortedChars.slice(0, MAX_ALPHABET_LENGTH);
  const attributes = { role: "img", "aria-label": formatCount(shownChars.length, "character") };
  return (
    chars.length > 0 &&
    createSection(
      "Alphabet",
      createElement(
        "div.alphabet",
        attributes,
        createSpecimen(face.id, shownChars.join(" "), { wraps: true }),
      ),
      chars.length > shownChars.length && createNote("Type in Sample to see any other character."),
    )
  );
}

const renderWebUse = ({ url, css }) =>
  createSection(
    "Use it on the web",
    createElement("pre.code", { tabindex: 0 }, css),
    createActions(
      createCopyButton("Copy CSS", () => css),
      createExternalLink(url, "Its page on Google Fonts ↗", ".button"),
    ),
  );

function renderSource(face) {
  const canRemove = face.own && config.isWritable;
  return createSection(
    "Source",
    createFontSource(face),
    canRemove &&
      createActions(
        createButton(
          "Remove from the collection",
          runExclusively(() => removeFont(face)),
        ),
      ),
  );
}

async function renderDetails(signal) {
  const { graph, fontId } = state;
  if (fontId === null) return createNote("Choose a font on the map, or search for one by name.");
  const face = await fetchJson(`faces/${fontId}`, { text: graph.text }, signal);
  const isOnMap = graph.hasFace(face.id);
  const hasChamferNode = isOnMap && graph.metric === "chamfer";
  return [
    renderHeading(face, isOnMap),
    renderSimilarFonts(face, signal),
    hasChamferNode && renderNearestFonts(face.id, signal),
    renderAlphabet(face),
    face.google_fonts && renderWebUse(face.google_fonts),
    renderSource(face),
    face.aliases.length > 0 &&
      createSection(
        `The same “${graph.text}” in ${formatCount(face.aliases.length, "other font")}`,
        createPagedList(face.aliases),
      ),
    isOnMap && renderTreeNeighbors(face.id),
    hasChamferNode &&
      createSection(
        "Distance map",
        createAsyncRegion([], signal, (regionSignal) =>
          renderDistanceMap(face.id, graph.firstChar, regionSignal),
        ),
        createFigureButtons("distance"),
      ),
    createJsonLink(`faces/${face.id}`),
  ];
}

export default {
  title: "Font",
  usesSampleText: true,
  renderPanel(signal) {
    subscribe(["fontId"], () => getElement("panel-body").scrollTo(0, 0), signal);
    return createAsyncRegion(["fontId", "graph"], signal, renderDetails);
  },
};
