// An outline around each line of the image, and tags that name their fonts.

import { createElement, createSvgElement, setChildren } from "../../lib/dom.js";
import { setState, state } from "../../store/store.js";
import { boundsIntersect, computeBounds, offsetPolygon } from "./geometry.js";
import { groupLinesByFont, selectLine } from "./image_search.js";

const OUTLINE_MARGIN_FRACTION = 0.12; // of the line's height
const MIN_OUTLINE_MARGIN_PX = 2.5;
const MIN_NAMING_WIDTH_PX = 500; // in a narrower viewport, names would hide the image
const TAG_HEIGHT_PX = 22;
const TAG_GAP_PX = 5;
const TAG_PADDING_PX = 34; // the number and the margins
const TAG_CHAR_WIDTH_PX = 6.8;
const MAX_TAG_WIDTH_PX = 240;

/** Return listeners that highlight the lines `getIds()` while their element is hovered or focused. */
export function createHoverListeners(getIds) {
  const highlightLines = () => setState({ hoveredLineIds: getIds() });
  const clearHighlight = () => setState({ hoveredLineIds: [] });
  return {
    onpointerenter: highlightLines,
    onfocus: highlightLines,
    onpointerleave: clearHighlight,
    onblur: clearHighlight,
  };
}

/** Return the line's polygon in the viewport, with a margin so that its outline does not cover its letters. */
function computeOutline({ polygon, matches }, transform) {
  const { image } = state.imageSearch;
  const height = Math.hypot(...polygon[0].map((value, axis) => value - polygon.at(-1)[axis]));
  const margin = Math.max(OUTLINE_MARGIN_FRACTION * height, MIN_OUTLINE_MARGIN_PX / transform.k);
  const clamp = (value, max) => Math.min(max, Math.max(0, value));
  return offsetPolygon(polygon, matches.length ? margin : 0).map(([x, y]) =>
    transform.apply([clamp(x, image.width), clamp(y, image.height)]),
  );
}

/** Return the tag's possible bounds beside a line: above, below, to the right, to the left. */
function listTagPositions(lineBounds, width) {
  const { left, top, right, bottom } = lineBounds;
  const middle = (top + bottom - TAG_HEIGHT_PX) / 2;
  return [
    [left, top - TAG_GAP_PX - TAG_HEIGHT_PX],
    [left, bottom + TAG_GAP_PX],
    [right + TAG_GAP_PX, middle],
    [left - TAG_GAP_PX - width, middle],
  ].map(([x, y]) => ({ left: x, top: y, right: x + width, bottom: y + TAG_HEIGHT_PX }));
}

function createTag({ match, number, color }, bounds, showsName) {
  const style = { translate: `${bounds.left}px ${bounds.top}px`, background: color };
  const name = showsName && createElement("span", match.name);
  return createElement("div.line-tag", { style }, createElement("b", number), name);
}

export class LineOverlay {
  #outlineLayer = createSvgElement("svg.line-outlines");
  #tagLayer = createElement("div.line-tags", { "aria-hidden": "true" });
  #outlinesById = new Map();
  #onZoomTo;
  elements = [this.#outlineLayer, this.#tagLayer];

  /** `onZoomTo(bounds)` is called when a line is double-clicked. */
  constructor(onZoomTo) {
    this.#onZoomTo = onZoomTo;
  }

  /** Draw the current lines. `transform` maps image pixels to those of the viewport. */
  renderLines(transform) {
    const groups = groupLinesByFont().filter((group) => !group.lines[0].isWholeImage);
    const lines = groups.flatMap((group) => group.lines);
    const pointsById = new Map(lines.map((line) => [line.id, computeOutline(line, transform)]));
    this.#renderOutlines(groups, pointsById);
    this.#renderTags(groups, pointsById);
  }

  #renderOutlines(groups, pointsById) {
    for (const [id, outline] of this.#outlinesById) {
      if (pointsById.has(id)) continue;
      outline.remove();
      this.#outlinesById.delete(id);
    }
    for (const { lines, color, match } of groups) {
      for (const line of lines) {
        const outline = this.#outlinesById.get(line.id) ?? this.#addOutline(line);
        for (const polygon of outline.children)
          polygon.setAttribute("points", pointsById.get(line.id).join(" "));
        outline.style.color = color;
        outline.ariaLabel = [line.text || "A box", match?.name].filter(Boolean).join(", in ");
        outline.ariaPressed = line.id === state.selectedLineId;
        outline.classList.toggle("hovered", state.hoveredLineIds.includes(line.id));
        outline.classList.toggle("pending", Boolean(line.isPending));
      }
    }
  }

  #addOutline({ id, polygon }) {
    const outline = createSvgElement(
      "g.line-outline",
      {
        role: "button",
        tabindex: 0,
        onclick: () => selectLine(id),
        ondblclick: () => this.#onZoomTo(computeBounds(polygon)),
        onkeydown: (event) => ["Enter", " "].includes(event.key) && selectLine(id),
        ...createHoverListeners(() => [id]),
      },
      createSvgElement("polygon.line-halo"),
      createSvgElement("polygon"),
    );
    this.#outlinesById.set(id, outline);
    return this.#outlineLayer.appendChild(outline);
  }

  /**
   * Tag each font once, where the tag covers no text: with its name if that fits, or else with its
   * number. The selected or hovered line is tagged first, and always with the name.
   */
  #renderTags(groups, pointsById) {
    const { clientWidth, clientHeight } = this.#tagLayer;
    const obstacles = [...pointsById.values()].map(computeBounds);
    const fitsViewport = ({ left, top, right, bottom }) =>
      left >= 0 && top >= 0 && right <= clientWidth && bottom <= clientHeight;
    const isFree = (bounds) =>
      fitsViewport(bounds) && !obstacles.some((other) => boundsIntersect(bounds, other));
    const listPositions = (lines, width) =>
      lines.flatMap((line) => listTagPositions(computeBounds(pointsById.get(line.id)), width));
    const findActiveLine = ({ lines }) =>
      lines.find(({ id }) => id === state.hoveredLineIds[0]) ??
      lines.find(({ id }) => id === state.selectedLineId);

    function placeTag(group) {
      const activeLine = findActiveLine(group);
      const lines = activeLine ? [activeLine, ...group.lines] : group.lines;
      const width = Math.min(MAX_TAG_WIDTH_PX, TAG_PADDING_PX + TAG_CHAR_WIDTH_PX * group.match.name.length);
      const positions = activeLine || clientWidth >= MIN_NAMING_WIDTH_PX ? listPositions(lines, width) : [];
      const namedBounds = positions.find(isFree) ?? (activeLine && positions.find(fitsViewport));
      const bounds = namedBounds ?? listPositions(lines, TAG_HEIGHT_PX).findLast(isFree);
      if (!bounds) return null;
      obstacles.push(bounds);
      return createTag(group, bounds, Boolean(namedBounds));
    }

    const matchedGroups = groups.filter((group) => group.match);
    setChildren(this.#tagLayer, d3.sort(matchedGroups, (group) => !findActiveLine(group)).map(placeTag));
  }
}
