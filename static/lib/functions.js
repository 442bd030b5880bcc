// Wrappers that control when a function runs.

/** Wrap `compute` so that it runs again only when an argument differs, by identity, from the last call's. */
export function memoizeLast(compute) {
  let lastArguments;
  let lastResult;
  return (...values) => {
    if (!lastArguments || values.some((value, index) => value !== lastArguments[index]))
      lastResult = compute(...values);
    lastArguments = values;
    return lastResult;
  };
}

/**
 * Wrap the asynchronous `task(signal)` so that each call aborts the previous one.
 * `onError` receives the errors of calls that were not aborted.
 */
export function abortPrevious(task, onError) {
  let controller;
  return async () => {
    controller?.abort();
    controller = new AbortController();
    const { signal } = controller;
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  };
}

export const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));

/** Wrap `callback` so that it runs once, `delayMs` after the last of a series of calls. */
export function debounce(callback, delayMs) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(callback, delayMs);
  };
}
