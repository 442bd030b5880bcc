// Recognition of the selected line when it is one character, which may be Han or a taught symbol.

import { createElement, setChildren } from "../../lib/dom.js";
import { state, subscribe } from "../../store/store.js";
import { classifyImage, createClassificationRegions } from "./classify.js";
import { computeBounds, expandBounds, getSize } from "./geometry.js";
import { correctLine, getSelectedLine, labelLine, listLines } from "./image_search.js";

// The line recognizer may read one unfamiliar character as a few Latin letters in a squarish box.
const MAX_MISREAD_LENGTH = 4;
const MAX_CHARACTER_ASPECT_RATIO = 1.6;
const CROP_MARGIN_FRACTION = 0.1;
const MIN_REPLACING_SCORE = 0.9; // for a reading of one character, such as t for 七

const countCharacters = (text) => [...text.replaceAll(" ", "")].length;

function mayBeOneCharacter(lines) {
  const length = countCharacters(lines.map((line) => line.text).join(""));
  const [width, height] = getSize(computeBounds(lines.flatMap((line) => line.polygon)));
  const isUncertain = !lines.some((line) => line.likely_the_font || line.isCorrected);
  return (
    length <= 1 ||
    (isUncertain && length <= MAX_MISREAD_LENGTH && width < MAX_CHARACTER_ASPECT_RATIO * height)
  );
}

/** Return the whole upload if it shows one character, and otherwise the part around `line`. */
async function extractCharacterImage(line) {
  const { file, image } = state.imageSearch;
  if (mayBeOneCharacter(listLines())) return file;
  const lineBounds = computeBounds(line.polygon);
  const margin = CROP_MARGIN_FRACTION * Math.max(...getSize(lineBounds));
  const bounds = expandBounds(lineBounds, [margin, margin], image);
  const element = createElement("img", { src: image.url });
  await element.decode();
  const canvas = new OffscreenCanvas(...getSize(bounds));
  canvas.getContext("2d").drawImage(element, -bounds.left, -bounds.top, image.width, image.height);
  return canvas.convertToBlob();
}

function createLineClassification(line, signal) {
  const imagePromise = extractCharacterImage(line);

  function applyLabel(label) {
    if (label === getSelectedLine()?.text) return;
    (countCharacters(label) === 1 ? correctLine : labelLine)(line.id, label);
  }

  async function classifyLine(requestSignal) {
    const result = await classifyImage(await imagePromise, requestSignal);
    requestSignal.throwIfAborted();
    const [{ char, score }] = result.candidates;
    const { likely_the_font, isCorrected } = getSelectedLine();
    // The line recognizer knows neither taught symbols nor, unless PP-OCRv6 is installed, Han.
    // A choice among fewer scripts is no evidence against its reading, so it never replaces that.
    const isProbable = score >= MIN_REPLACING_SCORE && countCharacters(line.text) === 1;
    const isConfident = (result.sure || isProbable) && state.recognitionScript === "auto";
    if (isConfident && !likely_the_font && !isCorrected && !/^[a-z\d]$/i.test(char)) applyLabel(char);
    return result;
  }

  return createClassificationRegions({
    keys: [],
    signal,
    fetchClassification: classifyLine,
    getExample: async () => ({ image: await imagePromise }),
    onChoose: applyLabel,
  });
}

export function createCharacterSection(signal) {
  const section = createElement("div.character-section");
  let displayedLineId = null;
  let controller;

  function updateSection() {
    const line = getSelectedLine();
    if (line && line.id === displayedLineId) return;
    controller?.abort();
    controller = new AbortController();
    const isCharacter =
      line && !line.isPending && !state.imageSearch.isSearching && mayBeOneCharacter([line]);
    displayedLineId = isCharacter ? line.id : null;
    const lineSignal = AbortSignal.any([signal, controller.signal]);
    setChildren(section, isCharacter ? createLineClassification(line, lineSignal) : null);
  }

  subscribe(["imageSearch", "selectedLineId"], updateSection, signal);
  return section;
}
