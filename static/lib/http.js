// HTTP requests. A failure becomes an Error whose message can be displayed unchanged.

import { formatSentence } from "./format.js";

export class ConnectionError extends Error {}

/** Append `parameters` to `path`. An array repeats its parameter; null and undefined omit it. */
export function buildUrl(path, parameters) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values ?? []].flat()) query.append(name, value);
  }
  return query.size ? `${path}?${query}` : path;
}

/** Call `fetch`, and throw unless the response is a success. An HTTP error has a `status`. */
export async function fetchOrThrow(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ConnectionError("fontnet is not responding.", { cause: error });
  }
  if (response.ok) return response;
  const { detail = "the server failed; its terminal shows the cause" } = await response
    .json()
    .catch(() => ({}));
  throw Object.assign(new Error(formatSentence(detail)), { status: response.status });
}

/** Return the file name in the Content-Disposition header of `response`. */
export function getAttachmentName(response) {
  const [, name] = response.headers.get("Content-Disposition").match(/.*filename\*?=(?:utf-8''|")?([^";]+)/i);
  return decodeURIComponent(name);
}
