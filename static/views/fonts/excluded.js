// The glyphs that the legibility filter set aside, with the reason for each.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFontRow, createPagedList } from "../../components/font_list.js";
import {
  createButton,
  createJsonLink,
  createNote,
  createSection,
  runExclusively,
} from "../../components/widgets.js";
import { ignoreRepeatedClick } from "../../lib/dom.js";
import { capitalize, formatCount } from "../../lib/format.js";
import { fetchJson, sendRequest } from "../../store/api.js";
import { config } from "../../store/config.js";
import { incrementRevision, state } from "../../store/store.js";

const MAX_SPECIMEN_LENGTH = 9;

function createRestoreButton(face) {
  const getLabel = () => (face.restored ? "Set aside" : "Restore");
  async function toggleRestored() {
    await sendRequest(`restored/${face.id}`, {}, { method: face.restored ? "DELETE" : "PUT" });
    face.restored = !face.restored;
    button.textContent = getLabel();
    incrementRevision("collectionRevision");
  }
  const button = createButton(getLabel(), ignoreRepeatedClick(runExclusively(toggleRestored)));
  return button;
}

const createExcludedRow = (face) =>
  createFontRow(face, {
    text: [...face.chars].slice(0, MAX_SPECIMEN_LENGTH).join(""),
    action: config.isWritable && createRestoreButton(face),
  });

async function renderExcludedFaces(signal) {
  const faces = await fetchJson("set-aside", { text: state.text }, signal);
  if (!faces.length) return createNote(`No glyph of “${state.text}” is set aside.`);
  return [...Map.groupBy(faces, (face) => face.reason)].map(([reason, group]) =>
    createSection(
      `${capitalize(reason)}: ${formatCount(group.length, "font")}`,
      createPagedList(group, createExcludedRow),
    ),
  );
}

export default {
  title: "Set aside",
  renderPanel: (signal) => [
    createNote("Symbols, dingbats and letters lost in ornament are kept off the map."),
    createAsyncRegion(["text"], signal, renderExcludedFaces),
    createJsonLink("set-aside"),
  ],
};
