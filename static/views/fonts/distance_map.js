// A glyph beside its distance transform (the paper's figure 4).

import { createGlyph } from "../../components/specimens.js";
import { createNote } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { GLYPH_SIZE } from "../../lib/glyph_codec.js";
import { fetchJson } from "../../store/api.js";

const CONTOUR_INTERVAL_PX = 8;

export async function renderDistanceMap(id, char, signal) {
  const { shape, distances } = await fetchJson(`faces/${id}/distance-map`, { char }, signal);
  const values = distances.flat();
  const maxDistance = d3.max(values) || 1;
  const image = new ImageData(GLYPH_SIZE, GLYPH_SIZE);
  values.forEach((distance, pixel) => {
    const contourLevel = Math.ceil(distance / CONTOUR_INTERVAL_PX) * CONTOUR_INTERVAL_PX;
    const { r, g, b } = d3.rgb(d3.interpolateViridis((contourLevel + distance) / 2 / maxDistance));
    image.data.set([r, g, b, 255], 4 * pixel);
  });
  const attributes = { width: GLYPH_SIZE, height: GLYPH_SIZE, role: "img", "aria-label": "The distance map" };
  const canvas = createElement("canvas", attributes);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return [
    createElement("div.two-columns", createGlyph(shape), canvas),
    createNote(
      `How far each pixel is from ink: from 0, dark, to ${Math.round(maxDistance)} px, bright. Another glyph's Chamfer distance is the mean of this map under its ink.`,
    ),
  ];
}
