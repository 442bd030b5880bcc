// The images that this tab has opened. `state.images` lists them as {id, file}, oldest first.
//
// The files are copied to IndexedDB for a day, so that they survive a reload and a change of
// collection. An id is a timestamp in microseconds. sessionStorage, which is per tab, lists the ids.

import { copyFile } from "../lib/files.js";
import { formatInteger } from "../lib/format.js";
import { config } from "./config.js";
import { navigate, setState, state } from "./store.js";

const MAX_IMAGE_COUNT = 200;
const RETENTION_MS = 24 * 3600 * 1000;
const IDS_STORAGE_KEY = "fontnet images";
const OBJECT_STORE_NAME = "images";

let databasePromise;

const waitForRequest = (request) =>
  new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });

function openDatabase() {
  const request = indexedDB.open("fontnet");
  request.addEventListener("upgradeneeded", () => request.result.createObjectStore(OBJECT_STORE_NAME));
  return waitForRequest(request);
}

/** Return the result of `createRequest(objectStore)`, or undefined if storage is full or disabled. */
async function accessStore(createRequest) {
  try {
    const database = await (databasePromise ??= openDatabase());
    const transaction = database.transaction(OBJECT_STORE_NAME, "readwrite");
    return await waitForRequest(createRequest(transaction.objectStore(OBJECT_STORE_NAME)));
  } catch {
    return undefined; // the image then lasts until the next page load
  }
}

/** The bytes are read first, because a stored File may only refer to the original. */
async function storeImages(images) {
  for (const image of images.filter(({ file }) => file.size <= config.maxImageBytes)) {
    const copy = await copyFile(image.file).catch(() => null); // its search reports the failure
    if (copy && state.images.includes(image)) await accessStore((store) => store.put(copy, image.id));
  }
}

function setImages(images) {
  sessionStorage.setItem(IDS_STORAGE_KEY, JSON.stringify(images.map(({ id }) => id)));
  setState({ images });
}

export const getCurrentImage = () => state.images.find(({ id }) => id === state.imageId);

export const showImage = (imageId) => navigate({ view: "picture", showsImageOnMap: false, imageId });

/** Add `files` to the list, and show the first by name. Beyond MAX_IMAGE_COUNT, the oldest are dropped. */
export function openImages(files) {
  if (!files.length) return;
  const sortedFiles = [...files].sort((first, second) =>
    first.name.localeCompare(second.name, undefined, { numeric: true }),
  );
  const firstId = Math.max(1000 * Date.now(), (state.images.at(-1)?.id ?? 0) + 1);
  const images = sortedFiles.slice(0, MAX_IMAGE_COUNT).map((file, index) => ({ id: firstId + index, file }));
  setImages([...state.images, ...images].slice(-MAX_IMAGE_COUNT));
  showImage(firstId);
  storeImages(images);
  if (files.length > MAX_IMAGE_COUNT) {
    const message = `Opened the first ${MAX_IMAGE_COUNT} of ${formatInteger(files.length)} images. The command “fontnet identify” takes any number.`;
    setState({ notification: { message } });
  }
}

/** Delete the stored copy of the current image, and show the next one, or else the last. */
export function closeCurrentImage() {
  const { imageId } = state;
  const images = state.images.filter(({ id }) => id !== imageId);
  accessStore((store) => store.delete(imageId));
  showImage((images.find(({ id }) => id > imageId) ?? images.at(-1))?.id ?? null);
  setImages(images);
}

/** Delete the expired images, and load those of this tab and the one in the URL. */
export async function restoreImages() {
  const ids = new Set(JSON.parse(sessionStorage.getItem(IDS_STORAGE_KEY)));
  if (state.imageId) ids.add(state.imageId);
  accessStore((store) => store.delete(IDBKeyRange.upperBound(1000 * (Date.now() - RETENTION_MS))));
  const images = await Promise.all(
    d3.sort(ids).map(async (id) => ({ id, file: await accessStore((store) => store.get(id)) })),
  );
  setImages([...images.filter(({ file }) => file), ...state.images]);
}
