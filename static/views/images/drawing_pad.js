// A pad on which to write a character with a mouse, a pen or a finger.

import { createActions, createButton } from "../../components/widgets.js";
import { createElement, createSvgElement } from "../../lib/dom.js";
import { setState, state, subscribe } from "../../store/store.js";
import { classifyImage, createClassificationRegions } from "./classify.js";

const PAD_SIZE = 300;
const STROKE_WIDTH = 9;
const IMAGE_MARGIN = 20;

// The last segment makes a stroke of one point visible as a dot.
const formatStroke = (points) => `M${points.join("L")}l0 .01`;
const formatStrokes = (strokes) => strokes.map(formatStroke).join("");

const undoStroke = () => setState({ drawingStrokes: state.drawingStrokes.slice(0, -1) });

function rasterizeStrokes(strokes) {
  const size = PAD_SIZE + 2 * IMAGE_MARGIN;
  const canvas = new OffscreenCanvas(size, size);
  const context = canvas.getContext("2d");
  Object.assign(context, { lineWidth: STROKE_WIDTH, lineCap: "round", lineJoin: "round" });
  context.translate(IMAGE_MARGIN, IMAGE_MARGIN);
  context.stroke(new Path2D(formatStrokes(strokes)));
  return canvas.convertToBlob();
}

function createPad(signal) {
  const [finishedPath, activePath] = [createSvgElement("path"), createSvgElement("path")];
  const pad = createSvgElement(
    "svg.drawing-pad",
    {
      viewBox: `0 0 ${PAD_SIZE} ${PAD_SIZE}`,
      "stroke-width": STROKE_WIDTH,
      role: "img",
      "aria-label": "Write here",
    },
    finishedPath,
    activePath,
  );
  let activeStroke = null;

  function addPoint(event) {
    const clampAndRound = (value) => Math.round(10 * Math.min(PAD_SIZE, Math.max(0, value))) / 10;
    activeStroke.push(d3.pointer(event, pad).map(clampAndRound));
    activePath.setAttribute("d", formatStroke(activeStroke));
  }

  pad.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    pad.setPointerCapture(event.pointerId);
    activeStroke = [];
    addPoint(event);
  });
  pad.addEventListener("pointermove", (event) => activeStroke && event.isPrimary && addPoint(event));
  pad.addEventListener("lostpointercapture", (event) => {
    if (!activeStroke || !event.isPrimary) return;
    setState({ drawingStrokes: [...state.drawingStrokes, activeStroke] });
    activePath.removeAttribute("d");
    activeStroke = null;
  });
  addEventListener(
    "keydown",
    (event) => {
      if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input"))
        undoStroke();
    },
    { signal },
  );
  subscribe(
    ["drawingStrokes"],
    () => finishedPath.setAttribute("d", formatStrokes(state.drawingStrokes)),
    signal,
  );
  return pad;
}

async function getExample() {
  const strokes = state.drawingStrokes;
  if (!strokes.length) throw new Error("Write the character first.");
  return { image: await rasterizeStrokes(strokes), strokes };
}

export default {
  title: "Draw a character",
  worksWithoutGraph: true,
  renderPanel: (signal) => [
    createElement(
      "div.drawing-area",
      createPad(signal),
      createActions(
        createButton("Undo", undoStroke),
        createButton("Clear", () => setState({ drawingStrokes: [] })),
      ),
    ),
    createClassificationRegions({
      keys: ["drawingStrokes"],
      signal,
      fetchClassification: async (requestSignal) =>
        state.drawingStrokes.length ? classifyImage((await getExample()).image, requestSignal) : null,
      getExample,
      emptyMessage: "Write a letter, a digit, a Han character, a kana or a symbol of your own.",
    }),
  ],
};
