// Identifying the lines of the uploaded image. The search continues while another view is open.
//
// `state.imageSearch` is {imageId, file, image, lines, isSearching, error, hasUserSelection, collectionRevision}:
//   file    a copy of the upload in memory, which stays readable if the original is moved
//   image   {url, width, height}; polygons and boxes are in these pixels
//   lines   the server's lines, the primary one first, each with an `id`. A line that is being
//           matched again has `isPending`, and one that could not be matched has an `error`.

import { createElement } from "../../lib/dom.js";
import { copyFile } from "../../lib/files.js";
import { formatByteCount, formatSentence } from "../../lib/format.js";
import { postImage, sendRequest } from "../../store/api.js";
import { config } from "../../store/config.js";
import { getCurrentImage } from "../../store/images.js";
import { setState, state, subscribe } from "../../store/store.js";
import { computeBounds, containsPoint, getCenter, getImageBounds, getSize, listCorners } from "./geometry.js";
import { getPaletteColor } from "./palette.js";

/** Every browser displays these with the size and orientation that the server gives them. */
const BROWSER_MEDIA_TYPES = ["image/jpeg", "image/png", "image/gif"];
const INPUT_ERROR_STATUSES = [404, 422];
const EMPTY_SELECTION = { selectedLineId: null, hoveredLineIds: [], queryMarker: null };

let searchController = new AbortController();
let lastLineId = 0;
const correctionControllers = new Map();
const finishedSearches = new Map(); // {lines, collectionRevision} by image id, for the images that are not shown

const updateSearch = (changes) => setState({ imageSearch: { ...state.imageSearch, ...changes } });

export const listLines = () => state.imageSearch?.lines ?? [];

export const getSelectedLine = () => listLines().find((line) => line.id === state.selectedLineId);

/** Select a line, or none, at the user's request. The primary line is selected automatically. */
export const selectLine = (id) =>
  setState({ selectedLineId: id, imageSearch: { ...state.imageSearch, hasUserSelection: true } });

/** Order lines from top to bottom, and those that share a row from left to right. */
function compareReadingOrder(firstLine, secondLine) {
  const [first, second] = [firstLine, secondLine].map((line) => computeBounds(line.polygon));
  const [, middle] = getCenter(first);
  return middle > second.top && middle < second.bottom ? first.left - second.left : first.top - second.top;
}

/** Return the lines grouped by their first match, as {key, match, lines, number, color}. */
export function groupLinesByFont() {
  const groups = Map.groupBy(listLines(), (line) => line.matches[0]?.id ?? `line ${line.id}`);
  let fontCount = 0;
  return [...groups].map(([key, lines]) => {
    const [match] = lines[0].matches;
    const number = match ? ++fontCount : null;
    lines.sort(compareReadingOrder);
    return { key, match, lines, number, color: match ? getPaletteColor(number - 1) : "var(--text-muted)" };
  });
}

function replaceLine(id, ...replacements) {
  updateSearch({ lines: listLines().flatMap((line) => (line.id === id ? replacements : line)) });
}

const createUnmatchedLine = (bounds, fields) => ({
  id: ++lastLineId,
  text: "",
  polygon: listCorners(bounds),
  matches: [],
  ...fields,
});

async function loadDisplayImage(file, signal) {
  if (BROWSER_MEDIA_TYPES.includes(file.type)) {
    const element = createElement("img", { src: URL.createObjectURL(file) });
    signal.addEventListener("abort", () => URL.revokeObjectURL(element.src));
    try {
      await element.decode();
      return { url: element.src, width: element.naturalWidth, height: element.naturalHeight };
    } catch {
      // The extension may be wrong. The server decodes by content, or names the cause.
    }
  }
  const { jpeg, width, height } = await postImage("preview", file, {}, signal);
  return { url: `data:image/jpeg;base64,${jpeg}`, width, height };
}

