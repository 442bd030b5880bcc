// Subscriptions that keep the derived state in sync with the user's choices.

import { abortPrevious } from "../lib/functions.js";
import { Partition, TypicalIndex } from "../lib/partition.js";
import { reloadCollection, showError } from "./actions.js";
import { fetchJson, sendRequest } from "./api.js";
import { retryOnReconnect } from "./connection.js";
import { startGraphLoader } from "./graph_loader.js";
import { restoreImages } from "./images.js";
import { getNetworkParameters, hasFilters } from "./selectors.js";
import { setState, state, subscribe } from "./store.js";
import { FILTER_KEYS, TRAITS } from "./url_state.js";
import { startWarmupPolling } from "./warmup.js";

const FACE_ID_KEYS = ["fontId", "pathSourceId", "clusterMemberId", "comparedIds", "shortlistIds"];

async function loadPath(signal) {
  const { graph, pathSourceId: source, fontId: target } = state;
  if (!graph || new Set(graph.findNodes([source, target])).size < 2) return setState({ path: null });
  const parameters = { ...getNetworkParameters(), source, target };
  const { nodes: ids, steps, length } = await fetchJson("path", parameters, signal);
  const nodes = graph.findNodes(ids);
  // A selected face may be an alias, whose id and name differ from those of its node.
  const faces = [source, ...ids.slice(1, -1), target].map((id) => ({ id, name: graph.getFaceName(id) }));
  setState({ path: { faces, nodes, steps, length } });
}

// Apart from the map, because a new collection's categories take seconds to predict.
async function loadCategories(signal) {
  if (!state.graph) return;
  const response = await sendRequest("categories", getNetworkParameters(), { signal });
  const { values, indices } = await response.json();
  if (response.headers.get("X-Network") === state.graph.networkKey)
    setState({ categories: indices.map((index) => values[index]) });
}

function updateFilter() {
  const parameters = [
    ...TRAITS.map((trait) => [trait, state[trait]]),
    ["language", state.language],
    ["covers", state.coversSample ? state.sampleText : ""],
  ];
  setState({ filter: Object.fromEntries(parameters.filter(([, value]) => value.length)) });
}

async function loadMatchingIds(signal) {
  if (!hasFilters()) return setState({ matchingIds: null });
  const { faces } = await fetchJson("faces", state.filter, signal);
  setState({ matchingIds: new Set(faces.map((face) => face.id)) });
}

// One response covers every stop of the slider, so dragging needs no request.
async function loadTypicalIndex(signal) {
  const { graph, typicalIndex, settledThreshold: td } = state;
  const isNeeded = state.isCollapsed || ["clusters", "cluster"].includes(state.view);
  if (!graph || !isNeeded || typicalIndex?.coversThreshold(td)) return;
  const records = await fetchJson("typicals", { ...getNetworkParameters(), td }, signal);
  setState({ typicalIndex: new TypicalIndex(graph, records, td) });
}

/** A bookmark or a stored shortlist may hold the id of a face that has since been merged into another. */
async function replaceRetiredIds() {
  const { graph } = state;
  const listIds = (key) => [state[key] ?? []].flat();
  const unmappedIds = new Set(FACE_ID_KEYS.flatMap(listIds).filter((id) => !graph.hasFace(id)));
  const results = await Promise.allSettled(
    [...unmappedIds].map(async (id) => [id, (await fetchJson(`faces/${id}`, { text: graph.text })).id]),
  );
  const currentIds = new Map(results.filter(({ value }) => value).map(({ value }) => value));
  const resolveId = (id) => currentIds.get(id) ?? id;
  const resolveValue = (value) =>
    Array.isArray(value) ? [...new Set(value.map(resolveId))] : resolveId(value);
  setState(Object.fromEntries(FACE_ID_KEYS.map((key) => [key, resolveValue(state[key])])));
}

function runAfterFirstGraph(callback) {
  const controller = new AbortController();
  function runIfLoaded() {
    if (!state.graph) return;
    controller.abort();
    callback();
  }
  subscribe(["graph"], runIfLoaded, controller.signal);
}

function syncShortlistWithStorage() {
  const storageKey = `fontnet shortlist: ${state.collection.name}`;
  function loadShortlist() {
    const storedIds = (localStorage.getItem(storageKey) ?? "").split(",");
    setState({ shortlistIds: storedIds.filter(Boolean).map(Number) });
  }
  loadShortlist();
  addEventListener("storage", loadShortlist);
  subscribe(["shortlistIds"], () => localStorage.setItem(storageKey, state.shortlistIds.join()));
}

/** Pick up the fonts that another tab or the command line added or removed. */
async function reloadIfCollectionChanged() {
  if (document.hidden || state.collection.bundled || state.fontUpload?.progress) return;
  if ((await fetchJson("collection")).faces !== state.collection.faces) await reloadCollection();
}

function subscribeAsync(keys, load) {
  const runLoad = abortPrevious(load, (error) => retryOnReconnect(error, runLoad) || showError(error));
  subscribe(keys, runLoad);
}

export function startEffects() {
  startGraphLoader();
  subscribe(["threshold"], () => {
    if (state.graph) setState({ partition: new Partition(state.graph, state.threshold) });
  });
  subscribeAsync(["graph", "pathSourceId", "fontId"], loadPath);
  subscribeAsync(["graph"], loadCategories);
  subscribe([...FILTER_KEYS, "sampleText"], updateFilter);
  subscribeAsync(["filter", "collectionRevision"], loadMatchingIds);
  subscribeAsync(["graph", "settledThreshold", "isCollapsed", "view"], loadTypicalIndex);
  syncShortlistWithStorage();
  runAfterFirstGraph(replaceRetiredIds);
  restoreImages();
  startWarmupPolling();
  document.addEventListener("visibilitychange", () => reloadIfCollectionChanged().catch(showError));
}
