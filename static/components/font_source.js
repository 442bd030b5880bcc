// Where a font comes from, and on what terms.

import { createElement } from "../lib/dom.js";

/** Create a link to the `url` that a font declares. Any scheme but HTTP stays plain text. */
export function createExternalLink(
  url,
  label = url.replace(/^https?:\/\/(www\.)?|\/$/gi, ""),
  classSelector = "",
) {
  const href = /^www\./i.test(url) ? `https://${url}` : url;
  if (!/^https?:\/\//i.test(href)) return url;
  return createElement(`a${classSelector}`, { href, target: "_blank", rel: "noreferrer" }, label);
}

export const formatVersion = (version) => version.replace(/^version\s*/i, "").split(";")[0];

/** `face` is the response of /api/faces/ID. */
export function createFontSource(face) {
  const entries = [
    ["Designer", face.designer],
    ["Licence", face.licence || (face.terms ? "See the terms" : "None is recorded in the font")],
    ["Get it", face.url && createExternalLink(face.url)],
    ["Credit", face.credit],
    ["File", face.file],
    ["Version", formatVersion(face.version)],
  ].filter(([, value]) => value);
  return [
    createElement(
      "dl",
      entries.map(([term, value]) => [createElement("dt", term), createElement("dd", value)]),
    ),
    face.terms &&
      createElement(
        "details",
        createElement("summary", "The terms, in the font's own words"),
        createElement("p.terms", face.terms),
      ),
  ];
}
