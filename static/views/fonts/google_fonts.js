// Downloading all of Google Fonts, and choosing which collection counts as the free fonts.

import { createDownloadJob } from "../../components/download_job.js";
import { createNote, createSection } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { reloadCollection, showError } from "../../store/actions.js";
import { sendRequest } from "../../store/api.js";
import { config } from "../../store/config.js";
import { buildCollectionLink } from "../../store/selectors.js";
import { incrementRevision } from "../../store/store.js";

const BUNDLED_KEY = "@bundled";

const createOpenLink = ({ collection }) =>
  collection !== config.collectionKey &&
  createElement(
    "a.button.primary",
    { href: buildCollectionLink(collection, { view: null }) },
    "Open Google Fonts",
  );

function handleDownloadDone({ collection }) {
  incrementRevision("collectionListRevision");
  if (collection === config.collectionKey) reloadCollection().catch(showError);
}

export function createGoogleFontsSection(signal) {
  const options = {
    label: "Download all of Google Fonts",
    updateLabel: "Update",
    renderInstalled: createOpenLink,
    onDone: handleDownloadDone,
  };
  return createSection(
    "Google Fonts",
    createNote(
      "Every family, with its font files, fetched from GitHub into a collection of its own. It carries on if you close this page.",
    ),
    createDownloadJob("google-fonts", options, signal),
  );
}

/** Create the choice of the collection that "Which free font is nearest?" searches. */
export function createFreeFontsField(collections) {
  async function onchange() {
    await sendRequest("free-fonts", { collection: select.value, among: null }, { method: "PUT" });
    if (config.includesBundled) location.reload();
    else await reloadCollection();
  }
  const select = createElement(
    "select",
    { onchange: () => onchange().catch(showError) },
    collections.map(({ key, name, bundled, free }) =>
      createElement("option", { value: bundled ? BUNDLED_KEY : key, selected: free }, name),
    ),
  );
  return createElement("label.field.inline", "The free fonts are", select);
}
