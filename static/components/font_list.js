// Rows, tiles and paginated lists of fonts. A `face` is {id, name}.

import { createElement } from "../lib/dom.js";
import { formatInteger } from "../lib/format.js";
import { selectFont, toggleShortlisted } from "../store/actions.js";
import { state, subscribe } from "../store/store.js";
import { createGlyph, createSpecimen } from "./specimens.js";
import { createButton, createIconButton } from "./widgets.js";

const PAGE_SIZE = 30;

const updateStarButton = (button) =>
  (button.ariaPressed = state.shortlistIds.includes(Number(button.dataset.id)));

subscribe(["shortlistIds"], () => document.querySelectorAll(".star").forEach(updateStarButton));

export function createStarButton({ id, name }) {
  const button = createIconButton("star", `Shortlist ${name}`, () => toggleShortlisted(id));
  button.classList.add("star");
  button.dataset.id = id;
  updateStarButton(button);
  return button;
}

/** Create a face's name, followed by an optional `detail`. */
export const createRowName = ({ name }, detail) =>
  createElement("span.row-name", createElement("span", name), detail && createElement("small", detail));

/** `detail` follows the name and `description` goes below it. `text` replaces the sample text, and `action` the star. */
export function createFontRow(face, { detail, description, text, action = createStarButton(face) } = {}) {
  const button = createElement(
    "button.row-main",
    { type: "button", onclick: () => selectFont(face.id) },
    createSpecimen(face.id, text),
    createRowName(face, detail),
    description && createElement("small.row-description", description),
  );
  return createElement("li.row", button, action);
}

/**
 * Create a list that shows `items` a page at a time. To keep its length when it is rendered
 * again, pass the same `pagination` object each time.
 */
export function createPagedList(items, createRow = createFontRow, pagination = {}) {
  pagination.visibleCount ??= PAGE_SIZE;
  const list = createElement("ul.rows");
  const moreButton = createButton(`Show more of ${formatInteger(items.length)}`, () => {
    const firstNewIndex = list.children.length;
    pagination.visibleCount += PAGE_SIZE;
    appendRows();
    list.children[firstNewIndex].querySelector("button").focus();
  });
  function appendRows() {
    list.append(...items.slice(list.children.length, pagination.visibleCount).map((item) => createRow(item)));
    moreButton.hidden = list.children.length === items.length;
  }
  appendRows();
  return createElement("div.paged-list", list, moreButton);
}

/** Create a button that shows a node's glyph and selects its font. */
export function createNodeTile(node, { showName = false } = {}) {
  const { id, name } = state.graph.getFace(node);
  return createElement(
    "button.tile",
    { type: "button", title: name, "aria-label": name, onclick: () => selectFont(id) },
    createGlyph(state.graph.getShape(node)),
    showName && createElement("small", name),
  );
}
