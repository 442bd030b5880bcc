// Drawing a box on the image with a mouse, a finger or the keyboard.

import { createElement } from "../../lib/dom.js";
import { ARROW_DIRECTIONS } from "../../lib/input.js";
import { computeBounds, expandBounds, getCenter, getSize, listCorners } from "./geometry.js";

const MIN_DRAG_PX = 6;
const MIN_BOX_SIDE = 12; // in image pixels; a thinner box is widened
const KEY_STEP_PX = 10;
const KEYBOARD_BOX_FRACTIONS = [0.5, 0.2]; // of the visible width and height

export class BoxTool {
  element = createElement("div.drawn-box", { hidden: true });
  /** "off", "pointer" or "keyboard". Even when it is off, a mouse can draw: see `drawsWith`. */
  mode = "off";
  #bounds = null;
  #dragStart = null;
  #viewport;
  #camera;
  #callbacks;

  /** `callbacks` has `getImage()`, `onModeChange()` and `onBox(bounds)`, in image pixels. */
  constructor(viewport, camera, callbacks) {
    [this.#viewport, this.#camera, this.#callbacks] = [viewport, camera, callbacks];
    viewport.addEventListener("pointerdown", (event) => this.#startDrag(event));
    viewport.addEventListener("pointermove", (event) => this.#continueDrag(event));
    viewport.addEventListener("pointerup", () => this.#endDrag());
    viewport.addEventListener("pointercancel", () => this.#dragStart && this.setMode("off"));
    viewport.addEventListener("keydown", (event) => this.#handleKey(event));
  }

  /** A mouse also draws while Shift is held, and while the whole image is visible and cannot be panned. */
  drawsWith(event) {
    const isMouse = event.pointerType === "mouse" || event.type === "mousedown";
    return this.mode !== "off" || (isMouse && (event.shiftKey || !this.#camera.isZoomedIn));
  }

  setMode(mode) {
    this.mode = mode;
    this.#dragStart = null;
    this.#bounds = mode === "keyboard" ? this.#createCenteredBounds() : null;
    this.renderBox();
    this.#callbacks.onModeChange();
  }

  renderBox() {
    this.element.hidden = !this.#bounds;
    if (!this.#bounds) return;
    const bounds = computeBounds(
      listCorners(this.#bounds).map((point) => this.#camera.transform.apply(point)),
    );
    const [width, height] = getSize(bounds);
    const translate = `${bounds.left}px ${bounds.top}px`;
    Object.assign(this.element.style, { translate, width: `${width}px`, height: `${height}px` });
  }

  #createCenteredBounds() {
    const visibleBounds = expandBounds(this.#camera.visibleBounds, [0, 0], this.#callbacks.getImage());
    const margins = getSize(visibleBounds).map((size, axis) => (KEYBOARD_BOX_FRACTIONS[axis] * size) / 2);
    return expandBounds(computeBounds([getCenter(visibleBounds)]), margins, this.#callbacks.getImage());
  }

  #startDrag(event) {
    if (event.isPrimary && !event.button && this.#callbacks.getImage() && this.drawsWith(event))
      this.#dragStart = d3.pointer(event, this.#viewport);
  }

  #continueDrag(event) {
    if (!event.buttons) this.#dragStart = null; // released outside the viewport
    if (!this.#dragStart || !event.isPrimary) return;
    const corners = [this.#dragStart, d3.pointer(event, this.#viewport)];
    if (!this.#bounds && Math.max(...getSize(computeBounds(corners))) < MIN_DRAG_PX) return;
    // Capturing only now leaves a plain click to the line under the pointer.
    this.#viewport.setPointerCapture(event.pointerId);
    this.#bounds = computeBounds(corners.map((point) => this.#camera.transform.invert(point)));
    this.renderBox();
  }

  #endDrag() {
    if (this.#dragStart && this.#bounds) this.#submitBox();
    this.#dragStart = null;
  }

  #handleKey(event) {
    if (event.key === "Escape" && (this.mode !== "off" || this.#bounds)) this.setMode("off");
    else if (this.mode !== "keyboard") return;
    else if (event.key === "Enter") this.#submitBox();
    else if (event.key in ARROW_DIRECTIONS) this.#moveBox(ARROW_DIRECTIONS[event.key], event.shiftKey);
    else return;
    event.preventDefault();
  }

  /** Move the box one step, or with `isResizing` only its bottom right corner. */
  #moveBox(direction, isResizing) {
    const [dx, dy] = direction.map((sign) => (sign * KEY_STEP_PX) / this.#camera.transform.k);
    const { left, top, right, bottom } = this.#bounds;
    const topLeft = isResizing ? [left, top] : [left + dx, top + dy];
    this.#bounds = computeBounds([topLeft, [right + dx, bottom + dy]]);
    this.renderBox();
  }

  #submitBox() {
    const margins = getSize(this.#bounds).map((size) => Math.max(0, MIN_BOX_SIDE - size) / 2);
    const bounds = expandBounds(this.#bounds, margins, this.#callbacks.getImage());
    this.setMode("off");
    if (getSize(bounds).every((size) => size > 0)) this.#callbacks.onBox(bounds);
  }
}
