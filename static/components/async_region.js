// A region whose contents are loaded asynchronously.

import { createElement, setChildren } from "../lib/dom.js";
import { abortPrevious } from "../lib/functions.js";
import { retryOnReconnect } from "../store/connection.js";
import { subscribe } from "../store/store.js";
import { createButton } from "./widgets.js";

/**
 * Create a region that `render(signal)` fills, now and whenever one of the state `keys` changes,
 * until `parentSignal` aborts. It shows a loading state, and errors with a retry button.
 * Its `refresh()` method renders it again.
 */
export function createAsyncRegion(keys, parentSignal, render) {
  const region = createElement("div.async-region");

  function showContent(content) {
    const hadFocus = region.contains(document.activeElement);
    setChildren(region, content);
    region.ariaBusy = false;
    if (hadFocus) region.closest("[tabindex]").focus({ preventScroll: true });
  }

  const refresh = abortPrevious(
    async (requestSignal) => {
      region.ariaBusy = true;
      const signal = AbortSignal.any([requestSignal, parentSignal]);
      const content = await render(signal);
      if (!signal.aborted) showContent(content);
    },
    (error) => {
      if (parentSignal.aborted) return;
      retryOnReconnect(error, refresh, parentSignal);
      const message = createElement("p", { role: "alert" }, error.message);
      showContent(createElement("div.message-box.error", message, createButton("Try again", refresh)));
    },
  );
  subscribe(keys, refresh, parentSignal);
  return Object.assign(region, { refresh });
}
