// The side panel, which holds one view at a time.
//
// A view is the default export of a module under views/:
//   title               the panel's heading
//   renderPanel(signal) returns the panel's contents; `signal` aborts when the view closes
//   renderMain(signal)  optional; returns an element that replaces the map unless it is `hidden`
//   isWide              optional; widens the panel
//   usesSampleText      optional; shows the sample text field and its size controls
//   worksWithoutGraph   optional; otherwise the view waits for the map to load

import { getElement, setChildren } from "../lib/dom.js";
import { navigate, setState, state, subscribe } from "../store/store.js";
import analysisViews from "../views/analysis/index.js";
import fontViews from "../views/fonts/index.js";
import imageViews from "../views/images/index.js";

/** By the value of the URL's `view` parameter. */
const VIEWS = new Map(Object.entries({ ...fontViews, ...analysisViews, ...imageViews }));

function findActiveView() {
  const view = VIEWS.get(state.view);
  return view && (state.graph || view.worksWithoutGraph) ? view : null;
}

function handleEscape(event) {
  if (event.key !== "Escape" || event.defaultPrevented || document.querySelector(":popover-open, :modal"))
    return;
  navigate(state.view ? { view: null } : { fontId: null, pathSourceId: null, clusterMemberId: null });
}

export function startPanel() {
  const [panel, body] = [getElement("panel"), getElement("panel-body")];
  let activeView = null;
  let controller;

  function updatePanel() {
    const view = findActiveView();
    if (view === activeView) return;
    const hadFocus = panel.contains(document.activeElement);
    activeView = view;
    controller?.abort();
    controller = new AbortController();
    setState({ highlightedIds: [] });
    panel.hidden = !view;
    panel.classList.toggle("wide", Boolean(view?.isWide));
    getElement("panel-title").textContent = view?.title;
    panel.classList.toggle("uses-sample-text", Boolean(view?.usesSampleText));
    setChildren(getElement("main-view"), view?.renderMain?.(controller.signal));
    setChildren(body, view?.renderPanel(controller.signal));
    body.scrollTop = 0;
    if (hadFocus) (view ? panel : getElement("map")).focus();
  }

  getElement("panel-close").addEventListener("click", () => navigate({ view: null }));
  const expandButton = getElement("panel-expand");
  expandButton.addEventListener(
    "click",
    () => (expandButton.ariaPressed = expandButton.ariaPressed !== "true"),
  );
  subscribe(["view", "showsImageOnMap"], () => (expandButton.ariaPressed = false));
  addEventListener("keydown", handleEscape);
  subscribe(["view", "graph"], updatePanel);
}
