// The user's collections: adding fonts, switching between collections, and removing either.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFontRow, createPagedList } from "../../components/font_list.js";
import { createDeleteButton } from "../../components/row_prompt.js";
import {
  createButton,
  createIconButton,
  createNote,
  createSection,
  runExclusively,
} from "../../components/widgets.js";
import { createElement, ignoreRepeatedClick } from "../../lib/dom.js";
import { formatCount } from "../../lib/format.js";
import { removeFont, restoreFont } from "../../store/actions.js";
import { fetchJson, sendRequest } from "../../store/api.js";
import { config, INITIAL_COLLECTION } from "../../store/config.js";
import { followJob } from "../../store/font_upload.js";
import { buildCollectionLink, buildLink } from "../../store/selectors.js";
import { incrementRevision, setState, state } from "../../store/store.js";
import { createFreeFontsField, createGoogleFontsSection } from "./google_fonts.js";
import { createDropZone, renderUploadStatus } from "./upload_form.js";

function createCollectionRow({ key, name, bundled, deletable }) {
  const isCurrent = bundled ? state.collection.bundled : key === config.collectionKey;
  async function deleteCollection() {
    await sendRequest("collections", { collection: key }, { method: "DELETE" });
    if (isCurrent) location.replace(buildCollectionLink(""));
    else incrementRevision("collectionListRevision");
  }
  const attributes = { href: buildCollectionLink(key), "aria-current": isCurrent && "page" };
  return createElement(
    "li.row",
    createElement("a.row-main", attributes, createElement("span", name)),
    deletable && createDeleteButton(name, deleteCollection),
  );
}

function createIncludeBundledCheckbox() {
  const onchange = () =>
    location.assign(buildLink({ includesBundled: !config.includesBundled, camera: null }));
  const input = createElement("input", { type: "checkbox", checked: config.includesBundled, onchange });
  return createElement("label.checkbox", input, "Show these fonts among the free fonts");
}

async function renderCollections(signal) {
  const { collections, adding: runningTokens } = await fetchJson("collections", {}, signal);
  if (runningTokens.length) followJob(runningTokens[0]);
  return [
    config.isWritable
      ? createDropZone(collections)
      : createNote("This server is read-only, so fonts cannot be added. Its owner can allow that."),
    collections.length > 1 &&
      createSection(
        "Collections",
        createElement("ul.collection-list", collections.map(createCollectionRow)),
        !state.collection.bundled && createIncludeBundledCheckbox(),
        config.isWritable && createFreeFontsField(collections),
      ),
  ];
}

function createRemovableRow(face) {
  if (!config.isWritable) return createFontRow(face);
  const onRemove = ignoreRepeatedClick(runExclusively(() => removeFont(face)));
  return createFontRow(face, { action: createIconButton("bin", `Remove ${face.name}`, onRemove) });
}

function createRemovedRow({ id, name }) {
  const onRestore = ignoreRepeatedClick(runExclusively(() => restoreFont(id)));
  const button = createButton("Restore", onRestore);
  button.ariaLabel = `Restore ${name}`;
  return createElement("li.row.removed-font", createElement("span.row-main", name), button);
}

function createRemovedFontList(parentSignal) {
  const pagination = {};
  return createAsyncRegion(["collectionRevision"], parentSignal, async (signal) => {
    const faces = await fetchJson("removed-faces", {}, signal);
    return (
      faces.length > 0 &&
      createSection("Removed in the last day", createPagedList(faces, createRemovedRow, pagination))
    );
  });
}

function createUserFontList(parentSignal) {
  const pagination = {};
  return createAsyncRegion(["collectionRevision"], parentSignal, async (signal) => {
    const { faces } = await fetchJson("faces", { own: true }, signal);
    setState({ highlightedIds: config.includesBundled ? faces.map((face) => face.id) : [] });
    if (!faces.length) return createNote("This collection is empty.");
    return createSection(
      `${formatCount(faces.length, "font")}${config.includesBundled ? ", outlined on the map" : ""}`,
      createPagedList(faces, createRemovableRow, pagination),
    );
  });
}

export default {
  title: "My fonts",
  usesSampleText: !INITIAL_COLLECTION.bundled,
  worksWithoutGraph: true,
  renderPanel: (signal) => [
    renderUploadStatus(signal),
    createAsyncRegion(["collectionListRevision"], signal, renderCollections),
    config.isWritable && createGoogleFontsSection(signal),
    !state.collection.bundled && createUserFontList(signal),
    !state.collection.bundled && config.isWritable && createRemovedFontList(signal),
  ],
};
