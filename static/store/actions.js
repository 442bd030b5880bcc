// State changes that several controls and views share.

import { ConnectionError } from "../lib/http.js";
import { fetchJson, sendRequest } from "./api.js";
import { getOpenCluster } from "./selectors.js";
import { navigate, setState, state } from "./store.js";
import { FILTER_KEYS, getDefaults, SHIFT_KEYS } from "./url_state.js";

const toggleItem = (items, item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

/** A ConnectionError is skipped, because `state.isDisconnected` already shows it. */
export function showError(error) {
  if (!(error instanceof ConnectionError))
    setState({ notification: { message: error.message, isError: true } });
}

/** Return the changes that close the open cluster if it would hide the face `id`. */
function leaveClusterWithout(id) {
  const openCluster = getOpenCluster();
  const isHidden = openCluster && state.partition.findCluster(id)?.start !== openCluster.start;
  return isHidden ? { clusterMemberId: null, camera: null } : {};
}

/** Show a font. The previously selected one becomes the source of the path. */
export function selectFont(id) {
  const pathChanges = id !== state.fontId && {
    pathSourceId: state.fontId,
    ...getDefaults(["blendPosition", ...SHIFT_KEYS]),
  };
  navigate({ view: "font", fontId: id, ...pathChanges, ...leaveClusterWithout(id) });
}

export const zoomToFont = (id) => navigate({ ...leaveClusterWithout(id), zoomTargetIds: [id] });

export const openCluster = (id) => navigate({ view: "cluster", clusterMemberId: id, camera: null });

export const closeCluster = () =>
  navigate({ clusterMemberId: null, camera: null, ...(state.view === "cluster" && { view: null }) });

export const clearFilters = () => navigate(getDefaults(FILTER_KEYS));

/** Add `value` to the filter on `trait`, or remove it. */
export const toggleFilterValue = (trait, value) => navigate({ [trait]: toggleItem(state[trait], value) });

export const toggleShortlisted = (id) => setState({ shortlistIds: toggleItem(state.shortlistIds, id) });

/** Fetch the collection's summary again and reload the map, applying `changes` at the same time. */
export async function reloadCollection(changes) {
  const collection = await fetchJson("collection");
  setState({ ...changes, collection, collectionRevision: state.collectionRevision + 1 });
}

/** Bring back a removed face, applying `changes` at the same time. */
export async function restoreFont(id, changes) {
  await sendRequest("faces", { ids: id }, { method: "PUT" });
  await reloadCollection({ notification: null, ...changes });
}

/** Remove a face from the collection, and offer to undo that. */
export async function removeFont({ id, name }) {
  const wasShortlisted = state.shortlistIds.includes(id);
  const selectedKeys = ["fontId", "pathSourceId"].filter((key) => state[key] === id);
  const setSelectedKeys = (value) => Object.fromEntries(selectedKeys.map((key) => [key, value]));

  async function undoRemoval() {
    await restoreFont(id, setSelectedKeys(id));
    if (wasShortlisted) toggleShortlisted(id);
  }

  await sendRequest("faces", { ids: id }, { method: "DELETE" });
  await reloadCollection({
    ...setSelectedKeys(null),
    shortlistIds: state.shortlistIds.filter((otherId) => otherId !== id),
    notification: { message: `Removed ${name}.`, action: { label: "Undo", run: undoRemoval } },
  });
}
