// Row buttons that replace the row's contents with a question, until it is answered or cancelled.

import { createElement, ignoreRepeatedClick } from "../lib/dom.js";
import {
  createButton,
  createIconButton,
  createInlineForm,
  createTextInput,
  runExclusively,
} from "./widgets.js";

/** `renderPrompt(restoreRow)` returns the row's new children and the element to focus. */
function createPromptButton(iconName, label, renderPrompt) {
  const button = createIconButton(iconName, label, () => {
    const row = button.parentElement;
    const originalChildren = [...row.children];
    const { children, focusTarget } = renderPrompt((event) => {
      event.preventDefault(); // so that Escape does not also close the panel
      row.replaceChildren(...originalChildren);
      button.focus();
    });
    row.replaceChildren(...children);
    focusTarget.focus();
  });
  return button;
}

/** Create a bin button that asks before it runs the asynchronous `onDelete`. A double click only reaches the question. */
export const createDeleteButton = (name, onDelete) =>
  createPromptButton("bin", `Delete ${name}`, (restoreRow) => {
    const keepButton = createButton("Keep", ignoreRepeatedClick(restoreRow));
    const deleteButton = createButton("Delete", ignoreRepeatedClick(runExclusively(onDelete)), ".primary");
    const question = createElement("span.row-main", `Delete “${name}”?`);
    return { children: [question, deleteButton, keepButton], focusTarget: keepButton };
  });

/** Create a button that asks for a replacement of `label`, and passes it to the asynchronous `saveLabel`. */
export const createRenameButton = (description, label, saveLabel) =>
  createPromptButton("edit", description, (restoreRow) => {
    const input = createTextInput({ value: label, required: true, onfocus: () => input.select() });
    const form = createInlineForm("New label", input, () => saveLabel(input.value), [
      createElement("button.button.primary", "Save"),
      createButton("Cancel", ignoreRepeatedClick(restoreRow)),
    ]);
    form.addEventListener("keydown", (event) => event.key === "Escape" && restoreRow(event));
    return { children: [form], focusTarget: input };
  });
