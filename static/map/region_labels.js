// The names of the map's regions, as elements above the canvas.

import { createElement, getElement } from "../lib/dom.js";

export function startRegionLabels(mapElement) {
  const container = getElement("region-labels");
  // The elements are reused and only translated, so that a moving map needs no layout.
  mapElement.addEventListener("rendered", ({ detail: frame }) => {
    const boxes = frame?.regionBoxes ?? [];
    while (container.children.length > boxes.length) container.lastChild.remove();
    for (const [index, { text, x, y, width, height }] of boxes.entries()) {
      const label = container.children[index] ?? container.appendChild(createElement("span"));
      const formatLength = (value) => `${Math.round(value / frame.projection.pixelRatio)}px`;
      if (label.textContent !== text) {
        label.textContent = text;
        Object.assign(label.style, { width: formatLength(width), height: formatLength(height) });
      }
      label.style.translate = `${formatLength(x)} ${formatLength(y)}`;
    }
  });
}
