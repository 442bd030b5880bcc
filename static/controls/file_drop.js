// Receiving images from the toolbar's button, and images or fonts from a drop or a paste.

import { getElement } from "../lib/dom.js";
import { convertToEntries, isFontFile, isImageFile, listEntries } from "../lib/files.js";
import { config } from "../store/config.js";
import { addFonts } from "../store/font_upload.js";
import { openImages } from "../store/images.js";
import { state } from "../store/store.js";

async function includesFont(files) {
  for (const file of files) if (await isFontFile(file, config.fontSuffixes)) return true;
  return false;
}

async function handleTransfer(dataTransfer) {
  // The browser empties both lists as soon as the event handler returns.
  const looseEntries = convertToEntries(dataTransfer.files);
  const roots = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const hasDirectory = roots.some((root) => root.isDirectory);
  const listAllEntries = async () => (await Promise.all(roots.map(listEntries))).flat();
  // There, a directory of images holds the glyphs of a font.
  if (hasDirectory && state.view === "fonts") return addFonts(listAllEntries());
  const entries = hasDirectory ? await listAllEntries() : looseEntries;
  const files = entries.map(({ file }) => file).filter(Boolean);
  const images = files.filter(isImageFile);
  if ((hasDirectory && !images.length) || (await includesFont(files))) addFonts(entries);
  else openImages(images.length ? images : files.slice(0, 1));
}

export function startFileDrop() {
  const input = getElement("image-input");
  const setDragOver = (isOver) => document.body.classList.toggle("drag-over", isOver);
  getElement("upload").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    openImages(input.files);
    input.value = "";
  });
  addEventListener("paste", (event) => handleTransfer(event.clipboardData));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDragOver(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || setDragOver(false));
  addEventListener("drop", (event) => {
    setDragOver(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    handleTransfer(event.dataTransfer);
  });
}
