// The candidates for one character, the reasons for each, and the form that teaches it.

import { createAsyncRegion } from "../../components/async_region.js";
import { createNote, createSection, createSelect } from "../../components/widgets.js";
import { createElement, setChildren } from "../../lib/dom.js";
import { formatPercent } from "../../lib/format.js";
import { postImage } from "../../store/api.js";
import { config } from "../../store/config.js";
import { state } from "../../store/store.js";
import { createExplanation, createNeighborSection } from "./explanation.js";
import { createTeachForm } from "./teach_form.js";

const CANDIDATE_COUNT = 6;
const MAX_LARGE_LABEL_LENGTH = 2;
const RECOGNITION_KEYS = ["recognitionScript", "recognitionMethod", "examplesRevision"];
const SCRIPTS = { auto: "Any script", latin: "Latin", han: "Han and kana", taught: "Only what I taught" };
const METHODS = {
  combined: "Both methods",
  structural: "Strokes alone",
  statistical: "Network alone",
};

export function classifyImage(image, signal) {
  const { recognitionScript: script, recognitionMethod: method } = state;
  return postImage("classify", image, { script, method, top: CANDIDATE_COUNT, explain: true }, signal);
}

function createCandidateButtons(candidates, onChoose) {
  const buttons = candidates.map((candidate, index) =>
    createElement(
      "button.candidate",
      {
        type: "button",
        title: candidate.char,
        "aria-pressed": String(index === 0),
        onclick: () => {
          for (const button of buttons) button.ariaPressed = button === buttons[index];
          onChoose(candidate);
        },
      },
      createElement(
        [...candidate.char].length > MAX_LARGE_LABEL_LENGTH ? "b.long-label" : "b",
        candidate.char,
      ),
      createElement("small", formatPercent(candidate.score)),
    ),
  );
  return createElement("div.candidates", { role: "group", "aria-label": "Candidates" }, buttons);
}

/**
 * Create the candidates, the teaching form, the explanation and the settings.
 *
 * `fetchClassification(signal)` returns a classification, or null if there is nothing to classify; it is
 * called again when a setting or one of the state `keys` changes. `getExample()` returns the
 * {image, strokes} to teach. `onChoose(label)` is called when a label is chosen or taught.
 */
export function createClassificationRegions({
  keys,
  signal,
  fetchClassification,
  getExample,
  onChoose,
  emptyMessage,
}) {
  const explanationRegion = createElement("div.explanation-region");
  let classification = null;

  function showExplanation(candidate) {
    const { figure } = classification;
    setChildren(
      explanationRegion,
      createSection(`Why ${candidate.char}`, createExplanation(candidate, figure)),
      figure.neighbours.length > 0 && createNeighborSection(figure.neighbours),
    );
  }

  async function renderCandidates(requestSignal) {
    setChildren(explanationRegion);
    const result = await fetchClassification(requestSignal);
    requestSignal.throwIfAborted();
    classification = result;
    if (!result) return createNote(emptyMessage);
    showExplanation(result.candidates[0]);
    return createSection(
      result.sure ? "The character" : "Not sure which character this is",
      createCandidateButtons(result.candidates, (candidate) => {
        showExplanation(candidate);
        onChoose?.(candidate.char);
      }),
    );
  }

  const getBestCandidate = () => classification?.candidates[0];
  return [
    createAsyncRegion([...keys, ...RECOGNITION_KEYS], signal, renderCandidates),
    // Outside the region, so that a typed label survives a new classification.
    config.isWritable && createTeachForm({ getExample, getBestCandidate, onTaught: onChoose, keys, signal }),
    explanationRegion,
    createElement(
      "div.recognition-settings",
      createSelect("Among", "recognitionScript", Object.entries(SCRIPTS), signal),
      createSelect("By", "recognitionMethod", Object.entries(METHODS), signal),
    ),
  ];
}
