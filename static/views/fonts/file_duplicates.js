// Font files that repeat each other: identical copies, one font in several containers, and versions.

import { createPagedList } from "../../components/font_list.js";
import { formatVersion } from "../../components/font_source.js";
import {
  createActions,
  createButton,
  createLinkButton,
  createNote,
  createSection,
} from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatByteCount, formatCount } from "../../lib/format.js";
import { selectFont } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { navigate } from "../../store/store.js";

/** By `kind` in /api/duplicates: a heading and an explanation. */
const KIND_DESCRIPTIONS = {
  identical: ["Identical copies", "The files are the same byte for byte, so one of each group is enough."],
  containers: [
    "The same font in different files",
    "The outlines are the same, in another format or package.",
  ],
  versions: ["Versions of one font", "The name is the same, but the contents differ."],
};

function createFileItem({ id, file, directory, version, glyph_count: glyphCount, size }) {
  const details = [
    version && `version ${formatVersion(version)}`,
    glyphCount && formatCount(glyphCount, "glyph"),
    size && formatByteCount(size),
  ];
  return createElement(
    "li",
    createLinkButton(file, () => selectFont(id)),
    createElement("small", details.filter(Boolean).join(" · ")),
    directory && createElement("small.directory", directory),
  );
}

function createFileGroup({ name, files }) {
  const comparedIds = [...new Set(files.map(({ id }) => id))];
  return createElement(
    "li.file-group",
    createElement("h4", name),
    createElement("ul", files.map(createFileItem)),
    comparedIds.length > 1 &&
      createActions(createButton("Compare", () => navigate({ view: "shortlist", comparedIds }))),
  );
}

export async function renderFileDuplicates(signal) {
  const groupsByKind = Object.groupBy(await fetchJson("duplicates", {}, signal), ({ kind }) => kind);
  const sections = Object.entries(KIND_DESCRIPTIONS)
    .filter(([kind]) => groupsByKind[kind])
    .map(([kind, [heading, explanation]]) =>
      createSection(
        `${heading}: ${formatCount(groupsByKind[kind].length, "group")}`,
        createNote(explanation),
        createPagedList(groupsByKind[kind], createFileGroup),
      ),
    );
  return sections.length
    ? sections
    : createNote("No file in this collection is a copy or another version of another.");
}
