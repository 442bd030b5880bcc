// The size of the panel's specimens, and the switch between a line and a paragraph.

import { setRangeValue } from "../components/widgets.js";
import { getElement } from "../lib/dom.js";
import { setState, state, subscribe } from "../store/store.js";
import { LINE_SIZE_RANGE, PARAGRAPH_SIZE_RANGE } from "../store/url_state.js";

const getSizeKey = () => (state.showsParagraph ? "paragraphSize" : "lineSize");

export function startSampleSettings() {
  const [panel, range, paragraphButton] = ["panel", "sample-size", "paragraph"].map(getElement);
  range.addEventListener("input", () => setState({ [getSizeKey()]: range.valueAsNumber }));
  paragraphButton.addEventListener("click", () => setState({ showsParagraph: !state.showsParagraph }));
  subscribe(["lineSize", "paragraphSize", "showsParagraph"], () => {
    const size = state[getSizeKey()];
    [range.min, range.max] = state.showsParagraph ? PARAGRAPH_SIZE_RANGE : LINE_SIZE_RANGE;
    setRangeValue(range, size);
    range.ariaValueText = getElement("sample-size-value").textContent = `${size} px`;
    paragraphButton.ariaPressed = state.showsParagraph;
    panel.style.setProperty("--sample-size", `${size}px`);
    panel.classList.toggle("shows-paragraph", state.showsParagraph);
  });
}
