// Teaching the label of a character, and relabelling the old example that was mistaken for it.

import {
  createButton,
  createIcon,
  createInlineForm,
  createTextInput,
  runExclusively,
} from "../../components/widgets.js";
import { createElement, setChildren } from "../../lib/dom.js";
import { fetchJson, sendRequest } from "../../store/api.js";
import { incrementRevision, subscribe } from "../../store/store.js";

async function saveExample({ image, strokes }, label) {
  const body = new FormData();
  body.append("image", image);
  body.append("label", label);
  if (strokes) body.append("strokes", JSON.stringify(strokes));
  return (await sendRequest("examples", {}, { method: "PUT", body })).json();
}

export const createExampleImage = (png) =>
  createElement("img.example-image", { src: `data:image/png;base64,${png}`, alt: "" });

const createConfirmation = (message) => createElement("p.confirmation", createIcon("check"), message);

/** Offer to give `label` to the taught example behind `candidate`, which would otherwise go on winning. */
function createRelabelOffer(candidate, example, label, status) {
  async function relabelExample() {
    await sendRequest(`examples/${example.id}`, { label }, { method: "PATCH" });
    incrementRevision("examplesRevision");
    setChildren(status, createConfirmation(`The earlier example is now “${label}” too.`));
  }
  return createElement(
    "div.relabel-offer",
    createExampleImage(example.png),
    createElement("p", `You taught this one earlier as “${candidate.char}”. Is it “${label}” too?`),
    createButton("Relabel it", runExclusively(relabelExample)),
  );
}

/** The confirmation is cleared when one of the state `keys` changes. See `createClassificationRegions`. */
export function createTeachForm({ getExample, getBestCandidate, onTaught, keys, signal }) {
  const input = createTextInput({ required: true, placeholder: "its label" });
  const status = createElement("div.teach-status", { role: "status" });

  async function teachCharacter() {
    const candidate = getBestCandidate();
    const { label } = await saveExample(await getExample(), input.value);
    input.value = "";
    setChildren(status, createConfirmation(`Saved as “${label}”.`));
    incrementRevision("examplesRevision");
    onTaught?.(label);
    if (!candidate?.example_id || candidate.char === label) return;
    // Teaching the same image again has already replaced its example.
    const examples = await fetchJson("examples");
    const example = examples.find(({ id }) => id === candidate.example_id);
    if (example) status.append(createRelabelOffer(candidate, example, label, status));
  }

  const submitButton = createElement("button.button.primary", "Teach this");
  const form = createInlineForm("It is really", input, teachCharacter, submitButton);
  subscribe(keys, () => setChildren(status), signal);
  return createElement("div.teach-form", form, status);
}
