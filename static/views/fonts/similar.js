// The fonts that are similar to one in overall style, with sliders that move the search.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFontRow } from "../../components/font_list.js";
import { createButton, createNote, setRangeValue } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { capitalize, formatCount } from "../../lib/format.js";
import { selectFont } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { hasFilters } from "../../store/selectors.js";
import { setState, state, subscribe } from "../../store/store.js";
import { SHIFT_KEYS } from "../../store/url_state.js";

const INITIAL_COUNT = 6;
const COUNT_INCREMENT = 12;
const MAX_COUNT = 96;
const SHIFT_STEP = 0.25;

/** By state key: the slider's label, and the words for a negative and a positive shift. */
const SHIFT_LABELS = {
  weightShift: ["Weight", "Lighter", "Bolder"],
  widthShift: ["Width", "Narrower", "Wider"],
  contrastShift: ["Contrast", "Less contrast", "More contrast"],
};

function createShiftSlider(key, signal) {
  const [label, negativeLabel, positiveLabel] = SHIFT_LABELS[key];
  const caption = createElement("span");
  const oninput = () => setState({ [key]: range.valueAsNumber });
  const range = createElement("input.bipolar", {
    type: "range",
    min: -1,
    max: 1,
    step: SHIFT_STEP,
    "aria-label": label,
    oninput,
  });
  function updateSlider() {
    const shift = state[key];
    setRangeValue(range, shift);
    const direction = shift < 0 ? negativeLabel : positiveLabel;
    caption.textContent = shift ? direction : label;
    caption.classList.toggle("shifted", shift !== 0);
    range.ariaValueText = shift ? `${direction}, ${Math.abs(shift)}` : "The same";
  }
  subscribe([key], updateSlider, signal);
  return createElement("label", caption, range);
}

export const createShiftSliders = (signal) =>
  createElement(
    "div.shift-sliders",
    { role: "group", "aria-label": "Like this font, but different in" },
    SHIFT_KEYS.map((key) => createShiftSlider(key, signal)),
  );

function createStyleList({ id, styles }) {
  const buttons = styles.map((face) =>
    createButton(face.style, () => selectFont(face.id), face.id === id ? ".toggle.current" : ".toggle"),
  );
  return createElement(
    "details.family-styles",
    createElement("summary", formatCount(styles.length, "style")),
    createElement("div.actions", buttons),
  );
}

function createSimilarRow(match) {
  const hasStyles = match.styles.length > 1;
  const row = createFontRow(match, { description: capitalize(match.differences.join(", ")) });
  row.classList.add("similar-row");
  if (hasStyles) row.append(createStyleList(match));
  return row;
}

/** Create the list of families similar to the face `id`: among the free fonts if `freeOnly`. */
export function createSimilarList(id, freeOnly, parentSignal) {
  let top = INITIAL_COUNT;
  async function fetchMatches(signal) {
    const shifts = {
      weight_shift: state.weightShift,
      width_shift: state.widthShift,
      contrast_shift: state.contrastShift,
    };
    return (await fetchJson("similar", { id, top, bundled: freeOnly, ...state.filter, ...shifts }, signal))
      .matches;
  }
  const region = createAsyncRegion(["filter", ...SHIFT_KEYS], parentSignal, async (signal) => {
    const matches = await fetchMatches(signal);
    if (!matches.length)
      return createNote(
        hasFilters() ? "No other family passes the filter." : "There is no other family here.",
      );
    function showMore() {
      top = Math.min(top + COUNT_INCREMENT, MAX_COUNT);
      region.refresh();
    }
    return [
      createElement("ul.rows", matches.map(createSimilarRow)),
      matches.length === top && top < MAX_COUNT && createButton("More similar fonts", showMore),
    ];
  });
  return region;
}
