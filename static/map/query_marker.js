// The uploaded image's glyph on the map, joined to its nearest font.

import { createShapePath } from "../components/specimens.js";
import { createSvgElement, setChildren } from "../lib/dom.js";
import { GLYPH_SIZE } from "../lib/glyph_codec.js";
import { pathStartsAtImage } from "../store/selectors.js";
import { state, subscribe } from "../store/store.js";

const TILE_SIZE_PX = 48;
const GLYPH_SIZE_PX = 34;
const OFFSET_PX = 84; // from the nearest font's node
const LINE_FRACTION = 0.75; // of the offset, so that the line ends before the node's label

function createTileContents(shape) {
  const transform = `scale(${GLYPH_SIZE_PX / GLYPH_SIZE}) translate(${-GLYPH_SIZE / 2} ${-GLYPH_SIZE / 2})`;
  const corner = -TILE_SIZE_PX / 2;
  return [
    createSvgElement("rect", { x: corner, y: corner, width: TILE_SIZE_PX, height: TILE_SIZE_PX, rx: 10 }),
    createSvgElement("g", { transform }, createShapePath(shape)),
    createSvgElement("text", { y: TILE_SIZE_PX / 2 + 13 }, "Your image"),
  ];
}

function findMarkedNode() {
  const { queryMarker, graph, view, fontId } = state;
  if (!queryMarker || queryMarker.char !== graph?.text) return undefined;
  const isRelevant = view === "picture" || fontId === queryMarker.id || pathStartsAtImage();
  return isRelevant ? graph.findNode(queryMarker.id) : undefined;
}

export function startQueryMarker(mapElement) {
  const line = createSvgElement("line", { x2: 0, y2: 0 });
  const tile = createSvgElement("g");
  const attributes = { id: "query-marker", width: 1, height: 1, "aria-hidden": "true", hidden: true };
  const marker = mapElement.appendChild(createSvgElement("svg", attributes, line, tile));

  subscribe(["queryMarker"], () =>
    setChildren(tile, state.queryMarker && createTileContents(state.queryMarker.shape)),
  );
  mapElement.addEventListener("rendered", ({ detail: frame }) => {
    const node = findMarkedNode();
    marker.toggleAttribute("hidden", node === undefined);
    if (node === undefined) return;
    const { getX, getY, pixelRatio } = frame.projection;
    const [x, y] = [getX(node) / pixelRatio, getY(node) / pixelRatio];
    const dx = x < 2 * OFFSET_PX ? OFFSET_PX : -OFFSET_PX;
    const dy = y < OFFSET_PX ? OFFSET_PX / 2 : -OFFSET_PX / 2;
    marker.style.translate = `${x + dx}px ${y + dy}px`;
    line.setAttribute("x1", -LINE_FRACTION * dx);
    line.setAttribute("y1", -LINE_FRACTION * dy);
  });
}
