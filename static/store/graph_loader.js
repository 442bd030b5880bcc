// Loading the network of the current text and metric, with its progress and errors.

import { abortPrevious } from "../lib/functions.js";
import { Graph, listVisibleChars } from "../lib/graph.js";
import { Partition } from "../lib/partition.js";
import { fetchJson, sendRequest } from "./api.js";
import { retryOnReconnect } from "./connection.js";
import { getSpecimenAspect, specimenLoader } from "./specimens.js";
import { setState, state, subscribe } from "./store.js";

const PROGRESS_INTERVAL_MS = 250;
const ASPECT_SAMPLE_SIZE = 24; // the number of fonts in which a word is measured

async function fetchGraph(parameters, signal) {
  const [map, shapes] = await Promise.all(
    ["map", "shapes"].map((path) => sendRequest(path, parameters, { signal })),
  );
  // A build may have added fonts between the two responses.
  const networkKey = map.headers.get("X-Network");
  if (networkKey !== shapes.headers.get("X-Network")) return fetchGraph(parameters, signal);
  const graph = new Graph({ ...parameters, networkKey }, await map.json(), await shapes.arrayBuffer());
  if (graph.labelText) {
    const sampledNodes = graph.prominence.slice(0, ASPECT_SAMPLE_SIZE);
    const specimens = await Promise.all(
      sampledNodes.map((node) => specimenLoader.loadSpecimen(graph.ids[node], graph.labelText)),
    );
    graph.labelAspect = d3.median(specimens, getSpecimenAspect) ?? 1;
  }
  signal.throwIfAborted();
  return graph;
}

const findUnstoredChar = (text) =>
  listVisibleChars(text).find((char) => !state.collection.chars.includes(char));

function describeUnstoredChar(char) {
  if (state.collection.extendable) return `No font in this collection has “${char}”.`;
  return `${state.collection.bundled ? "The bundled fonts are" : "This collection is"} stored without “${char}”, so it cannot be mapped. To map any character, add font files under My fonts.`;
}

function setGraph(graph) {
  const partition = graph && new Partition(graph, state.threshold);
  setState({
    graph,
    partition,
    categories: null,
    path: null,
    typicalIndex: null,
    mapProgress: null,
    mapError: null,
  });
}

const setMapError = (message, canRetry) => setState({ mapProgress: null, mapError: { message, canRetry } });

async function loadGraph(signal) {
  const { text, metric, collection } = state;
  if (!collection.faces) return setGraph(null);
  setState({
    mapProgress: { stage: metric === "style" ? "Mapping by style" : `Mapping “${text}”` },
    mapError: null,
  });
  const pollTimer = setInterval(async () => {
    const mapProgress = await fetchJson("progress", { text, metric }, signal).catch(() => null);
    if (mapProgress && state.mapProgress) setState({ mapProgress });
  }, PROGRESS_INTERVAL_MS);
  try {
    if (collection.extendable && findUnstoredChar(text))
      setState({ collection: await fetchJson("collection", { text }, signal) });
    const char = findUnstoredChar(text);
    if (char) setMapError(describeUnstoredChar(char), false);
    else setGraph(await fetchGraph({ text, metric }, signal));
  } finally {
    clearInterval(pollTimer);
  }
}

export function startGraphLoader() {
  const runLoad = abortPrevious(loadGraph, (error) => {
    if (retryOnReconnect(error, runLoad)) setState({ mapProgress: null });
    else setMapError(error.message, true);
  });
  subscribe(["text", "metric", "collectionRevision"], runLoad);
}
