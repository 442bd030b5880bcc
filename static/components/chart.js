// The frame and axes that the charts share.

import { createSvgElement } from "../lib/dom.js";

const WIDTH = 360;
const MARGIN = { top: 22, right: 12, bottom: 38, left: 44 };

export const X_RANGE = [MARGIN.left, WIDTH - MARGIN.right];
export const getYRange = (height) => [height - MARGIN.bottom, MARGIN.top];

/** `xAxis` and `yAxis` are D3 axes whose scales have the ranges X_RANGE and `getYRange(height)`. */
export function createChart({ description, height, xAxis, yAxis, xLabel, yLabel }) {
  const chart = createSvgElement("svg.chart", {
    viewBox: `0 0 ${WIDTH} ${height}`,
    role: "img",
    "aria-label": description,
  });
  const appendAxisGroup = (x, y) =>
    d3.select(chart).append("g").attr("class", "axis").attr("transform", `translate(${x},${y})`);
  appendAxisGroup(MARGIN.left, 0)
    .call(yAxis.tickSize(X_RANGE[0] - X_RANGE[1]).tickPadding(6))
    .classed("grid", true);
  appendAxisGroup(0, height - MARGIN.bottom).call(xAxis.tickSizeOuter(0));
  chart.append(
    createSvgElement("text.label", { x: X_RANGE[1], y: height - 3, "text-anchor": "end" }, xLabel),
    createSvgElement("text.label", { x: 0, y: 10 }, yLabel),
  );
  return chart;
}
