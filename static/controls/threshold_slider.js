// The threshold T_D: a logarithmic slider, a text field, Play and Collapse.

import { setRangeValue } from "../components/widgets.js";
import { getElement } from "../lib/dom.js";
import { formatCount, formatInteger } from "../lib/format.js";
import { navigate, setState, state, subscribe } from "../store/store.js";

const PLAY_DURATION_MS = 12_000; // for the whole range

const findNearestStop = (threshold) => d3.bisectCenter(state.graph.stops, threshold);

export function startThresholdSlider() {
  const [range, field, playButton, collapseButton] = ["td-range", "td-value", "play", "collapse"].map(
    getElement,
  );
  let playTimer;
  // One drag, one run of Play or one series of key presses makes one history entry.
  let historyGroup = Symbol();
  const startHistoryGroup = () => (historyGroup = Symbol());

  const moveToStop = (index) =>
    navigate(
      { threshold: state.graph.stops[index], isThresholdMoving: true, colorBy: "cluster" },
      historyGroup,
    );

  function setPlayTimer(timer) {
    playTimer?.stop();
    playTimer = timer;
    playButton.querySelector("use").setAttribute("href", timer ? "#icon-pause" : "#icon-play");
    playButton.title = playButton.ariaLabel = timer ? "Pause" : "Play the threshold upwards";
  }

  function stopMoving() {
    setPlayTimer(undefined);
    setState({ isThresholdMoving: false });
  }

  function startPlaying() {
    const { graph } = state;
    const lastStop = graph.stops.length - 1;
    const firstStop = state.partition.clusterCount > 1 ? findNearestStop(state.threshold) + 1 : 0;
    startHistoryGroup();
    const timer = d3.timer((elapsedMs) => {
      if (state.graph !== graph) return stopMoving();
      const stop = Math.min(firstStop + Math.floor((elapsedMs / PLAY_DURATION_MS) * lastStop), lastStop);
      moveToStop(stop);
      if (stop === lastStop) stopMoving();
    });
    setPlayTimer(timer);
  }

  for (const type of ["pointerdown", "focus"]) range.addEventListener(type, startHistoryGroup);
  range.addEventListener("input", () => {
    if (playTimer) setPlayTimer(undefined);
    if (state.graph) moveToStop(range.value);
  });
  for (const type of ["change", "pointerup", "blur"])
    range.addEventListener(type, () => playTimer || stopMoving());

  field.addEventListener("input", () => field.setCustomValidity(""));
  field.addEventListener("change", () => {
    const threshold = Number(field.value.replace(",", "."));
    if (field.value.trim() && Number.isFinite(threshold) && threshold >= 0) {
      stopMoving();
      navigate({ threshold, colorBy: "cluster" });
    } else {
      field.setCustomValidity("Type a distance of zero or more, such as 0.3.");
      field.reportValidity();
    }
  });

  playButton.addEventListener("click", () => (playTimer || !state.graph ? stopMoving() : startPlaying()));
  addEventListener("popstate", stopMoving);

  collapseButton.addEventListener("click", () =>
    navigate({ isCollapsed: !state.isCollapsed, clusterMemberId: null }),
  );
  subscribe(["isCollapsed"], () => (collapseButton.ariaPressed = state.isCollapsed));

  subscribe(["partition"], () => {
    const { graph, partition, threshold } = state;
    field.value = threshold;
    const summary = graph
      ? `${formatCount(partition.clusterCount, "cluster")}, largest ${formatInteger(partition.largestSize)}`
      : "";
    getElement("td-summary").textContent = summary;
    if (!graph) return;
    range.max = graph.stops.length - 1;
    setRangeValue(range, findNearestStop(threshold));
    range.ariaValueText = `${threshold}: ${summary}`;
  });
}
