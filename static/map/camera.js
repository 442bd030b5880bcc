// Panning and zooming. Screen positions are in CSS pixels from the map element's top left corner.

import { isEqual } from "../lib/equality.js";
import { prefersReducedMotion } from "../lib/input.js";
import { setState, state } from "../store/store.js";

const TRANSITION_MS = 320;
const CLICK_TOLERANCE_PX = 5;
const MIN_VISIBLE_SIZE_PX = 80;
const VISIBILITY_MARGIN_PX = 12;

export class Camera {
  /** The current d3 zoom transform, from map units to the screen. */
  transform = d3.zoomIdentity;
  #targetTransform = d3.zoomIdentity; // at the end of the transition, so that quick presses accumulate
  #gestureStartTransform;
  #savedCamera;
  #stretch = [1, 1];
  #selection;
  #visibleElement;
  #zoom;

  /** `visibleElement` spans the part of `mapElement` that no panel or control covers. */
  constructor(mapElement, visibleElement, onMove) {
    this.#selection = d3.select(mapElement);
    this.#visibleElement = visibleElement;
    this.#zoom = d3
      .zoom()
      .clickDistance(CLICK_TOLERANCE_PX)
      .interpolate(d3.interpolate)
      .on("start", () => (this.#gestureStartTransform = this.transform))
      .on("zoom", ({ transform, sourceEvent }) => {
        if (sourceEvent) this.#targetTransform = transform;
        this.transform = transform;
        onMove();
      })
      .on("end", ({ sourceEvent }) => {
        if (sourceEvent && this.transform !== this.#gestureStartTransform) this.saveToState();
      });
    this.#selection.call(this.#zoom).on("dblclick.zoom", null);
  }

  /** The centre (x, y) and the size of the visible viewport. */
  get #visibleViewport() {
    const mapRect = this.#selection.node().getBoundingClientRect();
    const rect = this.#visibleElement.getBoundingClientRect();
    const [width, height] = [rect.width, rect.height].map((side) => Math.max(side, MIN_VISIBLE_SIZE_PX));
    return { x: rect.left - mapRect.left + width / 2, y: rect.top - mapRect.top + height / 2, width, height };
  }

  get visibleHeight() {
    return this.#visibleViewport.height;
  }

  get #mapCenter() {
    const { clientWidth, clientHeight } = this.#selection.node();
    return { x: clientWidth / 2, y: clientHeight / 2 };
  }

  /** Set the geometry's scale factors [x, y]. `state.camera` excludes them, so a link suits any window. */
  setStretch(stretch) {
    if (!isEqual(stretch, this.#stretch)) this.#savedCamera = undefined;
    this.#stretch = stretch;
  }

  setZoomLimits(minZoom, maxZoom) {
    this.#zoom.scaleExtent([minZoom, maxZoom]);
  }

  /** Return the zoom at which `bounds` fills the visible viewport, less the margins in pixels. */
  computeFitZoom([left, top, right, bottom], [marginX, marginY]) {
    const { width, height } = this.#visibleViewport;
    return Math.min(
      Math.max(width - marginX, width / 2) / (right - left || 1),
      Math.max(height - marginY, height / 2) / (bottom - top || 1),
    );
  }

  /** Move the map point (x, y) to `screenPoint`, by default the centre of the visible viewport. */
  moveTo(x, y, zoom, animate = true, screenPoint = this.#visibleViewport) {
    const [minZoom, maxZoom] = this.#zoom.scaleExtent();
    this.#targetTransform = d3.zoomIdentity
      .translate(screenPoint.x, screenPoint.y)
      .scale(Math.min(Math.max(zoom, minZoom), maxZoom))
      .translate(-x, -y);
    const isAnimated = animate && !prefersReducedMotion();
    const target = isAnimated ? this.#selection.transition().duration(TRANSITION_MS) : this.#selection;
    target.call(this.#zoom.transform, this.#targetTransform);
  }

  centerOnBounds([left, top, right, bottom], zoom, animate) {
    this.moveTo((left + right) / 2, (top + bottom) / 2, zoom, animate);
  }

  zoomBy(factor) {
    const { x, y } = this.#visibleViewport;
    this.moveTo(...this.#targetTransform.invert([x, y]), this.#targetTransform.k * factor);
    this.saveToState();
  }

  /** Pan to the map point (x, y) if it is outside the visible viewport. */
  revealPoint(x, y) {
    const viewport = this.#visibleViewport;
    const [screenX, screenY] = this.#targetTransform.apply([x, y]);
    const isVisible =
      Math.abs(screenX - viewport.x) < viewport.width / 2 - VISIBILITY_MARGIN_PX &&
      Math.abs(screenY - viewport.y) < viewport.height / 2 - VISIBILITY_MARGIN_PX;
    if (isVisible) return;
    this.moveTo(x, y, this.#targetTransform.k);
    this.saveToState();
  }

  saveToState() {
    const center = this.#targetTransform.invert([this.#mapCenter.x, this.#mapCenter.y]);
    const [x, y] = center.map((value, axis) => value / this.#stretch[axis]);
    this.#savedCamera = `${x.toFixed(2)}_${y.toFixed(2)}_${this.#targetTransform.k.toPrecision(5)}`;
    setState({ camera: this.#savedCamera });
  }

  /** Move to `state.camera`. Return false if it is null or invalid. */
  restoreFromState(animate) {
    const values = state.camera?.split("_").map(Number) ?? [];
    const [x, y, zoom] = values;
    const isValid = values.length === 3 && values.every(Number.isFinite);
    if (isValid && state.camera !== this.#savedCamera)
      this.moveTo(x * this.#stretch[0], y * this.#stretch[1], zoom, animate, this.#mapCenter);
    this.#savedCamera = isValid ? state.camera : undefined;
    return isValid;
  }
}
