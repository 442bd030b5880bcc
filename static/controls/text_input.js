// The fields for the mapped text and for the sample text.

import { getElement } from "../lib/dom.js";
import { config } from "../store/config.js";
import { navigate, setState, state, subscribe } from "../store/store.js";

const MAP_TEXT_DEBOUNCE_MS = 450;
const SAMPLE_TEXT_DEBOUNCE_MS = 120;

/** Bind `input` to the state key `key`. `applyChanges` runs `debounceMs` after the last keystroke. */
function bindTextInput(input, key, debounceMs, applyChanges) {
  let timer;
  function commitValue() {
    clearTimeout(timer);
    if (input.value.trim()) applyChanges({ [key]: input.value.trim() });
  }
  input.maxLength = config.maxTextLength;
  input.addEventListener("input", ({ isComposing }) => {
    clearTimeout(timer);
    if (!isComposing) timer = setTimeout(commitValue, debounceMs);
  });
  for (const type of ["change", "compositionend"]) input.addEventListener(type, commitValue);
  subscribe([key], () => {
    if (input.value.trim() !== state[key]) input.value = state[key];
  });
}

export function startTextInputs() {
  const mapInput = getElement("text");
  mapInput.addEventListener("focus", () => mapInput.select());
  bindTextInput(mapInput, "text", MAP_TEXT_DEBOUNCE_MS, navigate);
  bindTextInput(getElement("sample"), "sampleText", SAMPLE_TEXT_DEBOUNCE_MS, setState);
}
