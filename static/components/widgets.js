// Buttons, fields and layout blocks.

import { createElement, createSvgElement } from "../lib/dom.js";
import { showError } from "../store/actions.js";
import { buildApiUrl, downloadFile } from "../store/api.js";
import { config } from "../store/config.js";
import { getNetworkParameters } from "../store/selectors.js";
import { navigate, setState, state, subscribe } from "../store/store.js";

export const createSection = (title, ...children) =>
  createElement("section", createElement("h3", title), children);

export const createNote = (...children) => createElement("p.note", children);

export const createActions = (...children) => createElement("div.actions", children);

/** `name` is that of a symbol in templates/icons.html. */
export const createIcon = (name) =>
  createSvgElement("svg.icon", { "aria-hidden": "true" }, createSvgElement("use", { href: `#icon-${name}` }));

/** `classSelector` adds classes, as in ".primary". */
export const createButton = (label, onclick, classSelector = "") =>
  createElement(`button.button${classSelector}`, { type: "button", onclick }, label);

export const createLinkButton = (label, onclick) =>
  createElement("button.link", { type: "button", onclick }, label);

export const createIconButton = (iconName, label, onclick) =>
  createElement(
    "button.icon-button",
    { type: "button", "aria-label": label, title: label, onclick },
    createIcon(iconName),
  );

/** Wrap an asynchronous click listener: its button ignores clicks until it ends, and errors are shown. */
export const runExclusively = (listener) => async (event) => {
  const button = event.currentTarget;
  if (button.ariaDisabled) return;
  button.ariaDisabled = true; // unlike `disabled`, this keeps the focus
  try {
    await listener(event);
  } catch (error) {
    showError(error);
  }
  button.ariaDisabled = null;
};

/** Create a field for a label or a line of text, which the browser must not correct. */
export const createTextInput = (attributes) =>
  createElement("input", {
    maxlength: config.maxTextLength,
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });

/** Create a form of one labelled `input` and `buttons`. `onSubmit` runs as in `runExclusively`. */
export function createInlineForm(label, input, onSubmit, buttons) {
  const field = createElement("label.field.inline.text-field", label, input);
  const form = createElement(
    "form.inline-form",
    { onsubmit: (event) => event.preventDefault() },
    field,
    buttons,
  );
  form.addEventListener("submit", runExclusively(onSubmit));
  return form;
}

/** Create a button that saves the API response for `path` and `getParameters()`. */
export const createDownloadButton = (label, path, getParameters = () => ({})) =>
  createButton(
    label,
    runExclusively(() => downloadFile(path, getParameters())),
  );

/** Create the link to a view's data. `getParameters` is called again whenever the link is about to be used. */
export function createJsonLink(path, getParameters = () => ({})) {
  const link = createElement("a", { target: "_blank" }, "This view as JSON");
  const updateHref = () => (link.href = buildApiUrl(path, { ...getNetworkParameters(), ...getParameters() }));
  for (const type of ["pointerenter", "focus", "click"]) link.addEventListener(type, updateHref);
  updateHref();
  return createElement("p.json-link", link);
}

/** Create a checkbox that is bound to the state key `key` until `signal` aborts. */
export function createCheckbox(label, key, signal, otherChanges = {}) {
  const onchange = () => setState({ [key]: input.checked, ...otherChanges });
  const input = createElement("input", { type: "checkbox", onchange });
  subscribe([key], () => (input.checked = state[key]), signal);
  return createElement("label.checkbox", input, label);
}

/** Create a <select> that is bound to the state key `key`. `options` is a list of [value, label]. */
export function createSelect(label, key, options, signal) {
  const select = createElement(
    "select",
    { onchange: () => navigate({ [key]: select.value }) },
    options.map(([value, text]) => createElement("option", { value }, text)),
  );
  subscribe([key], () => (select.value = state[key]), signal);
  return createElement("label.field.inline", label, select);
}

/** Set the value of a range input, and the filled part of its track. */
export function setRangeValue(range, value) {
  range.value = value;
  range.style.setProperty("--fill-fraction", (range.value - range.min) / (range.max - range.min));
}

/** Set a <progress> element from {done, total}. It is indeterminate unless `total` exceeds 1. */
export function setProgressValue(bar, { done, total }) {
  if (total > 1) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
}

/** The first cell of each row is its header. */
export function createTable(columnHeaders, rows) {
  const createColumnHeader = (header) =>
    header ? createElement("th", { scope: "col" }, header) : createElement("td");
  const createRow = ([header, ...cells]) =>
    createElement(
      "tr",
      createElement("th", { scope: "row" }, header),
      cells.map((cell) => createElement("td", cell)),
    );
  return createElement(
    "table",
    createElement("thead", createElement("tr", columnHeaders.map(createColumnHeader))),
    createElement("tbody", rows.map(createRow)),
  );
}
