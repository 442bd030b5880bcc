// The shortlist, side by side. A link can carry its own list of ids, which is then shown instead.

import { createAsyncRegion } from "../../components/async_region.js";
import { createCopyButton } from "../../components/copy_button.js";
import { createStarButton } from "../../components/font_list.js";
import { createExternalLink } from "../../components/font_source.js";
import { createSpecimen } from "../../components/specimens.js";
import {
  createActions,
  createButton,
  createDownloadButton,
  createJsonLink,
  createLinkButton,
  createNote,
  createSection,
  createTable,
  runExclusively,
} from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatCount, formatDistance } from "../../lib/format.js";
import { selectFont } from "../../store/actions.js";
import { fetchJson } from "../../store/api.js";
import { buildLink, describeMetric, getNetworkParameters } from "../../store/selectors.js";
import { setState, state } from "../../store/store.js";
import { saveSpecimenSheet } from "./specimen_sheet.js";

const DISTINCTIVE_CHARS = [..."agRQ2e"];
const STATUS_NOT_FOUND = 404;

const getListedIds = () => (state.comparedIds.length ? state.comparedIds : state.shortlistIds);
const joinIds = (faces) => faces.map((face) => face.id).join();

/** `face.number` is its position in the list, from 1. */
function createCard(face) {
  const url = face.google_fonts?.url ?? face.url;
  return createElement(
    "li.shortlist-card",
    createElement(
      "div.font-heading",
      createLinkButton(`${face.number}. ${face.name}`, () => selectFont(face.id)),
      createStarButton(face),
    ),
    createElement("div.large-specimen", createSpecimen(face.id, undefined, { wraps: true })),
    createNote(face.licence, face.licence && url && " · ", url && createExternalLink(url)),
  );
}

function renderLetterTable(faces) {
  const rows = DISTINCTIVE_CHARS.filter((char) => state.collection.chars.includes(char)).map((char) => [
    char,
    ...faces.map((face) => createSpecimen(face.id, char)),
  ]);
  if (faces.length < 2 || !rows.length) return null;
  const table = createTable(["", ...faces.map((face) => face.number)], rows);
  return createSection("Letter by letter", createElement("div.scroll-x.letter-table", table));
}

async function renderDistanceTable(faces, signal) {
  const { graph } = state;
  const mappedFaces = faces.filter((face) => graph.hasFace(face.id));
  if (mappedFaces.length < 2) return null;
  const { distances } = await fetchJson(
    "matrix",
    { ...getNetworkParameters(), ids: joinIds(mappedFaces) },
    signal,
  );
  const rows = mappedFaces.map((face, row) => [
    `${face.number}. ${face.name}`,
    ...distances[row].map((distance, column) => (row === column ? "" : formatDistance(distance))),
  ]);
  const table = createTable(["", ...mappedFaces.map((face) => face.number)], rows);
  return createSection(`Distances by ${describeMetric()}`, createElement("div.scroll-x", table));
}

/** Fetch the faces of `ids`, skipping those that are not in this collection. */
async function fetchFaces(ids, signal) {
  const fetchFace = (id) =>
    fetchJson(`faces/${id}`, { text: state.graph.text }, signal).catch((error) => {
      if (error.status !== STATUS_NOT_FOUND) throw error;
    });
  const faces = await Promise.all(ids.map(fetchFace));
  return faces.filter(Boolean).map((face, index) => ({ ...face, number: index + 1 }));
}

async function renderShortlist(signal) {
  const ids = getListedIds();
  setState({ highlightedIds: ids });
  if (!ids.length)
    return createNote("Nothing here yet. Press the star beside any font to keep it, then compare them here.");
  const faces = await fetchFaces(ids, signal);
  const absentNote =
    faces.length < ids.length &&
    createNote(`Not in this collection: ${formatCount(ids.length - faces.length, "font")} of the list.`);
  if (!faces.length) return absentNote;
  return [
    createElement("ol.rows", faces.map(createCard)),
    absentNote,
    createActions(
      createButton(
        "Save specimen sheet",
        runExclusively(() => saveSpecimenSheet(faces)),
      ),
      createDownloadButton("Save CSV", "shortlist.csv", () => ({ ids: joinIds(faces) })),
      createCopyButton("Copy link", () => buildLink({ comparedIds: ids })),
    ),
    renderLetterTable(faces),
    await renderDistanceTable(faces, signal),
    createJsonLink("specimens", () => ({ ids: joinIds(faces), text: state.sampleText })),
  ];
}

export default {
  title: "Shortlist",
  isWide: true,
  usesSampleText: true,
  renderPanel: (signal) =>
    createAsyncRegion(["shortlistIds", "comparedIds", "graph"], signal, renderShortlist),
};
