// Search by name, as a combobox.

import { createRowName } from "../components/font_list.js";
import { createSpecimen } from "../components/specimens.js";
import { createElement, getElement, setChildren } from "../lib/dom.js";
import { formatInteger } from "../lib/format.js";
import { abortPrevious } from "../lib/functions.js";
import { selectFont } from "../store/actions.js";
import { fetchJson } from "../store/api.js";
import { state } from "../store/store.js";

const MAX_RESULT_COUNT = 40;

function describeResults(query, { total, substitutes }) {
  if (!total && substitutes.length)
    return `“${substitutes[0].substitute_for}” itself is not in this collection.`;
  if (!total) return `No font is named like “${query}”. Try part of the name.`;
  return total > MAX_RESULT_COUNT
    ? `${MAX_RESULT_COUNT} of ${formatInteger(total)}. Add a word to narrow it.`
    : "";
}

export function startSearch() {
  const [input, popup, list, note] = ["search", "search-popup", "search-results", "search-note"].map(
    getElement,
  );
  let faces = [];
  let activeIndex = 0;
  let pendingSearch = Promise.resolve();

  function setOpen(isOpen) {
    popup.hidden = !isOpen;
    input.ariaExpanded = isOpen;
  }

  function setActiveIndex(index) {
    activeIndex = (index + faces.length) % faces.length;
    const activeOption = list.children[activeIndex];
    for (const option of list.children) option.ariaSelected = option === activeOption;
    activeOption?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", activeOption?.id ?? "");
  }

  function selectResult({ id }) {
    setOpen(false);
    input.value = "";
    selectFont(id);
  }

  function createOption(face, index) {
    const isUnmapped = state.graph && !state.graph.hasFace(face.id);
    return createElement(
      "li.row-main",
      { role: "option", id: `search-result-${index}`, onclick: () => selectResult(face) },
      createSpecimen(face.id, state.sampleText),
      createRowName(face, isUnmapped && "not on this map"),
      face.substitute_for &&
        createElement("small.substitute-label", `Free substitute for ${face.substitute_for}`),
    );
  }

  function showResults(results, message) {
    faces = results;
    setChildren(list, faces.map(createOption));
    note.textContent = message;
    setOpen(document.activeElement === input);
    setActiveIndex(0);
  }

  const runSearch = abortPrevious(
    async (signal) => {
      const query = input.value.trim();
      if (!query) return setOpen(false);
      const response = await fetchJson("faces", { q: query, top: MAX_RESULT_COUNT }, signal);
      // A font that has the name comes before its substitutes, and a mere mention of it after them.
      const hasName = (face) => face.name.toLowerCase().startsWith(query.toLowerCase());
      const { true: namedFaces = [], false: otherFaces = [] } = Object.groupBy(response.faces, hasName);
      showResults([...namedFaces, ...response.substitutes, ...otherFaces], describeResults(query, response));
    },
    (error) => showResults([], error.message),
  );

  for (const type of ["input", "focus"]) input.addEventListener(type, () => (pendingSearch = runSearch()));
  input.addEventListener("blur", () => setOpen(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the input
  input.addEventListener("keydown", async (event) => {
    if (event.key === "Enter") {
      await pendingSearch;
      if (!popup.hidden && faces.length) selectResult(faces[activeIndex]);
    } else if (!popup.hidden && ["ArrowDown", "ArrowUp", "Escape"].includes(event.key)) {
      event.preventDefault();
      if (event.key === "Escape") setOpen(false);
      else setActiveIndex(activeIndex + (event.key === "ArrowDown" ? 1 : -1));
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea")) {
      event.preventDefault();
      input.focus();
    }
  });
}
