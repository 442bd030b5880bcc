// Hovering over and selecting the map's labels, by mouse, touch or keyboard.

import { createElement, getElement, setChildren } from "../lib/dom.js";
import { formatCount } from "../lib/format.js";
import { ARROW_DIRECTIONS, hasShortcutModifier } from "../lib/input.js";
import { openCluster, selectFont } from "../store/actions.js";
import { navigate, state } from "../store/store.js";

const HIT_RADIUS_PX = 22;
const LATERAL_COST_FACTOR = 2.5;
const TOOLTIP_GAP_PX = 12;
const TOOLTIP_MARGIN_PX = 8;
const TOOLTIP_MIN_TOP_PX = 130; // for a label above this, the tooltip goes below

/** Return the node whose label is nearest to `point` (CSS pixels), if it is within HIT_RADIUS_PX. */
function findNodeAt({ boxes, projection: { pixelRatio } }, point) {
  const [x, y] = point.map((value) => value * pixelRatio);
  const getDistance = (box) =>
    Math.hypot(Math.max(box.x - x, x - box.x - box.width, 0), Math.max(box.y - y, y - box.y - box.height, 0));
  const nearestBox = d3.least(boxes, getDistance);
  return nearestBox && getDistance(nearestBox) < HIT_RADIUS_PX * pixelRatio ? nearestBox.node : undefined;
}

/** Return the nearest labelled node that lies roughly in the direction (dx, dy) from `origin`. */
function findNodeInDirection({ geometry, labelNodes }, origin, [dx, dy]) {
  function getCost(node) {
    const [x, y] = [geometry.x[node] - geometry.x[origin], geometry.y[node] - geometry.y[origin]];
    const forwardDistance = x * dx + y * dy;
    return forwardDistance > 0
      ? forwardDistance + LATERAL_COST_FACTOR * Math.abs(x * dy - y * dx)
      : undefined;
  }
  return d3.least(labelNodes, getCost) ?? origin;
}

/** Return a node's name and a description of its category and cluster. */
function describeNode({ graph, partition, categories }, node) {
  const { size } = partition.getCluster(node);
  const details = [
    categories?.[node],
    size > 1 ? `in a cluster of ${formatCount(size, "shape")}` : "on its own",
  ];
  return [graph.names[node], details.filter(Boolean).join(" · ")];
}

function activateNode({ graph, collapsed }, node) {
  if (collapsed?.memberCounts[node] > 1) openCluster(graph.ids[node]);
  else selectFont(graph.ids[node]);
}

function showTooltip(mapElement, frame, node) {
  const [tooltip, outline] = [getElement("tooltip"), getElement("hover-outline")];
  const box = frame?.boxes.find((item) => item.node === node);
  tooltip.hidden = outline.hidden = !box;
  mapElement.classList.toggle("hovering", Boolean(box));
  if (!box) return;
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(
    (value) => value / frame.projection.pixelRatio,
  );
  const [name, description] = describeNode(frame.scene, node);
  setChildren(tooltip, createElement("strong", name), createElement("span", description));
  Object.assign(outline.style, { translate: `${x}px ${y}px`, width: `${width}px`, height: `${height}px` });
  const maxLeft = mapElement.clientWidth - tooltip.offsetWidth - TOOLTIP_MARGIN_PX;
  const left = Math.max(TOOLTIP_MARGIN_PX, Math.min(x + width / 2 - tooltip.offsetWidth / 2, maxLeft));
  const top =
    y > TOOLTIP_MIN_TOP_PX ? y - tooltip.offsetHeight - TOOLTIP_GAP_PX : y + height + TOOLTIP_GAP_PX;
  tooltip.style.translate = `${left}px ${top}px`;
}

/** `revealNode(node)` pans to a node, and `shortcuts` maps other keys to their handlers. */
export function startInteraction(mapElement, revealNode, shortcuts) {
  let frame = null;
  let hoveredNode;

  function setHoveredNode(node) {
    hoveredNode = node;
    showTooltip(mapElement, frame, node);
  }

  const findEventNode = (event) => (frame ? findNodeAt(frame, d3.pointer(event, mapElement)) : undefined);

  function moveHover(direction) {
    const origin = hoveredNode ?? frame.scene.graph.findNode(state.fontId);
    setHoveredNode(
      origin === undefined ? frame.boxes[0]?.node : findNodeInDirection(frame.scene, origin, direction),
    );
    if (hoveredNode === undefined) return;
    revealNode(hoveredNode);
    getElement("announcer").textContent = describeNode(frame.scene, hoveredNode).join(", ");
  }

  mapElement.addEventListener("rendered", ({ detail }) => {
    const isSameGraph = detail?.scene.graph === frame?.scene.graph;
    frame = detail;
    if (hoveredNode !== undefined) setHoveredNode(isSameGraph ? hoveredNode : undefined);
  });
  mapElement.addEventListener("pointermove", (event) =>
    setHoveredNode(event.buttons ? undefined : findEventNode(event)),
  );
  for (const type of ["pointerleave", "blur"])
    mapElement.addEventListener(type, () => setHoveredNode(undefined));
  mapElement.addEventListener("click", (event) => {
    if (event.detail > 1) return; // the first click opened the panel, which moves the map
    const node = findEventNode(event);
    if (node !== undefined) return activateNode(frame.scene, node);
    const closesView = ["font", "between"].includes(state.view);
    navigate({ fontId: null, pathSourceId: null, ...(closesView && { view: null }) });
  });
  mapElement.addEventListener("keydown", (event) => {
    if (hasShortcutModifier(event) || !frame?.scene.graph.nodeCount) return;
    if (event.key in ARROW_DIRECTIONS) moveHover(ARROW_DIRECTIONS[event.key]);
    else if (["Enter", " "].includes(event.key) && hoveredNode !== undefined)
      activateNode(frame.scene, hoveredNode);
    else if (event.key in shortcuts) shortcuts[event.key]();
    else return;
    event.preventDefault();
  });
}
