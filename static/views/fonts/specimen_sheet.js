// A specimen sheet as an SVG file that opens anywhere, with no fonts installed.

import { createSpecimenPaths, describeMissingChars, getLineBox } from "../../components/specimens.js";
import { createSvgElement, saveBlob } from "../../lib/dom.js";
import { getParagraphText } from "../../store/selectors.js";
import { specimenLoader, UNITS_PER_EM } from "../../store/specimens.js";
import { state } from "../../store/store.js";

const MARGIN = 40;
const TEXT_WIDTH = 960;
const FONT_SIZES = { line: 64, paragraph: 24 };
const CAPTION_SIZE = 13;
const CAPTION_LINE_HEIGHT = 18;
const MAX_CAPTION_LENGTH = 72; // full-width characters that fit TEXT_WIDTH; Latin ones are half as wide
const ROW_GAP = 28;

/** Split `caption` into lines that fit the sheet. Control characters, which XML forbids, become spaces. */
function wrapCaption(caption) {
  const maxLength = /^[\x20-\u052f·]*$/.test(caption) ? 2 * MAX_CAPTION_LENGTH : MAX_CAPTION_LENGTH;
  return (
    caption.replace(/\p{Cc}/gu, " ").match(new RegExp(`.{1,${maxLength}}(?= |$)|.{${maxLength}}`, "gu")) ?? []
  );
}

/** Return a face's {element, width, height}, with its top left corner at the origin. */
function createSheetRow(face, specimen, fontSize) {
  const captionLines = [
    [face.name, face.licence, face.url].filter(Boolean).join(" · "),
    describeMissingChars(specimen, Infinity),
  ].flatMap(wrapCaption);
  const captionHeight = captionLines.length * CAPTION_LINE_HEIGHT;
  const scale = fontSize / UNITS_PER_EM;
  const { left, top, width, height } = getLineBox(specimen);
  const captionStyle = { "font-family": "sans-serif", "font-size": CAPTION_SIZE, fill: "#666" };
  const element = createSvgElement(
    "g",
    captionLines.map((line, index) =>
      createSvgElement("text", { y: CAPTION_SIZE + index * CAPTION_LINE_HEIGHT, ...captionStyle }, line),
    ),
    createSvgElement(
      "g",
      { transform: `translate(0 ${captionHeight}) scale(${scale}) translate(${-left} ${-top})` },
      createSpecimenPaths(specimen),
    ),
  );
  return { element, width: width * scale, height: captionHeight + height * scale };
}

/** Save the sample text, or the paragraph, in each of `faces`. A caption lists any character that is missing. */
export async function saveSpecimenSheet(faces) {
  const text = state.showsParagraph ? getParagraphText() : state.sampleText;
  const fontSize = FONT_SIZES[state.showsParagraph ? "paragraph" : "line"];
  const specimens = await Promise.all(
    faces.map(({ id }) => specimenLoader.loadSpecimen(id, text, TEXT_WIDTH / fontSize)),
  );
  const rows = faces.map((face, index) => createSheetRow(face, specimens[index], fontSize));
  let y = MARGIN;
  for (const row of rows) {
    row.element.setAttribute("transform", `translate(${MARGIN} ${y})`);
    y += row.height + ROW_GAP;
  }
  const width = Math.max(TEXT_WIDTH, ...rows.map((row) => row.width)) + 2 * MARGIN;
  const height = y - ROW_GAP + MARGIN;
  const sheet = createSvgElement(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    createSvgElement("rect", { width, height, fill: "#fff" }),
    rows.map((row) => row.element),
  );
  saveBlob(
    new Blob([new XMLSerializer().serializeToString(sheet)], { type: "image/svg+xml" }),
    "shortlist.svg",
  );
}
