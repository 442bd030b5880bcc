// The number of clusters and the largest size against the threshold (the paper's figure 10).

import { createAsyncRegion } from "../../components/async_region.js";
import { createChart, getYRange, X_RANGE } from "../../components/chart.js";
import { createFigureButtons } from "../../components/figure_buttons.js";
import { createJsonLink, createNote } from "../../components/widgets.js";
import { createElement, createSvgElement } from "../../lib/dom.js";
import { formatInteger } from "../../lib/format.js";
import { fetchJson } from "../../store/api.js";
import { getNetworkParameters } from "../../store/selectors.js";
import { navigate, state, subscribe } from "../../store/store.js";

const CHART_HEIGHT = 300;

async function renderCurve(signal) {
  const { graph } = state;
  const curve = await fetchJson("curve", getNetworkParameters(), signal);
  const stops = graph.stops.slice(1); // without zero, which a logarithmic axis lacks
  const xScale = d3.scaleLog(d3.extent(stops), X_RANGE).clamp(true);
  const yScale = d3.scaleLinear([0, graph.nodeCount || 1], getYRange(CHART_HEIGHT)).nice();
  const chart = createChart({
    description: "The number of clusters falls, and the largest grows, as the threshold rises",
    height: CHART_HEIGHT,
    xAxis: d3.axisBottom(xScale).ticks(4, "~g"),
    yAxis: d3.axisLeft(yScale).ticks(Math.min(5, graph.nodeCount), ",d"),
    xLabel: "Threshold",
    yLabel: "Clusters, and shapes in the largest",
  });
  const seriesList = [
    ["series-first", "Clusters", curve.clusters],
    ["series-second", "Largest", curve.largest],
  ].map(([className, label, values]) => {
    const getValue = (threshold) => values[d3.bisectRight(curve.td, threshold) - 1];
    const pathData = d3.line(xScale, (threshold) => yScale(getValue(threshold))).curve(d3.curveStepAfter)(
      stops,
    );
    const valueText = createElement("strong");
    return {
      getValue,
      valueText,
      line: createSvgElement(`path.curve.${className}`, { d: pathData }),
      dot: createSvgElement(`circle.${className}`, { r: 4 }),
      legendItem: createElement(`li.${className}`, createElement("span", label, " ", valueText)),
    };
  });
  const cursor = createSvgElement("line.cursor", { y1: yScale.range()[0], y2: yScale.range()[1] });
  chart.append(...seriesList.map(({ line }) => line), cursor, ...seriesList.map(({ dot }) => dot));
  chart.classList.add("clickable");
  chart.addEventListener("click", (event) =>
    navigate({ threshold: stops[d3.bisectCenter(stops, xScale.invert(d3.pointer(event)[0]))] }),
  );

  function updateCursor() {
    const x = xScale(Math.max(state.threshold, stops[0]));
    d3.select(cursor).attr("x1", x).attr("x2", x);
    for (const { getValue, dot, valueText } of seriesList) {
      d3.select(dot)
        .attr("cx", x)
        .attr("cy", yScale(getValue(state.threshold)));
      valueText.textContent = formatInteger(getValue(state.threshold));
    }
  }
  subscribe(["threshold"], updateCursor, signal);
  return [
    createElement(
      "ul.legend.horizontal",
      seriesList.map(({ legendItem }) => legendItem),
    ),
    chart,
  ];
}

export default {
  title: "How clusters form",
  renderPanel: (signal) => [
    createNote("A steep stretch is where many clusters merge at once. Click the curve to set the threshold."),
    createAsyncRegion(["graph"], signal, renderCurve),
    createFigureButtons("curve"),
    createJsonLink("curve"),
  ],
};