/** Yield each line of the image, or of the part `crop`, as soon as the server has matched it. */
async function* streamLines(crop, signal) {
  const body = new FormData();
  body.append("image", state.imageSearch.file);
  const parameters = { crop, explain: true };
  const response = await sendRequest("identify/lines", parameters, { method: "POST", body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const rows = (buffer + chunk.value).split("\n");
    buffer = rows.pop();
    for (const line of rows.map((row) => JSON.parse(row))) {
      signal.throwIfAborted();
      if (line.detail) throw new Error(formatSentence(line.detail));
      yield { ...line, id: ++lastLineId };
    }
  }
}

/** Search the whole of the current image, discarding any boxes and corrections, unless given its `knownLines`. */
export async function restartSearch(knownLines) {
  const { imageId, collectionRevision } = state;
  const source = (state.imageSearch?.imageId === imageId && state.imageSearch.file) || getCurrentImage().file;
  searchController.abort();
  searchController = new AbortController();
  const { signal } = searchController;
  setState({
    imageSearch: {
      imageId,
      file: null,
      image: null,
      lines: [],
      isSearching: true,
      error: null,
      collectionRevision,
    },
    ...EMPTY_SELECTION,
  });
  try {
    if (source.size > config.maxImageBytes)
      throw new Error(`${source.name} is larger than ${formatByteCount(config.maxImageBytes)}.`);
    const file = await copyFile(source);
    signal.throwIfAborted();
    updateSearch({ file });
    const image = await loadDisplayImage(file, signal);
    signal.throwIfAborted();
    updateSearch({ image });
    for await (const line of knownLines ?? streamLines(null, signal)) {
      updateSearch({ lines: [...listLines(), line] });
      if (!state.imageSearch.hasUserSelection) setState({ selectedLineId: listLines()[0].id });
    }
    updateSearch({ isSearching: false });
  } catch (error) {
    if (!signal.aborted) handleSearchError(error);
  }
}

/** An image in which no text was found becomes one unmatched line, whose text can be typed. */
function handleSearchError(error) {
  const { image } = state.imageSearch;
  if (!image || listLines().length || !INPUT_ERROR_STATUSES.includes(error.status))
    return updateSearch({ isSearching: false, error: error.message });
  const line = createUnmatchedLine(getImageBounds(image), { error: error.message, isWholeImage: true });
  setState({
    imageSearch: { ...state.imageSearch, lines: [line], isSearching: false },
    selectedLineId: line.id,
  });
}

/** Search within `bounds`. What is found there replaces the lines that were. */
export async function searchBox(bounds) {
  const { signal } = searchController;
  const box = createUnmatchedLine(bounds, { isPending: true });
  const isSuperseded = (line) => !line.matches.length && !line.text && !line.isPending;
  updateSearch({ lines: [...listLines().filter((line) => !isSuperseded(line)), box] });
  selectLine(box.id);
  const boxLineIds = new Set([box.id]);
  try {
    for await (const line of streamLines([bounds.left, bounds.top, ...getSize(bounds)].join(), signal)) {
      boxLineIds.add(line.id);
      const isKept = ({ id, polygon }) =>
        boxLineIds.has(id) ? id !== box.id : !containsPoint(bounds, getCenter(computeBounds(polygon)));
      setState({
        imageSearch: { ...state.imageSearch, lines: [...listLines().filter(isKept), line] },
        selectedLineId: state.selectedLineId === box.id ? line.id : state.selectedLineId,
      });
    }
  } catch (error) {
    if (!signal.aborted) replaceLine(box.id, { ...box, isPending: false, error: error.message });
  }
}

/** Match the line `id` again as `text`. An empty `text` lets the server read it again. */
export async function correctLine(id, text) {
  const line = listLines().find((candidate) => candidate.id === id);
  correctionControllers.get(id)?.abort();
  correctionControllers.set(id, new AbortController());
  const signal = AbortSignal.any([searchController.signal, correctionControllers.get(id).signal]);
  const { polygon, isWholeImage } = line;
  const corrected = { id, polygon, text, isCorrected: Boolean(text) };
  replaceLine(id, { ...line, ...corrected, text: text || line.text, isPending: true, error: null });
  try {
    const parameters = { polygon: polygon.flat().join(), text: text || null, explain: true };
    const result = await postImage("identify/region", state.imageSearch.file, parameters, signal);
    replaceLine(id, { ...result, ...corrected, text: text || result.text });
  } catch (error) {
    if (!signal.aborted) replaceLine(id, { ...corrected, isWholeImage, matches: [], error: error.message });
  }
}

/** Give the line `id` a taught label of several characters, which no font has a glyph for. */
export function labelLine(id, label) {
  const { polygon, isWholeImage } = listLines().find((line) => line.id === id);
  const error = `“${label}” is a symbol of your own, so no font has it.`;
  correctionControllers.get(id)?.abort();
  replaceLine(id, { id, polygon, isWholeImage, text: label, isCorrected: true, matches: [], error });
}

/** Return the name of the font of an image's primary line, if that image has been searched. */
export function getPrimaryFontName(imageId) {
  const search = state.imageSearch?.imageId === imageId ? state.imageSearch : finishedSearches.get(imageId);
  return search?.lines[0]?.matches[0]?.name;
}

/** Search each image again when it is shown, starting with the current one. */
export function discardResults() {
  finishedSearches.clear();
  if (state.imageSearch) restartSearch();
}

/** Follow a change of the current image. A new search waits until its view is open. */
function switchSearch() {
  const [search, imageId] = [state.imageSearch, getCurrentImage()?.id];
  if (search?.imageId === imageId) return;
  if (search && !search.isSearching && !search.error && !search.lines.some((line) => line.isPending)) {
    const { lines, collectionRevision } = search;
    finishedSearches.set(search.imageId, { lines, collectionRevision });
  }
  if (imageId && state.view === "picture") {
    const { lines, collectionRevision } = finishedSearches.get(imageId) ?? {};
    restartSearch(collectionRevision === state.collectionRevision ? lines : undefined);
  } else {
    searchController.abort();
    setState({ imageSearch: null, ...EMPTY_SELECTION });
  }
}

subscribe(["images", "imageId", "view"], switchSearch);
