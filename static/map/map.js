// The map: connects the store, the camera and the renderer.
//
// After each frame, the map element dispatches a "rendered" event whose `detail` is the frame:
// the result of `Renderer.renderScene`, or null if there is no graph.

import { getElement } from "../lib/dom.js";
import { setState, state, subscribe } from "../store/store.js";
import { Camera } from "./camera.js";
import { FrameQuality } from "./frame_quality.js";
import { startInteraction } from "./interaction.js";
import { startQueryMarker } from "./query_marker.js";
import { startRegionLabels } from "./region_labels.js";
import { createProjection, Renderer } from "./renderer.js";
import { computeBounds, SceneBuilder } from "./scene.js";

const ZOOM_STEP = 1.8;
const MIN_ZOOM = 0.2;
const MAX_NODE_SPACING_PX = 500; // at the highest zoom
const FOCUS_NODE_SPACING_PX = 55; // after zooming to a font
const FOCUS_MARGIN_PX = 120;
const MIN_OVERVIEW_HEIGHT_FRACTION = 0.45; // when less of the map is visible, as on a phone, the selection is fitted
const FIT_MARGIN_RANGE_PX = [24, 90];

const SCENE_KEYS = [
  "partition",
  "categories",
  "typicalIndex",
  "path",
  "fontId",
  "highlightedIds",
  "matchingIds",
  "clusterMemberId",
  "isCollapsed",
  "centrality",
  "view",
  "theme",
  "colorBy",
  "queryMarker",
];

class MapView {
  element = getElement("map");
  hasRendered = false;
  #frameQuality = new FrameQuality(() => this.requestRender());
  #renderer = new Renderer(getElement("canvas"), () => this.requestRender());
  #sceneBuilder = new SceneBuilder();
  #viewport = { width: 1, height: 1 };
  #fitZoom = 1;
  #frameRequest;
  camera = new Camera(this.element, getElement("visible-viewport"), () => this.requestRender());

  get #layout() {
    return this.#sceneBuilder.buildLayout(state, this.#viewport);
  }

  requestRender() {
    this.#frameRequest ??= requestAnimationFrame(() => this.#renderFrame());
  }

  #renderFrame() {
    this.#frameRequest = undefined;
    this.element.classList.toggle("empty", !state.graph);
    const frame = state.graph && this.#frameQuality.runFrame((pixelRatio) => this.#drawFrame(pixelRatio));
    this.element.dispatchEvent(new CustomEvent("rendered", { detail: frame }));
    if (frame?.hasPendingSprites) this.requestRender();
  }

  #drawFrame(pixelRatio) {
    const { transform } = this.camera;
    const scene = this.#sceneBuilder.buildScene(state, this.#viewport, transform.k, this.#fitZoom);
    const projection = createProjection(scene.geometry, transform, pixelRatio, this.#viewport);
    this.hasRendered = true;
    return this.#renderer.renderScene(scene, projection, state.theme);
  }

  /** Move to `state.camera` or, without one, fit the open cluster, the selection or the whole map. */
  updateCamera(animate) {
    const { graph } = state;
    if (!graph) return;
    const { camera } = this;
    const { geometry, clusterMask } = this.#layout;
    const margin = Math.min(FIT_MARGIN_RANGE_PX[0] + geometry.nodeSpacing / 2, FIT_MARGIN_RANGE_PX[1]);
    const margins = [Math.min(margin * graph.labelAspect, this.#viewport.width / 3), margin];
    const maxZoom = (MAX_NODE_SPACING_PX * Math.max(graph.labelAspect, 1)) / geometry.nodeSpacing;
    const fitZoom = Math.min(camera.computeFitZoom(geometry.bounds, margins), maxZoom);
    this.#fitZoom = fitZoom;
    camera.setStretch(geometry.stretch);
    camera.setZoomLimits(Math.min(fitZoom / 2, MIN_ZOOM), maxZoom);
    if (camera.restoreFromState(animate)) return;
    const selectedNodes = state.path?.nodes ?? graph.findNodes([state.fontId]);
    if (
      !clusterMask &&
      selectedNodes.length &&
      camera.visibleHeight < MIN_OVERVIEW_HEIGHT_FRACTION * this.#viewport.height
    ) {
      const selectionBounds = computeBounds(geometry, selectedNodes);
      const fullWidthZoom = this.#viewport.width / (geometry.bounds[2] - geometry.bounds[0]);
      const selectionZoom = camera.computeFitZoom(selectionBounds, margins);
      return camera.centerOnBounds(
        selectionBounds,
        Math.min(selectionZoom, Math.max(fullWidthZoom, fitZoom)),
        animate,
      );
    }
    if (!clusterMask) return camera.centerOnBounds(geometry.bounds, fitZoom, animate);
    const bounds = computeBounds(
      geometry,
      graph.order.filter((node) => clusterMask[node]),
    );
    const clusterZoom = camera.computeFitZoom(bounds, [2 * margins[0], 2 * margins[1]]);
    camera.centerOnBounds(bounds, Math.min(clusterZoom, maxZoom / 3), animate);
  }

  revealNode(node) {
    if (node === undefined || !state.camera) return;
    const { x, y } = this.#layout.geometry;
    this.camera.revealPoint(x[node], y[node]);
  }

  zoomToNodes(nodes) {
    const { geometry } = this.#layout;
    const bounds = computeBounds(geometry, nodes);
    const maxZoom = (FOCUS_NODE_SPACING_PX * state.graph.labelAspect) / geometry.nodeSpacing;
    const fitZoom = this.camera.computeFitZoom(bounds, [FOCUS_MARGIN_PX, FOCUS_MARGIN_PX]);
    this.camera.centerOnBounds(bounds, Math.min(fitZoom, maxZoom));
    this.camera.saveToState();
  }

  handleResize() {
    const { width, height } = this.element.getBoundingClientRect();
    this.#viewport = { width, height };
    this.updateCamera(false);
    this.#renderFrame();
  }
}

export function startMap() {
  const map = new MapView();
  const zoomIn = () => map.camera.zoomBy(ZOOM_STEP);
  const zoomOut = () => map.camera.zoomBy(1 / ZOOM_STEP);
  const zoomToFit = () => setState({ camera: null });
  getElement("zoom-in").addEventListener("click", zoomIn);
  getElement("zoom-out").addEventListener("click", zoomOut);
  getElement("zoom-fit").addEventListener("click", zoomToFit);
  const shortcuts = { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: zoomToFit };
  startInteraction(map.element, (node) => map.revealNode(node), shortcuts);
  startQueryMarker(map.element);
  startRegionLabels(map.element);

  const revealSelectedFont = () => map.revealNode(state.graph?.findNode(state.fontId));
  new ResizeObserver(() => map.handleResize()).observe(map.element);
  new ResizeObserver(() => map.updateCamera(map.hasRendered)).observe(getElement("visible-viewport"));
  subscribe(["graph"], () => {
    map.updateCamera(false);
    if (map.hasRendered) revealSelectedFont();
  });
  subscribe(["camera", "clusterMemberId", "settledThreshold", "fontId", "path"], () =>
    map.updateCamera(true),
  );
  subscribe(["fontId"], () => requestAnimationFrame(revealSelectedFont));
  subscribe(["zoomTargetIds"], () => {
    const nodes = state.graph?.findNodes(state.zoomTargetIds ?? []);
    if (nodes?.length) map.zoomToNodes(nodes);
    setState({ zoomTargetIds: null });
  });
  subscribe(SCENE_KEYS, () => map.requestRender());
}
