// The state keys that are mirrored in the URL, and their conversion to and from a query string.

import { isEqual } from "../lib/equality.js";
import { buildUrl } from "../lib/http.js";
import { INITIAL_COLLECTION } from "./config.js";

export const CENTRALITIES = ["closeness", "eccentricity", "betweenness"];
export const TRAITS = ["category", "weight", "width", "slant", "pitch", "licence"];

export const FILTER_KEYS = [...TRAITS, "language", "coversSample"];
export const SHIFT_KEYS = ["weightShift", "widthShift", "contrastShift"];
export const CATEGORIES = ["sans", "serif", "slab", "script", "monospace", "blackletter", "display"];
export const LINE_SIZE_RANGE = [12, 96]; // CSS pixels per em
export const PARAGRAPH_SIZE_RANGE = [9, 32];

const PREFERRED_SAMPLE = "Hamburgefonstiv";
const FALLBACK_SAMPLE_LENGTH = 12;

const storedChars = [...INITIAL_COLLECTION.chars];
const defaultText = storedChars.includes("A") ? "A" : (storedChars[0] ?? "A");
const defaultSample = [...PREFERRED_SAMPLE].every((char) => storedChars.includes(char))
  ? PREFERRED_SAMPLE
  : storedChars.slice(0, FALLBACK_SAMPLE_LENGTH).join("");

// A parser returns undefined for an invalid value, and the default then applies.
const parseText = (text) => text || undefined;
const parseFlag = (text) => text === "true";
const parseChoice = (choices) => (text) => choices.find((choice) => choice === text);
const parseInRange =
  ([min, max]) =>
  (text) =>
    text.trim() && Number(text) >= min && Number(text) <= max ? Number(text) : undefined;
const parseNumber = parseInRange([0, Number.MAX_VALUE]);
const parseShift = parseInRange([-1, 1]);

// State key: [query parameter, parser, default]. An array default makes the parameter repeatable.
// Bookmarks depend on the parameter names, so they never change.
const FIELDS = {
  collectionKey: ["collection", parseText, ""], // changing this key or the next takes a page load
  includesBundled: ["among", parseFlag, false],
  text: ["text", parseText, defaultText],
  metric: ["metric", parseChoice(["chamfer", "style"]), "chamfer"],
  colorBy: ["colour", parseChoice(["cluster", "category"]), "cluster"],
  threshold: ["td", parseNumber, 0.3],
  view: ["view", parseText, null],
  fontId: ["font", parseNumber, null],
  pathSourceId: ["from", parseNumber, null], // the path runs from this face to `fontId`
  blendPosition: ["along", parseNumber, null], // a fraction of the path; null is the middle step
  blendsEnds: ["direct", parseFlag, false], // blend the path's ends instead of adjacent nodes
  clusterMemberId: ["cluster", parseNumber, null], // a face in the cluster that is shown alone
  isCollapsed: ["collapsed", parseFlag, false],
  centrality: ["centrality", parseChoice(CENTRALITIES), CENTRALITIES[0]],
  kMeansClusterCount: ["k", parseNumber, 5],
  excludesOwnFamily: ["strangers", parseFlag, false],
  sampleText: ["sample", parseText, defaultSample],
  lineSize: ["size", parseInRange(LINE_SIZE_RANGE), 28],
  showsParagraph: ["paragraph", parseFlag, false],
  paragraphSize: ["paragraph_size", parseInRange(PARAGRAPH_SIZE_RANGE), 15],
  weightShift: ["weight_shift", parseShift, 0], // these three move the search for similar fonts
  widthShift: ["width_shift", parseShift, 0],
  contrastShift: ["contrast_shift", parseShift, 0],
  language: ["language", parseText, ""],
  coversSample: ["covers", parseFlag, false],
  comparedIds: ["compare", parseNumber, []], // if not empty, shown instead of the shortlist
  imageId: ["image", parseNumber, null], // of one of `state.images`
  showsImageOnMap: ["onmap", parseFlag, false], // the map instead of the uploaded image
  camera: ["camera", parseText, null], // "x_y_zoom"; null fits the map to the viewport
  ...Object.fromEntries(TRAITS.map((trait) => [trait, [trait, parseText, []]])),
};

export const isUrlKey = (key) => key in FIELDS;

/** Return a value for every URL key, from the query string `search` or by default. */
export function parseUrlState(search) {
  const query = new URLSearchParams(search);
  return Object.fromEntries(
    Object.entries(FIELDS).map(([key, [parameter, parse, defaultValue]]) => {
      const values = query
        .getAll(parameter)
        .map(parse)
        .filter((value) => value !== undefined);
      return [key, Array.isArray(defaultValue) ? values : (values[0] ?? defaultValue)];
    }),
  );
}

export const URL_DEFAULTS = parseUrlState("");

/** Return the changes that reset `keys`. */
export const getDefaults = (keys) => Object.fromEntries(keys.map((key) => [key, URL_DEFAULTS[key]]));

/** Return the absolute URL of the page for the URL keys in `values`, omitting defaults. */
export function buildPageUrl(values) {
  const parameters = Object.entries(FIELDS)
    .filter(([key]) => !isEqual(values[key], URL_DEFAULTS[key]))
    .map(([key, [parameter]]) => [parameter, values[key]]);
  return new URL(buildUrl(location.pathname, Object.fromEntries(parameters)), location).href;
}
