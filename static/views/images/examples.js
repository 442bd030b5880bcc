// The taught examples, grouped by label. A label can be renamed, and an example relabelled or deleted.

import { createAsyncRegion } from "../../components/async_region.js";
import { createPagedList } from "../../components/font_list.js";
import { createDeleteButton, createRenameButton } from "../../components/row_prompt.js";
import { createActions, createButton, createDownloadButton, createNote } from "../../components/widgets.js";
import { createElement } from "../../lib/dom.js";
import { formatCount } from "../../lib/format.js";
import { fetchJson, sendRequest } from "../../store/api.js";
import { config } from "../../store/config.js";
import { incrementRevision, navigate } from "../../store/store.js";
import { createExampleImage } from "./teach_form.js";

async function changeExamples(method, path, parameters) {
  await sendRequest(path, parameters, { method });
  incrementRevision("examplesRevision");
}

function createExampleRow({ id, label, png }, isOnlyExample) {
  const relabelExample = (newLabel) => changeExamples("PATCH", `examples/${id}`, { label: newLabel });
  return createElement(
    "li.example-row",
    createExampleImage(png),
    createElement("span.example-label", isOnlyExample && label),
    config.isWritable && [
      createRenameButton(
        isOnlyExample ? `Rename ${label}` : `Relabel this example of ${label}`,
        label,
        relabelExample,
      ),
      createDeleteButton(label, () => changeExamples("DELETE", `examples/${id}`)),
    ],
  );
}

function createLabelGroup([label, examples], openLabels) {
  if (examples.length === 1) return createExampleRow(examples[0], true);
  const renameLabel = (newLabel) => changeExamples("PATCH", "examples", { label, new_label: newLabel });
  const details = createElement(
    "details",
    {
      open: openLabels.has(label),
      ontoggle: () => (details.open ? openLabels.add(label) : openLabels.delete(label)),
    },
    createElement("summary", formatCount(examples.length, "example")),
    createElement(
      "ul",
      examples.map((example) => createExampleRow(example, false)),
    ),
  );
  return createElement(
    "li.label-group",
    createElement(
      "div.example-row",
      createExampleImage(examples[0].png),
      createElement("span.example-label", label),
      config.isWritable && createRenameButton(`Rename ${label}`, label, renameLabel),
    ),
    details,
  );
}

function renderPanel(signal) {
  const [pagination, openLabels] = [{}, new Set()];
  return createAsyncRegion(["examplesRevision"], signal, async (requestSignal) => {
    const examples = await fetchJson("examples", {}, requestSignal);
    const drawButton = createButton("Draw a character", () => navigate({ view: "draw" }));
    if (!examples.length)
      return [
        createNote("Nothing yet. Draw or upload a character and press “Teach this”. One example is enough."),
        createActions(drawButton),
      ];
    const groups = [...Map.groupBy(examples.toReversed(), (example) => example.label)];
    return [
      createNote(`${formatCount(examples.length, "example")} of ${formatCount(groups.length, "label")}.`),
      createPagedList(groups, (group) => createLabelGroup(group, openLabels), pagination),
      createActions(drawButton, createDownloadButton("Save as an examples file", "examples.json")),
    ];
  });
}

export default { title: "Taught characters", worksWithoutGraph: true, renderPanel };
