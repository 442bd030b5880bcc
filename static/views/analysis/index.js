// The views about the network, by the value of the URL's `view` parameter.

import baselines from "./baselines.js";
import clusterDetails from "./cluster_details.js";
import degrees from "./degrees.js";
import exportView from "./export.js";
import largestClusters from "./largest_clusters.js";
import thresholdCurve from "./threshold_curve.js";

export default {
  cluster: clusterDetails,
  clusters: largestClusters,
  curve: thresholdCurve,
  comparison: baselines,
  exports: exportView,
  degrees,
};
