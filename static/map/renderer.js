// Drawing a scene, in device pixels. A `box` is a label's {node, x, y, width, height}.

import { Framebuffer, packColor } from "../lib/framebuffer.js";
import { memoizeLast } from "../lib/functions.js";
import { SINGLETON_HUE } from "../lib/partition.js";
import { buildEdgeTable, drawEdges } from "./edges.js";
import { drawOutlines, drawPath, getOutlineWidth } from "./highlights.js";
import { placeRegionLabels } from "./regions.js";
import { SpriteCache } from "./sprites.js";

const SPRITE_BUDGET_MS = { firstFrame: 200, otherFrames: 3 };
const OFF_PATH_OPACITY = 0.25;
const MIN_CLEARED_SCALE = 1.5; // edges are hidden behind labels that are enlarged more than this
const COUNT_FONT_SIZE_PX = 11;
const MIN_LABELLED_COUNT = { sparse: 2, dense: 20 };

/** Return the mapping from nodes to device pixels, with the canvas's `width` and `height`. */
export const createProjection = (geometry, transform, pixelRatio, viewport) => ({
  transform,
  pixelRatio,
  width: Math.max(1, Math.round(viewport.width * pixelRatio)),
  height: Math.max(1, Math.round(viewport.height * pixelRatio)),
  getX: (node) => (geometry.x[node] * transform.k + transform.x) * pixelRatio,
  getY: (node) => (geometry.y[node] * transform.k + transform.y) * pixelRatio,
});

const packTheme = ({ hues, ...colors }) => ({
  ...Object.fromEntries(Object.entries(colors).map(([name, color]) => [name, packColor(color)])),
  hues: hues.map(packColor),
});

const boxesIntersect = (first, second) =>
  first.x < second.x + second.width &&
  second.x < first.x + first.width &&
  first.y < second.y + second.height &&
  second.y < first.y + first.height;

/** Return the visible labels' boxes, and the region labels that cover no outlined one. */
function layOutLabels(scene, projection) {
  const { getX, getY, pixelRatio } = projection;
  const canvasBox = { x: 0, y: 0, width: projection.width, height: projection.height };
  const boxes = [];
  for (const node of scene.labelNodes) {
    if (Math.abs(getY(node) - canvasBox.height / 2) > canvasBox.height) continue; // spares creating its box
    const height = Math.round(scene.labelHeight * scene.getScale(node) * pixelRatio);
    const width = Math.round(height * scene.graph.labelAspect);
    const box = {
      node,
      x: Math.round(getX(node) - width / 2),
      y: Math.round(getY(node) - height / 2),
      width,
      height,
    };
    if (boxesIntersect(box, canvasBox)) boxes.push(box);
  }
  const regionBoxes = [];
  const outlinedBoxes = boxes.filter(({ node }) => getOutlineWidth(scene, node));
  for (const regionBox of placeRegionLabels(scene.regions ?? [], projection)) {
    if (![...outlinedBoxes, ...regionBoxes].some((box) => boxesIntersect(box, regionBox)))
      regionBoxes.push(regionBox);
  }
  return {
    regionBoxes,
    boxes: boxes.filter((box) => !regionBoxes.some((regionBox) => boxesIntersect(box, regionBox))),
  };
}

/** Write each collapsed cluster's size beneath its label. */
function drawClusterSizes(context, boxes, scene, { pixelRatio }, theme) {
  const fontSize = COUNT_FONT_SIZE_PX * pixelRatio;
  Object.assign(context, {
    font: `600 ${fontSize}px Inter, system-ui, sans-serif`,
    textAlign: "center",
    strokeStyle: theme.background,
    fillStyle: theme.text,
    lineWidth: 4 * pixelRatio,
    lineJoin: "round",
  });
  for (const { node, x, y, width, height } of boxes) {
    const count = scene.collapsed.memberCounts[node];
    if (count < MIN_LABELLED_COUNT[scene.isSparse ? "sparse" : "dense"]) continue;
    const position = [x + width / 2, y + height * (getOutlineWidth(scene, node) ? 1.2 : 1) + fontSize];
    context.strokeText(count, ...position);
    context.fillText(count, ...position);
  }
}

function drawLabels(framebuffer, boxes, sprites, { hues, pinned, dimsOffPath }, palette) {
  boxes.forEach(({ node, x, y, width, height }, index) => {
    const sprite = sprites[index];
    if (!sprite) return;
    const color = hues[node] === SINGLETON_HUE ? palette.singleton : palette.hues[hues[node]];
    const opacity = dimsOffPath && !pinned.path.has(node) ? OFF_PATH_OPACITY : 1;
    const left = x + ((width - sprite.width) >> 1);
    framebuffer.drawMask(sprite.mask, left, y + ((height - sprite.height) >> 1), color, opacity);
  });
}

export class Renderer {
  #context;
  #getPalette = memoizeLast(packTheme);
  #getEdgeTable = memoizeLast(buildEdgeTable);
  #getSpriteCache;
  #getFramebuffer = memoizeLast((width, height) => {
    Object.assign(this.#context.canvas, { width, height });
    return new Framebuffer(width, height);
  });
  #lastFrame;

  constructor(canvas, requestRender) {
    this.#context = canvas.getContext("2d", { alpha: false });
    this.#getSpriteCache = memoizeLast((graph) => new SpriteCache(graph, requestRender));
  }

  /**
   * Draw a frame, and return {scene, projection, boxes, regionBoxes, isComplete, hasPendingSprites}.
   * It is incomplete while words load, and while sprites are pending because their time budget ran out.
   */
  renderScene(scene, projection, theme) {
    const { width, height } = projection;
    const [framebuffer, palette] = [this.#getFramebuffer(width, height), this.#getPalette(theme)];
    const { boxes, regionBoxes } = layOutLabels(scene, projection);
    framebuffer.fillBox({ x: 0, y: 0, width, height }, palette.background);
    drawEdges(framebuffer, this.#getEdgeTable(scene.graph, scene.geometry), scene, projection, palette);
    for (const box of boxes) {
      if (scene.isSparse || scene.getScale(box.node) > MIN_CLEARED_SCALE)
        framebuffer.fillBox(box, palette.background);
    }
    drawPath(framebuffer, scene, projection, palette);
    drawOutlines(framebuffer, boxes, scene, projection, palette);
    const spriteCache = this.#getSpriteCache(scene.graph);
    const deadline = performance.now() + this.#getSpriteBudgetMs(scene, projection);
    const sprites = boxes.map((box) => spriteCache.getSprite(box, deadline));
    drawLabels(framebuffer, boxes, sprites, scene, palette);
    this.#context.putImageData(framebuffer.imageData, 0, 0);
    if (scene.collapsed) drawClusterSizes(this.#context, boxes, scene, projection, theme);

    const unfinishedBoxes = boxes.filter((box, index) => sprites[index]?.height !== box.height);
    const isComplete = !unfinishedBoxes.length;
    const hasPendingSprites = unfinishedBoxes.some(({ node }) => !spriteCache.isLoading(node));
    this.#lastFrame = { scene, projection, boxes, regionBoxes, isComplete, hasPendingSprites };
    return this.#lastFrame;
  }

  /** After a change of graph or resolution, no cached sprite is a fair substitute, so the frame waits for them. */
  #getSpriteBudgetMs({ graph }, { pixelRatio }) {
    const last = this.#lastFrame;
    const isContinuation = last?.scene.graph === graph && last.projection.pixelRatio === pixelRatio;
    return SPRITE_BUDGET_MS[isContinuation ? "otherFrames" : "firstFrame"];
  }
}
