// Numbers and words for display.

export const formatInteger = new Intl.NumberFormat("en").format;

/** `formatCount(2, "font")` is "2 fonts". */
export const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

export const formatPercent = (fraction) =>
  fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(100 * fraction)}%`;

export function formatDistance(distance) {
  if (distance > 0 && distance < 0.001) return "<0.001";
  return distance.toFixed(distance < 0.1 ? 3 : 2);
}

export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Capitalize `text` and end it with a full stop. */
export const formatSentence = (text) => capitalize(text).replace(/[^.?!]$/u, "$&.");

/** `formatByteCount(1_230_000)` is "1.2 MB". */
export const formatByteCount = (byteCount) =>
  d3
    .format(".2~s")(byteCount)
    .replace(/[a-z]?$/i, " $&B");

/** Return the English name of a language id such as "vi_Latn", or the id if the browser does not know it. */
export function formatLanguage(id) {
  const [code] = id.match(/^[a-z]{2,3}(?![a-z])/i) ?? [];
  return (code && new Intl.DisplayNames("en", { type: "language", fallback: "none" }).of(code)) ?? id;
}
