// The fonts of the image, each listed once with its lines. The selected line shows its details.
//
// Lines arrive while the user may be typing in one of them, so elements are reused, never rebuilt.

import { createStarButton } from "../../components/font_list.js";
import { createSpecimen } from "../../components/specimens.js";
import { createLinkButton } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatCount } from "../../lib/format.js";
import { state, subscribe } from "../../store/store.js";
import { getSelectedLine, groupLinesByFont, selectLine } from "./image_search.js";
import { createLineDetails } from "./line_details.js";
import { createHoverListeners } from "./line_overlay.js";

const INITIAL_LINE_COUNT = 3;

/** Make `children` the children of `parent`. Those already in order stay attached, and keep the focus. */
function reconcileChildren(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

function createLineItem(line) {
  const [match] = line.matches;
  const button =
    match &&
    createElement(
      "button.line-button",
      {
        type: "button",
        title: line.text,
        "aria-label": line.text,
        onclick: () => selectLine(state.selectedLineId === line.id ? null : line.id),
        ...createHoverListeners(() => [line.id]),
      },
      createSpecimen(match.id, line.text),
    );
  const element = createElement("li", button);
  let details = null;

  function updateItem() {
    const isSelected = line.id === state.selectedLineId;
    button?.setAttribute("aria-expanded", isSelected);
    button?.classList.toggle("hovered", state.hoveredLineIds.includes(line.id));
    if (isSelected) details ??= createLineDetails(line);
    reconcileChildren(element, [button, isSelected && details].filter(Boolean));
  }
  return { element, updateItem };
}

function describeUnmatchedLine({ isPending, text }) {
  if (isPending) return "Searching…";
  return text ? `No font for “${text}”` : "No text found";
}

function createFontCard({ match }) {
  let lines = [];
  let showsAllLines = false;
  const itemsByLine = new WeakMap();
  const badge = createElement("b.font-number");
  const name = createElement("span.font-name", { title: match?.name });
  const confidence = createElement("small.font-confidence");
  const titleButton = createElement(
    "button.font-title",
    {
      type: "button",
      onclick: () => selectLine(lines[0].id),
      ...createHoverListeners(() => lines.map((line) => line.id)),
    },
    badge,
    createElement("span", name, confidence),
  );
  const list = createElement("ul.font-lines");
  const moreButton = createLinkButton("", () => {
    showsAllLines = true;
    updateLines();
    list.children[INITIAL_LINE_COUNT].querySelector("button").focus();
  });
  const header = createElement("header", titleButton, match && createStarButton(match));
  const element = createElement("li.font-card", header, list, moreButton);

  function updateLines() {
    const visibleLines = lines.filter(
      (line, index) => showsAllLines || index < INITIAL_LINE_COUNT || line.id === state.selectedLineId,
    );
    const itemElements = visibleLines.map((line) => {
      if (!itemsByLine.has(line)) itemsByLine.set(line, createLineItem(line));
      itemsByLine.get(line).updateItem();
      return itemsByLine.get(line).element;
    });
    reconcileChildren(list, itemElements);
    moreButton.hidden = visibleLines.length === lines.length;
    moreButton.textContent = formatCount(lines.length - visibleLines.length, "more line");
  }

  function updateCard(group) {
    ({ lines } = group);
    const isLikely = lines.some((line) => line.likely_the_font);
    element.style.setProperty("--font-color", group.color);
    element.classList.toggle("selected", lines.includes(getSelectedLine()));
    badge.textContent = group.number ?? "?";
    name.textContent = match?.name ?? describeUnmatchedLine(lines[0]);
    confidence.hidden = !match;
    confidence.textContent = isLikely ? "Likely the font itself" : "The nearest look-alike";
    confidence.classList.toggle("likely", isLikely);
    updateLines();
  }
  return { element, updateCard };
}

export function createFontCards(signal) {
  const list = createElement("ol.font-cards", { "aria-label": "The fonts in your image" });
  let cardsByKey = new Map();

  function updateCards() {
    const hadFocus = list.contains(document.activeElement);
    const groups = groupLinesByFont();
    // Until a line is chosen, the list of fonts matters more than one line's look-alikes.
    const { isSearching, hasUserSelection } = state.imageSearch ?? {};
    list.classList.toggle("overview", !hasUserSelection && Boolean(isSearching || groups.length > 1));
    cardsByKey = new Map(
      groups.map((group) => [group.key, cardsByKey.get(group.key) ?? createFontCard(group)]),
    );
    for (const group of groups) cardsByKey.get(group.key).updateCard(group);
    reconcileChildren(
      list,
      groups.map((group) => cardsByKey.get(group.key).element),
    );
    // A corrected line is a new element, and may have moved to another card.
    if (hadFocus && !list.contains(document.activeElement))
      list.querySelector(".selected .font-title")?.focus();
  }

  function revealSelectedLine() {
    const card = list.querySelector(".font-card.selected");
    const item = card?.querySelector(".line-details").parentElement;
    const isFarDown = item && item.offsetTop - card.offsetTop > list.parentElement.clientHeight / 2;
    (isFarDown ? item : card)?.scrollIntoView({ block: card === list.firstChild ? "nearest" : "start" });
  }

  subscribe(["imageSearch", "selectedLineId", "hoveredLineIds"], updateCards, signal);
  subscribe(
    ["selectedLineId"],
    () => list.isConnected && state.imageSearch?.hasUserSelection && revealSelectedLine(),
    signal,
  );
  return list;
}
