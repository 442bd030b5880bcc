// Values that are derived from the state on demand.

import { state } from "./store.js";
import { buildPageUrl } from "./url_state.js";

const DEFAULT_PARAGRAPH =
  "Good type is quiet. Over a few lines of body text, the size of the lowercase, the rhythm of the stems and the space between words decide just how easily a page is read, even after 250 pages.";
const MIN_PARAGRAPH_LENGTH = 40;
const REPEATED_PARAGRAPH_LENGTH = 120;

export const hasFilters = () => Object.keys(state.filter).length > 0;

/** Return the API parameters that select the network on the map. */
export const getNetworkParameters = () => ({ text: state.graph.text, metric: state.graph.metric });

/** Return the name of the map's metric, to follow the word "by". */
export const describeMetric = () =>
  state.graph.metric === "style" ? "overall style" : `“${state.graph.text}”`;

/** Return the text of the paragraph view: the sample if it is long enough, or else filler in its script. */
export function getParagraphText() {
  const { sampleText } = state;
  if (sampleText.length >= MIN_PARAGRAPH_LENGTH) return sampleText;
  if (/^[\x20-\x7e]*$/.test(sampleText)) return DEFAULT_PARAGRAPH;
  return `${sampleText} `.repeat(REPEATED_PARAGRAPH_LENGTH / sampleText.length).trim();
}

/** Return the cluster that is shown alone, or null. */
export const getOpenCluster = () => state.partition?.findCluster(state.clusterMemberId) ?? null;

/** Whether the displayed path starts at the uploaded image. */
export const pathStartsAtImage = () =>
  Boolean(state.queryMarker?.startsPath) && state.pathSourceId === state.queryMarker.id;

/** Return the URL of the current state with `changes` applied. */
export const buildLink = (changes) => buildPageUrl({ ...state, ...changes });

/** Return the URL of a collection's page, in its default state but for the image, with `changes` applied. */
export const buildCollectionLink = (collectionKey, changes) =>
  buildPageUrl({ collectionKey, view: "fonts", imageId: state.imageId, ...changes });

/** Return the number of steps that the blend slider spans. */
export const getBlendStepCount = () => (state.blendsEnds ? 1 : state.path.steps.length);

/** Return the blend slider's fraction. By default it is halfway along the middle step, so never on a node. */
export function getBlendPosition() {
  const stepCount = getBlendStepCount();
  return Math.min(state.blendPosition ?? (Math.floor(stepCount / 2) + 0.5) / stepCount, 1);
}
