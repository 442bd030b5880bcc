// The degree histogram and the hubs (the paper's figures 8 and 9).

import { createAsyncRegion } from "../../components/async_region.js";
import { createChart, getYRange, X_RANGE } from "../../components/chart.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createNodeTile, createPagedList } from "../../components/font_list.js";
import { createJsonLink, createNote, createSection } from "../../components/widgets.js";
import { createElement, createSvgElement } from "../../lib/dom.js";
import { formatCount, formatInteger } from "../../lib/format.js";
import { fetchJson } from "../../store/api.js";
import { getNetworkParameters } from "../../store/selectors.js";
import { setState, state } from "../../store/store.js";

const CHART_HEIGHT = 220;
const MAX_TILE_COUNT = 96;

/** `bins` is a list of {degree, count}. */
function createHistogram(bins) {
  const xScale = d3
    .scaleBand(
      bins.map(({ degree }) => degree),
      X_RANGE,
    )
    .padding(0.2);
  const yScale = d3.scaleLinear([0, d3.max(bins, ({ count }) => count)], getYRange(CHART_HEIGHT)).nice(4);
  const chart = createChart({
    description: bins.map(({ degree, count }) => `degree ${degree}: ${count}`).join(", "),
    height: CHART_HEIGHT,
    xAxis: d3.axisBottom(xScale),
    yAxis: d3.axisLeft(yScale).ticks(Math.min(4, yScale.domain()[1]), ",d"),
    xLabel: "Edges at the shape",
    yLabel: "Shapes",
  });
  const width = xScale.bandwidth();
  for (const { degree, count } of bins) {
    const [x, y] = [xScale(degree), yScale(count)];
    chart.append(
      createSvgElement("rect.series-first", { x, y, width, height: yScale(0) - y, rx: 2 }),
      createSvgElement("text.value", { x: x + width / 2, y: y - 5 }, formatInteger(count)),
    );
  }
  return chart;
}

async function renderDegrees(signal) {
  const { graph } = state;
  const {
    histogram,
    hubs,
    runners_up: runnerUpIds,
  } = await fetchJson("degrees", getNetworkParameters(), signal);
  const bins = histogram.map((count, degree) => ({ degree, count })).filter(({ count }) => count);
  if (!bins.length) return createNote("The map is empty. Try a shorter text.");
  setState({ highlightedIds: hubs });
  const hubFaces = graph.findNodes(hubs).map((node) => graph.getFace(node));
  const tiles = graph.findNodes(runnerUpIds.slice(0, MAX_TILE_COUNT)).map((node) => createNodeTile(node));
  return [
    createHistogram(bins),
    createSection(`Hubs, with ${formatCount(bins.at(-1).degree, "edge")}`, createPagedList(hubFaces)),
    bins.length > 1 &&
      createSection(`With ${formatCount(bins.at(-2).degree, "edge")}`, createElement("div.tiles", tiles)),
  ];
}

export default {
  title: "Degrees and hubs",
  usesSampleText: true,
  renderPanel: (signal) => [
    createNote("A hub is the nearest neighbour of many different fonts. Hubs are outlined on the map."),
    createAsyncRegion(["graph"], signal, renderDegrees),
    createFigureButtons("degrees", "Save the histogram"),
    createFigureButtons("hubs", "Save the hubs"),
    createJsonLink("degrees"),
  ],
};
