// Noticing that the server has stopped, and repeating the failed reads once it runs again.

import { sleep } from "../lib/functions.js";
import { ConnectionError } from "../lib/http.js";
import { setState, state } from "./store.js";

const POLL_INTERVAL_MS = 1500;

const connectionEvents = new EventTarget();

/** Set `state.isDisconnected` until the server responds again. */
export async function waitForServer() {
  if (state.isDisconnected) return;
  setState({ isDisconnected: true });
  do await sleep(POLL_INTERVAL_MS);
  while (!(await fetch("health").catch(() => null)));
  setState({ isDisconnected: false });
  connectionEvents.dispatchEvent(new Event("reconnect"));
}

/** Return whether `error` is a ConnectionError. If so, `retry` runs on reconnection, unless `signal` aborts. */
export function retryOnReconnect(error, retry, signal) {
  if (!(error instanceof ConnectionError)) return false;
  connectionEvents.addEventListener("reconnect", retry, { once: true, signal });
  return true;
}
