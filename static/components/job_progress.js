// The progress of a background job, with a Cancel button.

import { createElement } from "../lib/dom.js";
import { formatByteCount, formatInteger } from "../lib/format.js";
import { createButton, setProgressValue } from "./widgets.js";

const BYTE_STAGE_PREFIX = "Downloading"; // these stages count bytes; the others count files

/**
 * Return {element, setProgress}. `setProgress({stage, done, total})` changes the element in place, so that
 * Cancel stays under the pointer; `setProgress(null)` hides it.
 */
export function createJobProgress(label, onCancel) {
  const [stageText, countText] = [createElement("span"), createElement("small")];
  const bar = createElement("progress", { "aria-label": label });
  const element = createElement(
    "div.job-progress",
    { hidden: true },
    createElement("p", stageText, countText),
    bar,
    createButton("Cancel", onCancel),
  );
  function setProgress(progress) {
    element.hidden = !progress;
    if (!progress) return;
    const { stage, done, total } = progress;
    const formatAmount = stage.startsWith(BYTE_STAGE_PREFIX) ? formatByteCount : formatInteger;
    stageText.textContent = `${stage}…`;
    countText.textContent = total > 1 ? `${formatAmount(done)} of ${formatAmount(total)}` : "";
    setProgressValue(bar, progress);
  }
  return { element, setProgress };
}
