// Calls to the server's API, about this page's collection unless the parameters name another.

import { saveBlob } from "../lib/dom.js";
import { buildUrl, ConnectionError, fetchOrThrow, getAttachmentName } from "../lib/http.js";
import { config } from "./config.js";
import { waitForServer } from "./connection.js";
import { setState, state } from "./store.js";

const COLLECTION_PARAMETERS = {
  collection: config.collectionKey || null,
  among: config.includesBundled || null,
};

export const buildApiUrl = (path, parameters) =>
  buildUrl(`api/${path}`, { ...COLLECTION_PARAMETERS, ...parameters });

const addToPendingCount = (change) => setState({ pendingRequestCount: state.pendingRequestCount + change });

/** Send a request. It counts in `state.pendingRequestCount` until its response starts to arrive. */
export async function sendRequest(path, parameters, options) {
  addToPendingCount(1);
  try {
    return await fetchOrThrow(buildApiUrl(path, parameters), options);
  } catch (error) {
    if (error instanceof ConnectionError) waitForServer();
    throw error;
  } finally {
    addToPendingCount(-1);
  }
}

export const fetchJson = async (path, parameters, signal) =>
  (await sendRequest(path, parameters, { signal })).json();

export async function postImage(path, file, parameters, signal) {
  const body = new FormData();
  body.append("image", file);
  return (await sendRequest(path, parameters, { method: "POST", body, signal })).json();
}

/** Save the response under the file name that the server gives it. */
export async function downloadFile(path, parameters, signal) {
  const response = await sendRequest(path, parameters, { signal });
  saveBlob(await response.blob(), getAttachmentName(response));
}
