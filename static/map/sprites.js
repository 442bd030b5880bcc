// Each node's label, rasterized once at its exact size in device pixels so that it stays sharp.
// A sprite is {mask, width, height}, and a label is {box, polygons} with `box` as [left, top, right, bottom].

import { rasterizePolygons } from "../lib/coverage.js";
import { createMask } from "../lib/framebuffer.js";
import { decodePolygons, GLYPH_SIZE } from "../lib/glyph_codec.js";
import { flattenPathData } from "../lib/svg_path.js";
import { specimenLoader } from "../store/specimens.js";

const MAX_CACHED_BYTES = 128e6;
const DARKEN_BELOW_PX = 32; // smaller labels are darkened as if painted twice, or their hairlines would vanish

function rasterizeLabel({ box: [left, top, right, bottom], polygons }, width, height) {
  const scale = Math.min(width / (right - left), height / (bottom - top));
  const offsetX = (width - (left + right) * scale) / 2;
  const offsetY = (height - (top + bottom) * scale) / 2;
  const coverage = rasterizePolygons(polygons, width, height, { scale, offsetX, offsetY });
  if (height < DARKEN_BELOW_PX) {
    for (let index = 0; index < coverage.length; index++) coverage[index] *= 2 - coverage[index] / 255;
  }
  return { mask: createMask(coverage, width), width, height };
}

function createWordLabel({ outlines, glyphs, box }) {
  const polygons = glyphs.flatMap(([outlineIndex, ...origin]) =>
    flattenPathData(outlines[outlineIndex]).map((polygon) =>
      Float32Array.from(polygon, (value, index) => value + origin[index % 2]),
    ),
  );
  return { box, polygons };
}

export class SpriteCache {
  #spritesByNode = new Map(); // each a list of sprites of different heights
  #byteCount = 0;
  #wordLabels = new Map(); // by node; null while its specimen loads
  #onLoad;

  /** `onLoad` is called when a word has been loaded, so that its sprite can be rasterized. */
  constructor(graph, onLoad) {
    this.graph = graph;
    this.#onLoad = onLoad;
  }

  /** Whether the word of `node` has been requested and has not arrived. */
  isLoading(node) {
    return this.#wordLabels.get(node) === null;
  }

  #getLabel(node) {
    const { graph } = this;
    const createGlyphLabel = () => ({
      box: [0, 0, GLYPH_SIZE, GLYPH_SIZE],
      polygons: decodePolygons(graph.getShape(node)),
    });
    if (!graph.labelText) return createGlyphLabel();
    if (!this.#wordLabels.has(node)) {
      this.#wordLabels.set(node, null);
      specimenLoader
        .loadSpecimen(graph.ids[node], graph.labelText)
        .then(createWordLabel, createGlyphLabel)
        .then((label) => {
          this.#wordLabels.set(node, label);
          this.#onLoad();
        });
    }
    return this.#wordLabels.get(node);
  }

  /** Return a box's sprite. While its word loads, or after `deadline`, that is the nearest in size, if any. */
  getSprite({ node, width, height }, deadline) {
    const sprites = this.#spritesByNode.get(node) ?? [];
    const cachedSprite = sprites.find((sprite) => sprite.height === height);
    if (cachedSprite) return cachedSprite;
    const label = performance.now() < deadline && this.#getLabel(node);
    if (!label) return d3.least(sprites, (sprite) => Math.abs(sprite.height - height));
    const sprite = rasterizeLabel(label, width, height);
    this.#byteCount += sprite.mask.byteLength;
    if (this.#byteCount > MAX_CACHED_BYTES) {
      this.#spritesByNode.clear();
      this.#byteCount = 0;
    }
    this.#spritesByNode.set(node, [...sprites, sprite]);
    return sprite;
  }
}
