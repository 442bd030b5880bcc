// The dialog that shows both parents' licences before an in-between font is saved.

import { createAsyncRegion } from "../../components/async_region.js";
import { createFontSource } from "../../components/font_source.js";
import { formatCharList } from "../../components/specimens.js";
import { createActions, createButton, createNote, createSection } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { downloadFile, fetchJson } from "../../store/api.js";
import { state } from "../../store/store.js";

const MAX_FAMILY_NAME_LENGTH = 31;
const MAX_LISTED_CHAR_COUNT = 60;
const SUBMIT_LABEL = "Save the font";

function describeLicences([first, second]) {
  if (!first.licence || !second.licence)
    return "A parent's licence is not known. It may forbid making a new font: check before you use this one.";
  if (first.licence !== second.licence)
    return "The parents have different licences, which may not allow a mixture to be shared. Check both first.";
  return `The new font is bound by its parents' licence, ${first.licence}.`;
}

async function renderForm({ source, target, share, char }, closeDialog, signal) {
  const [{ name, omitted_chars: omittedChars }, ...parents] = await Promise.all([
    fetchJson("between", { source, target, share, char, omitted: true }, signal),
    ...[source, target].map((id) => fetchJson(`faces/${id}`, { text: state.graph.text }, signal)),
  ]);
  const nameInput = createElement("input", {
    value: name,
    maxlength: MAX_FAMILY_NAME_LENGTH,
    required: true,
  });
  const submitButton = createElement("button.button.primary", SUBMIT_LABEL);
  const errorNote = createElement("p.note", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    Object.assign(submitButton, { disabled: true, textContent: "Blending…" });
    try {
      await downloadFile("between.ttf", { source, target, share, name: nameInput.value }, signal);
      closeDialog();
    } catch (error) {
      errorNote.textContent = error.message;
      Object.assign(submitButton, { disabled: false, textContent: SUBMIT_LABEL });
    }
  }

  return createElement(
    "form",
    { onsubmit },
    createElement(
      "div.columns",
      parents.map((face) => createSection(face.name, createFontSource(face))),
    ),
    createNote(describeLicences(parents), " Both credits and licences are saved inside it."),
    omittedChars
      ? createNote(
          `Left out, because only one parent has them: ${formatCharList(omittedChars, MAX_LISTED_CHAR_COUNT)}.`,
        )
      : null,
    createElement("label.field", "Its name", nameInput),
    errorNote,
    createActions(submitButton, createButton("Cancel", closeDialog)),
  );
}

/** `parameters` are those of /api/between. Closing the dialog aborts the download. */
export function openSaveFontDialog(parameters) {
  const controller = new AbortController();
  function closeDialog() {
    controller.abort();
    dialog.close();
    dialog.remove();
  }
  const title = createElement("h2", { id: "save-font-title" }, "Save the in-between alphabet as a font");
  const dialog = createElement(
    "dialog.card",
    { onclose: closeDialog, tabindex: -1, "aria-labelledby": title.id },
    title,
    createAsyncRegion([], controller.signal, (signal) => renderForm(parameters, closeDialog, signal)),
  );
  addEventListener("popstate", closeDialog, { signal: controller.signal });
  document.body.appendChild(dialog).showModal();
}
