// What the server embeds in the page. It is constant until the next page load.

import { getElement } from "../lib/dom.js";

const { key, among, writable, local, limits, font_suffixes, ...summary } = JSON.parse(
  getElement("collection").textContent,
);

export const config = Object.freeze({
  collectionKey: key,
  includesBundled: among,
  isWritable: writable,
  isLocal: local,
  fontSuffixes: font_suffixes,
  maxTextLength: limits.max_text_length,
  maxImageBytes: limits.max_image_bytes,
  maxKMeansClusters: limits.max_k_means_clusters,
  maxCollectionNameLength: limits.max_collection_name_length,
});

/** The response of /api/collection at page load. `state.collection` holds the current one. */
export const INITIAL_COLLECTION = summary;
