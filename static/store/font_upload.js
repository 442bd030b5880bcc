// Upload jobs: sending font files, polling the build, and cancelling it.
//
// `state.fontUpload` is {progress, cancel} while a job runs, and {result} afterwards, where `result`
// is the final response of /api/additions/TOKEN.

import { isSystemFile, readSignature } from "../lib/files.js";
import { sleep } from "../lib/functions.js";
import { reloadCollection, showError } from "./actions.js";
import { fetchJson, sendRequest } from "./api.js";
import { config } from "./config.js";
import { buildCollectionLink } from "./selectors.js";
import { incrementRevision, navigate, setState, state } from "./store.js";

export const DEFAULT_COLLECTION_NAME = "My fonts";
const CONCURRENT_UPLOAD_COUNT = 4;
const POLL_INTERVAL_MS = 250;
const STATUS_TOO_LARGE = 413;

// sessionStorage is per tab, and survives a page load.
const TOKEN_STORAGE_KEY = "fontnet upload token";
const RESULT_STORAGE_KEY = "fontnet added";

export const getDefaultTargetKey = () =>
  state.collection.bundled ? DEFAULT_COLLECTION_NAME : config.collectionKey;

/** Upload `entries` (see lib/files.js), and return {file, cause} for each that could not be sent. */
async function sendFiles(token, entries, signal, onProgress) {
  const queue = entries.filter(({ name }) => !isSystemFile(name));
  const total = queue.length;
  const problems = [];
  let done = 0;
  async function drainQueue() {
    while (queue.length && !signal.aborted) {
      const { name, file } = queue.pop();
      try {
        if ((await readSignature(file)) === null)
          problems.push({ file: name, cause: "the browser cannot open it" });
        else await sendRequest(`additions/${token}/files`, { name }, { method: "PUT", body: file, signal });
      } catch (error) {
        if (error.status !== STATUS_TOO_LARGE) throw error;
        problems.push({ file: name, cause: error.message });
      }
      onProgress({ stage: "Copying files", done: ++done, total });
    }
  }
  await Promise.all(Array.from({ length: CONCURRENT_UPLOAD_COUNT }, drainQueue));
  return problems;
}

async function pollUntilFinished(token, signal, onProgress) {
  for (;;) {
    const job = await fetchJson(`additions/${token}`, {}, signal);
    if (job.state !== "reading") return job;
    onProgress(job.progress ?? { stage: "Waiting for other fonts to be read" });
    await sleep(POLL_INTERVAL_MS);
  }
}

async function cancelJob(token) {
  await sendRequest(`additions/${token}`, {}, { method: "DELETE" });
  return fetchJson(`additions/${token}`);
}

/** Show the `result` of a job. Only the tab that started the job opens its collection. */
async function showResult(token, result) {
  const startedHere = sessionStorage.getItem(TOKEN_STORAGE_KEY) === token;
  if (startedHere && result.state !== "failed") {
    const { collections } = await fetchJson("collections");
    if (collections.some(({ key }) => key === result.collection)) {
      sessionStorage.setItem(RESULT_STORAGE_KEY, JSON.stringify(result));
      location.assign(buildCollectionLink(result.collection, { includesBundled: config.includesBundled }));
      return;
    }
  }
  setState({ fontUpload: { result } });
  if (result.state !== "failed") incrementRevision("collectionListRevision");
  if (result.collection === config.collectionKey) await reloadCollection();
}

/** Run `startJob(signal, onProgress)`, which returns the unsent files, and follow the job to its end. */
async function trackJob(token, startJob) {
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = () => controller.abort();
  const onProgress = (progress) => signal.aborted || setState({ fontUpload: { progress, cancel } });
  onProgress({ stage: "Looking for fonts" });
  let result;
  try {
    const unsentFiles = await startJob(signal, onProgress);
    result = await pollUntilFinished(token, signal, onProgress);
    if (result.report) {
      result.report.problems.unshift(...unsentFiles);
      result.report.skipped += unsentFiles.length;
    }
  } catch (error) {
    const wasCancelled = signal.aborted;
    controller.abort();
    setState({ fontUpload: { progress: { stage: "Stopping" }, cancel } });
    const job = await cancelJob(token).catch(() => null);
    result = wasCancelled ? (job ?? { state: "cancelled" }) : { state: "failed", error: error.message };
  }
  await showResult(token, result).catch((error) => {
    setState({ fontUpload: { result } });
    showError(error);
  });
}

/** Throw if a collection is called `name`, in any case: some file systems ignore case. */
async function checkNameIsFree(name, signal) {
  const { collections } = await fetchJson("collections", {}, signal);
  if (collections.some((collection) => collection.name.toLowerCase() === name.toLowerCase()))
    throw new Error(`A collection is already named “${name}”. Choose it under Add to, or type another name.`);
}

/** Add `entries` (a list as in lib/files.js, or a promise of one) and, if `installed`, the system's fonts. */
export function addFonts(entries, { installed = false } = {}) {
  navigate({ view: "fonts" });
  if (!config.isWritable) return;
  if (state.fontUpload?.progress) return showError(new Error("Add those when these fonts have been read."));
  const token = [...crypto.getRandomValues(new Uint32Array(2))]
    .map((word) => word.toString(16).padStart(8, "0"))
    .join("");
  sessionStorage.setItem(TOKEN_STORAGE_KEY, token);
  const { key, isNew } = state.uploadTarget ?? { key: getDefaultTargetKey(), isNew: false };
  trackJob(token, async (signal, onProgress) => {
    if (isNew) await checkNameIsFree(key, signal);
    const unsentFiles = await sendFiles(token, await entries, signal, onProgress);
    const parameters = { collection: key, installed, create: isNew };
    await sendRequest(`additions/${token}`, parameters, { method: "PUT", signal });
    return unsentFiles;
  });
}

/** Follow a job that another tab, or this one before a reload, started. */
export function followJob(token) {
  if (!state.fontUpload?.progress) trackJob(token, () => []);
}

export function startFontUpload() {
  const result = JSON.parse(sessionStorage.getItem(RESULT_STORAGE_KEY));
  sessionStorage.removeItem(RESULT_STORAGE_KEY);
  if (result) setState({ fontUpload: { result } });
  // The back/forward cache would restore a page that is frozen in the middle of an upload.
  addEventListener("pageshow", (event) => {
    if (event.persisted && state.fontUpload?.progress) location.reload();
  });
}
