// Glyphs and typeset text as inline SVG. Text is loaded as it scrolls into view.

import { createElement, createSvgElement, setChildren } from "../lib/dom.js";
import { debounce } from "../lib/functions.js";
import { convertToPathData, GLYPH_SIZE } from "../lib/glyph_codec.js";
import { getParagraphText } from "../store/selectors.js";
import { specimenLoader, UNITS_PER_EM } from "../store/specimens.js";
import { state, subscribe } from "../store/store.js";

// The least extent of a line, so that baselines align from row to row. Taller ink enlarges it.
const MIN_ASCENT = 0.98 * UNITS_PER_EM;
const MIN_DESCENT = 0.32 * UNITS_PER_EM;
const MAX_LISTED_CHAR_COUNT = 12;
const MIN_WRAP_WIDTH_EM = 2;
const MAX_UNBROKEN_WORD_LENGTH = 20;
const WIDE_CHAR_WIDTH_EM = 0.9;
const REFLOW_DELAY_MS = 150;

/** Create an <svg> with the coordinate system of a glyph's bitmap. */
export const createGlyphFrame = (...children) =>
  createSvgElement(
    "svg.glyph",
    { viewBox: `0 0 ${GLYPH_SIZE} ${GLYPH_SIZE}`, "aria-hidden": "true" },
    children,
  );

export const createShapePath = (code, selector = "path") =>
  createSvgElement(selector, { d: convertToPathData(code) });

export const createGlyph = (code) => createGlyphFrame(createShapePath(code));

export const createSpecimenPaths = ({ outlines, glyphs }) =>
  glyphs.map(([index, x, y]) =>
    createSvgElement("path", { d: outlines[index], transform: `translate(${x} ${y})` }),
  );

/** Return {left, top, width, height} around all of a specimen's ink, in font units. */
export function getLineBox({ box: [inkLeft, inkTop, inkRight, inkBottom] }) {
  const [left, top] = [Math.min(0, inkLeft), Math.min(-MIN_ASCENT, inkTop)];
  return { left, top, width: inkRight - left, height: Math.max(MIN_DESCENT, inkBottom) - top };
}

/** Create an <svg> of a specimen at the inherited font size. */
function createSpecimenSvg(specimen) {
  const { left, top, width, height } = getLineBox(specimen);
  const attributes = {
    viewBox: `${left} ${top} ${width} ${height}`,
    style: { width: `${width / UNITS_PER_EM}em` },
    "aria-hidden": "true",
  };
  return createSvgElement("svg", attributes, createSpecimenPaths(specimen));
}

export function formatCharList(text, maxCount = MAX_LISTED_CHAR_COUNT) {
  const chars = [...text];
  const overflowCount = chars.length - maxCount;
  return chars.slice(0, maxCount).join(" ") + (overflowCount > 0 ? ` and ${overflowCount} more` : "");
}

/** Describe the characters that a specimen shows as boxes, or return "". */
export const describeMissingChars = ({ lacks, not_stored: notStored }, maxCount) =>
  [
    lacks && `The font lacks ${formatCharList(lacks, maxCount)}`,
    notStored && `Only the full font file can show ${formatCharList(notStored, maxCount)}`,
  ]
    .filter(Boolean)
    .join(" · ");

/** By element: {id, text, wraps, onLoad}, and the `request` that it shows or awaits. */
const specimenOptions = new WeakMap();

/** Return the width at which to wrap `text`. It leaves room for the longest word: CSS then scales the lines to fit. */
function computeWrapWidthEm(element, text) {
  const elementWidthEm = element.clientWidth / Number.parseFloat(getComputedStyle(element).fontSize);
  const longestWordLength = d3.max(text.split(/\s/), (word) => word.length);
  const wordWidthEm =
    longestWordLength > MAX_UNBROKEN_WORD_LENGTH ? 0 : longestWordLength * WIDE_CHAR_WIDTH_EM;
  return Math.floor(Math.max(MIN_WRAP_WIDTH_EM, elementWidthEm, wordWidthEm));
}

async function loadSpecimen(element) {
  if (!element.isConnected) return; // its view closed after it was reported visible
  const options = specimenOptions.get(element);
  const isParagraph = state.showsParagraph && options.text === undefined;
  const text = options.text ?? (isParagraph ? getParagraphText() : state.sampleText);
  const widthEm = isParagraph || options.wraps ? computeWrapWidthEm(element, text) : undefined;
  const request = specimenLoader.loadSpecimen(options.id, text, widthEm);
  if (request === options.request) return;
  options.request = request;
  const specimen = await request.catch(() => null);
  if (request !== options.request) return;
  if (!specimen)
    return setChildren(element, createElement("small.missing-note", "The sample could not be loaded"));
  const note = describeMissingChars(specimen);
  const line = createElement(
    "span.specimen-line",
    { dir: specimen.rtl ? "rtl" : "ltr" },
    createSpecimenSvg(specimen),
  );
  element.classList.toggle("wrapped", widthEm !== undefined);
  setChildren(element, line, note && createElement("small.missing-note", note));
  options.onLoad?.(specimen);
}

const visibilityObserver = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      visibilityObserver.unobserve(target);
      loadSpecimen(target);
    }
  },
  { rootMargin: "300px", scrollMargin: "300px" },
);

/**
 * Create a face's specimen of `text`. Without `text`, it follows the sample text, size and paragraph
 * settings. With `wraps`, long text takes several lines. `onLoad(specimen)` runs after each update.
 */
export function createSpecimen(id, text, { wraps = false, onLoad } = {}) {
  const element = createElement(text === undefined ? "span.specimen.sample" : "span.specimen");
  specimenOptions.set(element, { id, text, wraps, onLoad });
  visibilityObserver.observe(element);
  return element;
}

/** Keep the specimens on the page in sync with the sample settings and the window's width. */
export function startSpecimens() {
  function reloadSpecimens() {
    if (state.isDisconnected) return;
    for (const element of document.querySelectorAll(".specimen")) visibilityObserver.observe(element);
  }
  const reflowSpecimens = debounce(reloadSpecimens, REFLOW_DELAY_MS);
  subscribe(["sampleText", "showsParagraph", "isDisconnected"], reloadSpecimens);
  subscribe(["lineSize", "paragraphSize"], reflowSpecimens);
  addEventListener("resize", reflowSpecimens);
}
