// The toolbar's buttons and the Explore menu.

import { getElement } from "../lib/dom.js";
import { navigate, state, subscribe } from "../store/store.js";
import { toggleTheme } from "../store/theme.js";

export function startMenu() {
  for (const button of document.querySelectorAll("[data-view]")) {
    button.addEventListener("click", () => {
      getElement("menu").hidePopover();
      navigate({ view: button.dataset.view, comparedIds: [] });
      getElement("panel").focus();
    });
  }
  getElement("theme").addEventListener("click", toggleTheme);
  subscribe(
    ["shortlistIds"],
    () => (getElement("shortlist-count").textContent = state.shortlistIds.length || ""),
  );
}
