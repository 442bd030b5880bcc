// Panning and zooming the uploaded image.

import { prefersReducedMotion } from "../../lib/input.js";
import { getCenter, getSize } from "./geometry.js";

const MARGIN_PX = 20;
const MAX_FIT_SCALE = 3;
const MAX_ZOOM = 16; // relative to the scale that fits the image
const REVEAL_FRACTION = 0.8; // of the viewport, filled by a line that is zoomed to
const TRANSITION_MS = 220;

export class ImageCamera {
  /** From image pixels to CSS pixels of the viewport. */
  transform = d3.zoomIdentity;
  #image = { width: 1, height: 1 };
  #fitScale = 1;
  #viewport;
  #selection;
  #zoom;

  /** `canDrag(event)` decides whether a press starts to pan. `onChange` is called after each move. */
  constructor(viewport, { canDrag, onChange, signal }) {
    this.#viewport = viewport;
    this.#selection = d3.select(viewport);
    this.#zoom = d3
      .zoom()
      .extent(() => this.#getExtent())
      .interpolate(d3.interpolate)
      .clickDistance(4)
      .filter((event) => event.type === "wheel" || (!event.button && canDrag(event)))
      .on("zoom", ({ transform }) => {
        this.transform = transform;
        onChange();
      });
    this.#selection.call(this.#zoom).on("dblclick.zoom", null);
    const observer = new ResizeObserver(() => this.#handleResize());
    observer.observe(viewport);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  get isZoomedIn() {
    return this.transform.k > 1.01 * this.#fitScale;
  }

  /** The part of the image plane that is visible, in image pixels. */
  get visibleBounds() {
    const [[left, top], [right, bottom]] = this.#getExtent().map((point) => this.transform.invert(point));
    return { left, top, right, bottom };
  }

  setImage(image) {
    this.#image = image;
    this.#handleResize(true);
  }

  zoomBy(factor) {
    this.#createTransition().call(this.#zoom.scaleBy, factor);
  }

  /** Move the view by `dx` and `dy` CSS pixels. */
  panBy(dx, dy) {
    this.#selection.call(this.#zoom.translateBy, -dx / this.transform.k, -dy / this.transform.k);
  }

  fitImage() {
    this.#createTransition().call(this.#zoom.scaleTo, this.#fitScale);
  }

  centerOnBounds(bounds) {
    this.#createTransition().call(this.#zoom.translateTo, ...getCenter(bounds));
  }

  zoomTo(bounds) {
    const [minScale, maxScale] = this.#zoom.scaleExtent();
    const scale = Math.max(
      minScale,
      Math.min(maxScale, REVEAL_FRACTION * this.#getScaleToFit(getSize(bounds))),
    );
    const [x, y] = getCenter(bounds);
    const transform = d3.zoomIdentity
      .translate(this.#viewport.clientWidth / 2, this.#viewport.clientHeight / 2)
      .scale(scale)
      .translate(-x, -y);
    const constrained = this.#zoom.constrain()(transform, this.#getExtent(), this.#zoom.translateExtent());
    this.#createTransition().call(this.#zoom.transform, constrained);
  }

  #getExtent() {
    const { clientWidth, clientHeight } = this.#viewport;
    return [
      [MARGIN_PX, MARGIN_PX],
      [clientWidth - MARGIN_PX, clientHeight - MARGIN_PX],
    ];
  }

  #getScaleToFit([width, height]) {
    const [[left, top], [right, bottom]] = this.#getExtent();
    return Math.min((right - left) / width, (bottom - top) / height);
  }

  #handleResize(shouldFit = !this.isZoomedIn) {
    const { width, height } = this.#image;
    const scale = Math.min(MAX_FIT_SCALE, this.#getScaleToFit([width, height]));
    if (scale <= 0) return; // the viewport is hidden
    this.#fitScale = scale;
    this.#zoom.scaleExtent([scale, MAX_ZOOM * scale]).translateExtent([
      [0, 0],
      [width, height],
    ]);
    this.#selection.call(this.#zoom.scaleTo, shouldFit ? scale : this.transform.k);
  }

  #createTransition() {
    return this.#selection.transition().duration(prefersReducedMotion() ? 0 : TRANSITION_MS);
  }
}
