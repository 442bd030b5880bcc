// Moving between the images that are open. It is hidden while there is only one.

import { createIconButton } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { showImage } from "../../store/images.js";
import { state, subscribe } from "../../store/store.js";
import { getPrimaryFontName } from "./image_search.js";

const describeImage = ({ id, file }, index) =>
  [`${index + 1} of ${state.images.length}`, file.name, getPrimaryFontName(id)].filter(Boolean).join(" · ");

function showAdjacentImage(offset) {
  const { images, imageId } = state;
  showImage(images.at((images.findIndex(({ id }) => id === imageId) + offset) % images.length).id);
}

export function createImageSwitcher(signal) {
  const select = createElement("select", {
    "aria-label": "Open images",
    onchange: () => showImage(Number(select.value)),
  });
  const switcher = createElement(
    "div.image-switcher.field.inline",
    createIconButton("left", "Previous image", () => showAdjacentImage(-1)),
    select,
    createIconButton("right", "Next image", () => showAdjacentImage(1)),
  );
  function updateSwitcher() {
    select.length = state.images.length;
    switcher.hidden = state.images.length < 2 || !state.imageSearch;
    // In place, because lines arrive while the list may be open.
    for (const [index, image] of state.images.entries())
      Object.assign(select.options[index], { value: image.id, text: describeImage(image, index) });
    select.value = state.imageId;
  }
  subscribe(["images", "imageSearch"], updateSwitcher, signal);
  return switcher;
}
