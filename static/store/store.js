// The single store. Modules read `state`, change it with `setState` or `navigate`, and `subscribe`
// to keys. Every key is declared here or in url_state.js, and values are compared by `isEqual`.

import { isEqual } from "../lib/equality.js";
import { INITIAL_COLLECTION } from "./config.js";
import { buildPageUrl, isUrlKey, parseUrlState } from "./url_state.js";

const URL_UPDATE_DELAY_MS = 150; // browsers rate-limit history.replaceState

const initialUrlState = parseUrlState(location.search);

export const state = Object.seal({
  ...initialUrlState,

  // The collection
  collection: INITIAL_COLLECTION, // the response of /api/collection
  collectionRevision: 0, // incremented when faces are added, removed, excluded or restored
  collectionListRevision: 0, // incremented when a collection is created or deleted
  shortlistIds: [],
  fontUpload: null, // see font_upload.js
  uploadTarget: null, // {key, isNew}: the collection that dropped fonts go to, if one was chosen

  // The map
  graph: null, // a Graph
  categories: null, // of each node of `graph`; they arrive after it
  partition: null, // the Partition of `graph` at `threshold`
  typicalIndex: null, // a TypicalIndex, loaded only while something displays typical fonts
  path: null, // {faces, nodes, steps, length}, from `pathSourceId` to `fontId`
  filter: {}, // the filters that are set, as API parameters
  matchingIds: null, // the Set of ids that pass the filters, or null without filters
  highlightedIds: [], // faces that the open view outlines on the map
  zoomTargetIds: null, // faces to zoom to; the map resets it
  isThresholdMoving: false, // true during a drag and during Play
  settledThreshold: initialUrlState.threshold, // `threshold`, but constant while that is moving
  mapProgress: null, // {stage, done, total} while the map loads
  mapError: null, // {message, canRetry}

  // Images
  images: [], // see images.js
  queryMarker: null, // {id, distance, shape, char, startsPath}: a line's glyph and its nearest face
  imageSearch: null, // the lines of the image `imageId` and their matches
  selectedLineId: null,
  hoveredLineIds: [],
  drawingStrokes: [], // each a list of [x, y] points
  recognitionScript: "auto",
  recognitionMethod: "combined",
  examplesRevision: 0, // incremented when a taught example is added or removed

  // The page
  warmupTasks: [], // the server's start-up tasks as {stage, done, total}, while a request is slow
  isDisconnected: false, // see connection.js
  pendingRequestCount: 0,
  notification: null, // {message, isError, action: {label, run}}
  theme: null, // resolved colours, for canvases
});

const subscriptions = new Set();
let urlUpdateTimer;
let lastHistoryGroup;

function writeUrl(historyMethod) {
  clearTimeout(urlUpdateTimer);
  const url = buildPageUrl(state);
  if (url !== location.href) history[historyMethod](null, "", url);
}

function checkKeys(keys) {
  const unknownKey = keys.find((key) => !(key in state));
  if (unknownKey) throw new TypeError(`state key "${unknownKey}" is not declared`);
}

/** Assign `changes`, and return the keys whose values changed. */
function assignChanges(changes) {
  checkKeys(Object.keys(changes));
  const { threshold, isThresholdMoving } = { ...state, ...changes };
  const values = isThresholdMoving ? changes : { ...changes, settledThreshold: threshold };
  const changedKeys = Object.keys(values).filter((key) => !isEqual(values[key], state[key]));
  for (const key of changedKeys) state[key] = values[key];
  return changedKeys;
}

function notifySubscribers(changedKeys) {
  for (const subscription of [...subscriptions]) {
    if (subscriptions.has(subscription) && subscription.keys.some((key) => changedKeys.includes(key)))
      subscription.listener();
  }
}

/** Apply `changes`. Those to URL keys replace the current history entry. */
export function setState(changes) {
  const changedKeys = assignChanges(changes);
  if (changedKeys.some(isUrlKey)) {
    clearTimeout(urlUpdateTimer);
    urlUpdateTimer = setTimeout(writeUrl, URL_UPDATE_DELAY_MS, "replaceState");
  }
  notifySubscribers(changedKeys);
}

/** Apply `changes` as a new history entry. Consecutive calls with one `historyGroup` share an entry. */
export function navigate(changes, historyGroup) {
  if (historyGroup && historyGroup === lastHistoryGroup) return setState(changes);
  writeUrl("replaceState");
  const changedKeys = assignChanges(changes);
  if (changedKeys.some(isUrlKey)) lastHistoryGroup = historyGroup;
  writeUrl("pushState");
  notifySubscribers(changedKeys);
}

/** Call `listener` now and whenever one of `keys` changes, until `signal` aborts. */
export function subscribe(keys, listener, signal) {
  checkKeys(keys);
  if (signal?.aborted) return;
  const subscription = { keys, listener };
  subscriptions.add(subscription);
  signal?.addEventListener("abort", () => subscriptions.delete(subscription));
  listener();
}

export const incrementRevision = (key) => setState({ [key]: state[key] + 1 });

addEventListener("popstate", () => {
  lastHistoryGroup = undefined;
  setState(parseUrlState(location.search));
});
