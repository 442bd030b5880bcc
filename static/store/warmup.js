// The progress of the server's start-up tasks, the usual cause of a slow request on a first run.

import { sleep } from "../lib/functions.js";
import { fetchOrThrow } from "../lib/http.js";
import { buildApiUrl } from "./api.js";
import { setState, state, subscribe } from "./store.js";

const SLOW_REQUEST_MS = 700;
const POLL_INTERVAL_MS = 400;

async function pollWarmup(signal) {
  await sleep(SLOW_REQUEST_MS);
  do {
    // Not through `sendRequest`, which would count this poll as a pending request.
    const response = await fetchOrThrow(buildApiUrl("warmup"), { signal });
    setState({ warmupTasks: await response.json() });
    await sleep(POLL_INTERVAL_MS);
  } while (!signal.aborted);
}

/** Keep `state.warmupTasks` current while requests are pending for longer than SLOW_REQUEST_MS. */
export function startWarmupPolling() {
  let controller;
  subscribe(["pendingRequestCount"], () => {
    if (!state.pendingRequestCount) {
      controller?.abort();
      controller = undefined;
      setState({ warmupTasks: [] });
    } else if (!controller) {
      controller = new AbortController();
      pollWarmup(controller.signal).catch(() => {}); // the slow request reports its own failure
    }
  });
}
