// Loading specimens. Requests that are made in one task are batched, and recent results are cached.
//
// A specimen is an item of /api/specimens: {outlines, glyphs, box, rtl, lacks, not_stored}, in
// UNITS_PER_EM with y downwards from the first baseline.

import { fetchJson } from "./api.js";

export const UNITS_PER_EM = 1000;
const BATCH_SIZE = 40;
const MAX_CACHED_COUNT = 2000;

class SpecimenLoader {
  #promiseByKey = new Map(); // in order of last use
  #queue = [];

  /** Return a promise of a face's specimen of `text`, wrapped at `widthEm` if that is given. */
  loadSpecimen(id, text, widthEm) {
    const key = JSON.stringify([id, text, widthEm]);
    const promise = this.#promiseByKey.get(key) ?? this.#enqueueRequest({ id, text, widthEm, key });
    this.#promiseByKey.delete(key);
    this.#promiseByKey.set(key, promise);
    if (this.#promiseByKey.size > MAX_CACHED_COUNT)
      this.#promiseByKey.delete(this.#promiseByKey.keys().next().value);
    return promise;
  }

  #enqueueRequest(request) {
    const { promise, resolve, reject } = Promise.withResolvers();
    if (this.#queue.push({ ...request, resolve, reject }) === 1) queueMicrotask(() => this.#flushQueue());
    return promise;
  }

  #flushQueue() {
    const groups = Map.groupBy(this.#queue.splice(0), ({ text, widthEm }) => `${widthEm} ${text}`);
    for (const requests of groups.values()) {
      for (let start = 0; start < requests.length; start += BATCH_SIZE)
        this.#fetchBatch(requests.slice(start, start + BATCH_SIZE));
    }
  }

  async #fetchBatch(requests) {
    const [{ text, widthEm: width }] = requests;
    try {
      const specimens = await fetchJson("specimens", {
        ids: requests.map(({ id }) => id).join(),
        text,
        width,
      });
      for (const [index, { resolve }] of requests.entries()) resolve(specimens[index]);
    } catch (error) {
      for (const { key, reject } of requests) {
        this.#promiseByKey.delete(key);
        reject(error);
      }
    }
  }
}

export const specimenLoader = new SpecimenLoader();

export const getSpecimenAspect = ({ box: [left, top, right, bottom] }) => (right - left) / (bottom - top);
