// The uploaded image in the main area: zoomable, with its lines outlined and a tool to draw a box.

import { createButton, createIcon, createIconButton } from "../../components/widgets.js";
import { createElement, getElement, ignoreRepeatedClick } from "../../lib/dom.js";
import { ARROW_DIRECTIONS, hasShortcutModifier } from "../../lib/input.js";
import { closeCurrentImage } from "../../store/images.js";
import { state, subscribe } from "../../store/store.js";
import { BoxTool } from "./box_tool.js";
import { computeBounds, containsPoint, getCenter } from "./geometry.js";
import { ImageCamera } from "./image_camera.js";
import { getSelectedLine, searchBox } from "./image_search.js";
import { LineOverlay } from "./line_overlay.js";

const ZOOM_STEP = 1.6;
const PAN_STEP_PX = 60;
const VIEWPORT_LABEL = "Your image. Tab moves between its lines, arrow keys pan, and plus and minus zoom.";
const HINTS = {
  pointer: "Drag around the text.",
  keyboard: "Arrow keys move the box, and with Shift resize it. Enter searches it.",
};

const getImage = () => state.imageSearch?.image;

function handleCameraKey(event, camera) {
  if (event.defaultPrevented || hasShortcutModifier(event)) return;
  if (event.key in ARROW_DIRECTIONS)
    camera.panBy(...ARROW_DIRECTIONS[event.key].map((sign) => sign * PAN_STEP_PX));
  else if (event.key === "+" || event.key === "=") camera.zoomBy(ZOOM_STEP);
  else if (event.key === "-") camera.zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") camera.fitImage();
  else return;
  event.preventDefault();
}

const createToolButton = (iconName, label, onclick) =>
  createButton([createIcon(iconName), createElement("span", label)], onclick);

export function createImageStage(signal) {
  const imageElement = createElement("img", { alt: "", draggable: "false" });
  const viewport = createElement("div.image-viewport", {
    tabindex: 0,
    role: "group",
    "aria-label": VIEWPORT_LABEL,
  });
  const hint = createElement("p.stage-hint", { role: "status" });
  const camera = new ImageCamera(viewport, {
    canDrag: (event) => !boxTool.drawsWith(event),
    onChange: renderStage,
    signal,
  });
  const boxTool = new BoxTool(viewport, camera, { getImage, onModeChange: renderStage, onBox: searchBox });
  const overlay = new LineOverlay((bounds) => camera.zoomTo(bounds));
  const boxButton = createToolButton("crop", "Draw a box", (event) => {
    const isFromKeyboard = event.detail === 0;
    const mode = isFromKeyboard ? "keyboard" : "pointer";
    boxTool.setMode(boxTool.mode === "off" ? mode : "off");
    viewport.focus();
  });
  const stage = createElement(
    "div.image-stage",
    viewport,
    hint,
    createElement(
      "div.stage-tools.card",
      boxButton,
      createIconButton("minus", "Zoom out of the image", () => camera.zoomBy(1 / ZOOM_STEP)),
      createIconButton("plus", "Zoom into the image", () => camera.zoomBy(ZOOM_STEP)),
      createIconButton("fit", "Show the whole image", () => camera.fitImage()),
      createToolButton("image", "New image", () => getElement("image-input").click()),
      createIconButton("bin", "Close this image", ignoreRepeatedClick(closeCurrentImage)),
    ),
  );
  viewport.append(imageElement, ...overlay.elements, boxTool.element);
  viewport.addEventListener("keydown", (event) => handleCameraKey(event, camera));

  function renderStage() {
    const { x, y, k } = camera.transform;
    const { width = 0, height = 0 } = getImage() ?? {};
    const size = { width: `${k * width}px`, height: `${k * height}px` };
    Object.assign(imageElement.style, size, { translate: `${x}px ${y}px` });
    overlay.renderLines(camera.transform);
    boxTool.renderBox();
    boxButton.ariaPressed = boxTool.mode !== "off";
    hint.textContent = HINTS[boxTool.mode] ?? "";
    viewport.classList.toggle("pannable", camera.isZoomedIn && boxTool.mode === "off");
    viewport.classList.toggle("drawing", boxTool.mode !== "off");
  }

  let displayedImage = null;
  function updateImage() {
    const image = getImage();
    const isSearching = Boolean(state.imageSearch?.isSearching);
    stage.hidden = state.showsImageOnMap || !(image || isSearching);
    stage.classList.toggle("searching", isSearching);
    imageElement.hidden = !image;
    boxButton.disabled = !image;
    if (image && image !== displayedImage) {
      imageElement.src = image.url;
      camera.setImage(image);
      boxTool.setMode("off");
    }
    displayedImage = image;
    renderStage();
  }

  function revealSelectedLine() {
    const line = getSelectedLine();
    if (!line || !camera.isZoomedIn) return;
    const bounds = computeBounds(line.polygon);
    if (!containsPoint(camera.visibleBounds, getCenter(bounds))) camera.centerOnBounds(bounds);
  }

  subscribe(["imageSearch", "selectedLineId", "hoveredLineIds", "showsImageOnMap"], updateImage, signal);
  subscribe(["selectedLineId"], revealSelectedLine, signal);
  return stage;
}
