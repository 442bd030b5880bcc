// The drop zone for font files, and the progress and result of an upload job.

import { createJobProgress } from "../../components/job_progress.js";
import { createActions, createButton, createNote } from "../../components/widgets.js";
import { createElement, setChildren } from "../../lib/dom.js";
import { convertToEntries } from "../../lib/files.js";
import { formatCount, formatInteger, formatSentence } from "../../lib/format.js";
import { config } from "../../store/config.js";
import { addFonts, DEFAULT_COLLECTION_NAME, getDefaultTargetKey } from "../../store/font_upload.js";
import { setState, state, subscribe } from "../../store/store.js";

const NEW_COLLECTION_OPTION = "@new";
const MAX_EXPANDED_PROBLEM_COUNT = 3;

function createFilePicker(label, attributes) {
  function onchange() {
    if (input.files.length) addFonts(convertToEntries(input.files));
    input.value = "";
  }
  const input = createElement("input", { type: "file", hidden: true, onchange, ...attributes });
  return [createButton(label, () => input.click()), input];
}

function suggestCollectionName(collections) {
  const usedNames = new Set(collections.map(({ name }) => name.toLowerCase()));
  let name = DEFAULT_COLLECTION_NAME;
  for (let number = 2; usedNames.has(name.toLowerCase()); number++)
    name = `${DEFAULT_COLLECTION_NAME} ${number}`;
  return name;
}

function createTargetField(collections) {
  const userCollections = collections.filter((collection) => !collection.bundled);
  const suggestedName = suggestCollectionName(collections);
  const nameInput = createElement("input", {
    maxlength: config.maxCollectionNameLength,
    value: suggestedName,
    "aria-label": "The new collection's name",
    oninput: updateTarget,
  });
  const select = createElement(
    "select",
    { onchange: updateTarget },
    userCollections.map(({ key, name }) => createElement("option", { value: key }, name)),
    createElement("option", { value: NEW_COLLECTION_OPTION }, "A new collection"),
  );
  function updateTarget() {
    const isNew = select.value === NEW_COLLECTION_OPTION;
    nameInput.hidden = !isNew;
    setState({
      uploadTarget: { key: isNew ? nameInput.value.trim() || suggestedName : select.value, isNew },
    });
  }
  const defaultKey = getDefaultTargetKey();
  select.value = userCollections.some(({ key }) => key === defaultKey) ? defaultKey : NEW_COLLECTION_OPTION;
  updateTarget();
  return createElement("div.upload-target.field", createElement("label", "Add to", select), nameInput);
}

/** `collections` is the list from /api/collections. */
export const createDropZone = (collections) =>
  createElement(
    "div.drop-zone",
    createElement(
      "p",
      createElement("strong", "Drop font files, a folder or a zip"),
      config.isLocal ? "They never leave this machine." : "They are kept on this server.",
    ),
    createActions(
      createFilePicker("Choose files", { multiple: true, id: "font-files" }),
      createFilePicker("Choose a folder", { webkitdirectory: true, id: "font-directory" }),
      config.isLocal && createButton("My installed fonts", () => addFonts([], { installed: true })),
    ),
    createTargetField(collections),
  );

function describeResult({ state: outcome, report, error, collection }) {
  if (outcome === "failed") return formatSentence(error);
  if (outcome !== "done") return "Cancelled. Any fonts that had been added by then stay.";
  const counts = [
    `Read ${formatCount(report.read, "file")}`,
    report.unchanged && `${formatInteger(report.unchanged)} unchanged`,
    report.skipped && `${formatInteger(report.skipped)} skipped`,
  ];
  const subject = collection && collection !== config.collectionKey ? `“${collection}”` : "The collection";
  return `${counts.filter(Boolean).join(", ")}. ${subject} holds ${formatCount(report.faces, "font")}.`;
}

function renderResult(result) {
  const { problems = [], set_aside: excludedCount = 0 } = result.report ?? {};
  return [
    createElement("p", { role: result.state === "failed" ? "alert" : "status" }, describeResult(result)),
    excludedCount > 0 &&
      createNote(
        `Symbols in ${formatCount(excludedCount, "font")} are kept off the map: see Set aside, under Explore.`,
      ),
    problems.length > 0 &&
      createElement(
        "details",
        { open: problems.length <= MAX_EXPANDED_PROBLEM_COUNT },
        createElement("summary", "What could not be read"),
        createElement(
          "ul.skipped-files",
          problems.map(({ file, cause }) => createElement("li", createElement("b", file), cause)),
        ),
      ),
  ];
}

export function renderUploadStatus(signal) {
  const progress = createJobProgress("Adding fonts", () => state.fontUpload.cancel());
  const resultBox = createElement("div.message-box");
  function updateStatus() {
    const { fontUpload } = state;
    progress.setProgress(fontUpload?.progress);
    resultBox.hidden = !fontUpload?.result;
    if (fontUpload?.result) setChildren(resultBox, renderResult(fontUpload.result));
  }
  subscribe(["fontUpload"], updateStatus, signal);
  return [progress.element, resultBox];
}
