// The map's loading and error states, and notifications.

import { createButton, createIconButton, runExclusively, setProgressValue } from "../components/widgets.js";
import { createElement, getElement, setChildren } from "../lib/dom.js";
import { incrementRevision, setState, state, subscribe } from "../store/store.js";
import { URL_DEFAULTS } from "../store/url_state.js";

/** Return the text to fall back to after an error: the displayed map's, or else the default. */
const getFallbackText = () => state.graph?.text ?? URL_DEFAULTS.text;

function renderMapError({ message, canRetry }) {
  // With no map and no other text to load, dismissing would leave a blank page.
  const canDismiss = state.graph || state.text !== getFallbackText();
  return [
    createElement("p", { role: "alert" }, message),
    canRetry && createButton("Try again", () => incrementRevision("collectionRevision")),
    canDismiss &&
      createIconButton("close", "Dismiss", () => setState({ mapError: null, text: getFallbackText() })),
  ];
}

function renderProgress(progress) {
  const bar = createElement("progress", { "aria-label": progress.stage });
  setProgressValue(bar, progress);
  return [createElement("p", `${progress.stage}…`), bar];
}

function renderMapStatus() {
  const { mapError, mapProgress, graph, collection } = state;
  if (mapError) return renderMapError(mapError);
  if (mapProgress) return renderProgress(mapProgress);
  if (!collection.faces) return createElement("p", "This collection has no fonts yet.");
  if (graph?.nodeCount === 0)
    return createElement(
      "p",
      `No font has a legible glyph for every character of “${graph.text}”. Try a shorter text.`,
    );
  return null;
}

function updateMapStatus() {
  const [element, content] = [getElement("status"), renderMapStatus()];
  element.hidden = !content;
  element.classList.toggle("loading", Boolean(state.mapProgress));
  getElement("map").ariaBusy = Boolean(state.mapProgress);
  setChildren(element, content);
}

function updateNotification() {
  const element = getElement("notification");
  element.hidden = !state.notification;
  if (!state.notification) return setChildren(element);
  const { message, isError, action } = state.notification;
  const dismissNotification = () => setState({ notification: null });
  setChildren(
    element,
    createElement("p", { role: isError ? "alert" : "status" }, message),
    action &&
      createButton(
        action.label,
        runExclusively(() => action.run().then(dismissNotification)),
      ),
    createIconButton("close", "Dismiss", dismissNotification),
  );
}

function updateWarmupStatus() {
  const element = getElement("warmup-status");
  // Once the map reports measurable progress, it is no longer waiting for a kernel.
  const tasks = state.mapProgress?.total > 1 ? [] : state.warmupTasks;
  element.hidden = !tasks.length;
  setChildren(
    element,
    tasks.map(renderProgress),
    createElement("small", "This is slow only on the very first run."),
  );
}

export function startStatus() {
  subscribe(["isDisconnected"], () => (getElement("connection-status").hidden = !state.isDisconnected));
  subscribe(["warmupTasks", "mapProgress"], updateWarmupStatus);
  subscribe(["mapError", "mapProgress", "graph", "collection"], updateMapStatus);
  subscribe(["notification"], updateNotification);
  subscribe(["view", "graph"], () => state.notification?.isError && setState({ notification: null }));
}
