// Drawing the path, and the outlines of selected and highlighted fonts, in device pixels.

const PATH_WIDTH_PX = 11;
const OUTLINE_WIDTHS_PX = { selected: 2, highlighted: 1.25 };
const OUTLINE_MARGIN = 0.16; // of the label's height
const DOT_RADIUS_PX = 2.2;

/** Return the width of a node's outline in CSS pixels, or 0 if it has none. */
export function getOutlineWidth({ pinned }, node) {
  if (pinned.selected.includes(node)) return OUTLINE_WIDTHS_PX.selected;
  return pinned.highlighted.has(node) ? OUTLINE_WIDTHS_PX.highlighted : 0;
}

function fillAroundBox(framebuffer, { x, y, width, height }, extraMargin, color) {
  const margin = height * OUTLINE_MARGIN + extraMargin;
  const box = { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
  framebuffer.fillRoundedBox(box, height * OUTLINE_MARGIN + margin, color);
}

export function drawPath(framebuffer, { pinned, clusterMask }, { getX, getY, pixelRatio }, palette) {
  const nodes = [...pinned.path];
  if (clusterMask && !nodes.every((node) => clusterMask[node])) return;
  const points = nodes.map((node) => [getX(node), getY(node)]);
  const lineWidth = PATH_WIDTH_PX * pixelRatio;
  for (const point of points) framebuffer.fillCircle(...point, lineWidth / 2, palette.pathHighlight);
  for (const [start, end] of d3.pairs(points))
    framebuffer.drawLine(...start, ...end, lineWidth, palette.pathHighlight, 1);
}

/** Outline those of `boxes` that are selected or highlighted. A highlighted node that has no box is a dot. */
export function drawOutlines(framebuffer, boxes, scene, { getX, getY, pixelRatio }, palette) {
  const outlinedBoxes = boxes.filter(({ node }) => getOutlineWidth(scene, node));
  for (const node of scene.pinned.highlighted.difference(new Set(outlinedBoxes.map((box) => box.node))))
    framebuffer.fillCircle(getX(node), getY(node), DOT_RADIUS_PX * pixelRatio, palette.text);
  for (const box of outlinedBoxes) {
    const halfWidth = (getOutlineWidth(scene, box.node) * pixelRatio) / 2;
    fillAroundBox(framebuffer, box, halfWidth, palette.text);
    fillAroundBox(framebuffer, box, -halfWidth, palette.background);
  }
}
