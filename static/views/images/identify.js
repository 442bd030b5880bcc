// The fonts in an uploaded image: the image in the main area, and its fonts in the panel.

import { createDownloadJob } from "../../components/download_job.js";
import {
  createActions,
  createButton,
  createIcon,
  createLinkButton,
  createNote,
} from "../../components/widgets.js";
import { createElement, getElement, setChildren } from "../../lib/dom.js";
import { formatCount } from "../../lib/format.js";
import { config } from "../../store/config.js";
import { openImages } from "../../store/images.js";
import { navigate, setState, state, subscribe } from "../../store/store.js";
import { createCharacterSection } from "./character_section.js";
import { createFontCards } from "./font_cards.js";
import {
  discardResults,
  getSelectedLine,
  groupLinesByFont,
  listLines,
  restartSearch,
} from "./image_search.js";
import { createImageStage } from "./image_stage.js";
import { createImageSwitcher } from "./image_switcher.js";
import { getMapState } from "./line_details.js";

function createImageChoosers() {
  const cameraInput = createElement("input", {
    type: "file",
    accept: "image/*",
    capture: "environment",
    hidden: true,
    onchange: () => openImages(cameraInput.files),
  });
  return createActions(
    createButton("Choose an image", () => getElement("image-input").click(), ".primary"),
    createButton("Take a photograph", () => cameraInput.click(), ".touch-only"),
    createButton("Draw a character", () => navigate({ view: "draw" })),
    cameraInput,
  );
}

const createEmptyState = () =>
  createElement(
    "div.image-empty-state",
    createIcon("image"),
    createElement("h3", "Which font is that?"),
    createNote(
      "Drop or paste a poster, a screenshot, a photograph, a PDF or an SVG anywhere on this page, or a whole folder of them.",
      config.isLocal && " They never leave this machine.",
    ),
    createImageChoosers(),
  );

const createErrorBox = (message) =>
  createElement(
    "div.message-box.error",
    createElement("p", { role: "alert" }, message),
    createActions(
      createButton("Try again", () => restartSearch()),
      createButton("Choose an image", () => getElement("image-input").click()),
    ),
  );

function describeSearch({ isSearching }) {
  const groups = groupLinesByFont().filter((group) => group.match);
  const lineCount = d3.sum(groups, (group) => group.lines.length);
  if (!lineCount) return isSearching ? "Looking for text…" : "";
  const counts = `${formatCount(groups.length, "font")} in ${formatCount(lineCount, "line")}`;
  return isSearching ? `${counts} so far…` : counts;
}

/** Create the invitation to choose an image, or the state of its search. */
function createSearchStatus(signal) {
  const summary = createElement("p.search-summary", { role: "status" });
  const message = createElement("div.search-message");
  const status = createElement("div.search-status", summary, message);
  let displayedError;

  function updateStatus() {
    const search = state.imageSearch;
    status.ariaBusy = Boolean(search?.isSearching);
    summary.textContent = search ? describeSearch(search) : "";
    if (search?.error === displayedError && message.hasChildNodes()) return;
    displayedError = search?.error;
    setChildren(message, search ? search.error && createErrorBox(search.error) : createEmptyState());
  }
  subscribe(["imageSearch"], updateStatus, signal);
  return status;
}

function createOcrOffer(signal) {
  const options = { label: "Install PP-OCRv6", onDone: discardResults };
  return createElement(
    "div.ocr-offer",
    createNote("Misread? An optional text reader does better on photographs, and reads other scripts."),
    createDownloadJob("ocr", options, signal),
  );
}

/** While the map is shown instead of the image, keep the selected line and its matches marked on it. */
function markSelectedLineOnMap() {
  const line = getSelectedLine();
  if (!state.showsImageOnMap) return;
  if (!listLines().length) setState({ showsImageOnMap: false });
  else if (!line?.matches.length) setState({ queryMarker: null, highlightedIds: [] });
  else setState({ ...getMapState(line), highlightedIds: line.matches.map((match) => match.id) });
}

function zoomToMarker() {
  const { showsImageOnMap, queryMarker, graph } = state;
  if (showsImageOnMap && queryMarker && queryMarker.char === graph?.text)
    setState({ zoomTargetIds: [queryMarker.id] });
}

function restartIfCollectionChanged() {
  if (state.imageSearch && state.imageSearch.collectionRevision !== state.collectionRevision) restartSearch();
}

function createScopeNote() {
  const { faces, bundled } = state.collection;
  const moreFontsLink = createLinkButton("Search your own, or all of Google Fonts", () =>
    navigate({ view: "fonts" }),
  );
  return createElement(
    "p.note.search-scope",
    `Compared with ${formatCount(faces, "font")}. `,
    bundled && config.isWritable && moreFontsLink,
  );
}

function renderPanel(signal) {
  subscribe(["collectionRevision"], restartIfCollectionChanged, signal);
  subscribe(["showsImageOnMap", "selectedLineId"], markSelectedLineOnMap, signal);
  subscribe(["showsImageOnMap", "queryMarker", "graph"], zoomToMarker, signal);
  return [
    createImageSwitcher(signal),
    createSearchStatus(signal),
    createFontCards(signal),
    createCharacterSection(signal),
    createScopeNote(),
    config.isWritable && createOcrOffer(signal),
  ];
}

export default {
  title: "Fonts in your image",
  worksWithoutGraph: true,
  renderPanel,
  renderMain: createImageStage,
};
