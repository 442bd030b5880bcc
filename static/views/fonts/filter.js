// Filtering by category, weight, width, slant, pitch, licence and coverage.

import { createAsyncRegion } from "../../components/async_region.js";
import { createPagedList } from "../../components/font_list.js";
import {
  createButton,
  createCheckbox,
  createJsonLink,
  createNote,
  createSection,
  createSelect,
} from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { capitalize, formatCount, formatInteger } from "../../lib/format.js";
import { toggleFilterValue } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { hasFilters } from "../../store/selectors.js";
import { state, subscribe } from "../../store/store.js";
import { CATEGORIES, TRAITS } from "../../store/url_state.js";

const TRAIT_VALUES = {
  category: CATEGORIES,
  weight: ["light", "regular", "bold", "black"],
  width: ["condensed", "normal", "wide"],
  slant: ["upright", "slanted"],
  pitch: ["proportional", "monospace"],
};

function getTraitValues(trait) {
  const { licences } = state.collection;
  return TRAIT_VALUES[trait] ?? d3.sort(Object.keys(licences), (licence) => -licences[licence]);
}

function createToggle(trait, value, signal) {
  // "Monospace" is also a category, which a font declares; its pitch is measured.
  const label = trait === "pitch" && value === "monospace" ? "Fixed" : capitalize(value);
  const button = createButton(label, () => toggleFilterValue(trait, value), ".toggle");
  subscribe([trait], () => (button.ariaPressed = state[trait].includes(value)), signal);
  return button;
}

const createToggleGroup = (trait, signal) =>
  createElement(
    "div.actions",
    getTraitValues(trait).map((value) => createToggle(trait, value, signal)),
  );

const createTraitFieldset = (trait, signal) =>
  createElement("fieldset", createElement("legend", capitalize(trait)), createToggleGroup(trait, signal));

async function renderLanguageField(signal) {
  const languages = d3.sort(await fetchJson("languages", {}, signal), ({ name }) => name);
  const options = languages.map(({ id, name, count }) => [id, `${name} (${formatInteger(count)})`]);
  return createSelect("Language", "language", [["", "Any language"], ...options], signal);
}

async function renderMatches(signal) {
  const { graph } = state;
  if (!hasFilters()) return createNote("Choose any of these, and the map shows only the fonts that match.");
  const { faces } = await fetchJson("faces", state.filter, signal);
  if (!faces.length) return createNote("No font matches all of these. Turn one off.");
  const { true: mappedFaces, false: unmappedFaces } = Object.groupBy(faces, ({ id }) => graph.hasFace(id));
  return [
    mappedFaces && createSection(formatCount(mappedFaces.length, "font"), createPagedList(mappedFaces)),
    unmappedFaces &&
      createSection(
        `${formatCount(unmappedFaces.length, "font")} not on this map`,
        createPagedList(unmappedFaces),
      ),
  ];
}

export default {
  title: "Filter",
  usesSampleText: true,
  renderPanel: (signal) => [
    TRAITS.filter((trait) => trait !== "licence").map((trait) => createTraitFieldset(trait, signal)),
    createAsyncRegion([], signal, renderLanguageField),
    createCheckbox("Covers my sample: has every character of it", "coversSample", signal),
    createElement(
      "details",
      { open: state.licence.length > 0 },
      createElement("summary", "Licence"),
      createToggleGroup("licence", signal),
    ),
    createAsyncRegion(["filter", "graph"], signal, renderMatches),
    createJsonLink("faces", () => state.filter),
  ],
};
