// The clusters of a Graph at one threshold.
//
// Every cluster is a contiguous range of `graph.sequence`, so one pass over `graph.gaps` finds them
// all. A cluster is {start, size, hue}, where `size` counts nodes.

export const SINGLETON_HUE = -1;

export class Partition {
  #graph;
  #starts;
  #clusterIndices;
  #sortedClusters;

  constructor(graph, threshold) {
    const { sequence, gaps, nodeCount } = graph;
    const starts = new Int32Array(nodeCount + 1);
    const clusterIndices = new Int32Array(nodeCount);
    const hues = new Int8Array(nodeCount);
    let clusterCount = 0;
    let largestSize = 0;
    for (let start = 0, end = 1; start < nodeCount; start = end++) {
      while (end < nodeCount && gaps[end - 1] <= threshold) end++;
      const hue = end - start > 1 ? graph.hue[sequence[start]] : SINGLETON_HUE;
      for (let index = start; index < end; index++) {
        clusterIndices[sequence[index]] = clusterCount;
        hues[sequence[index]] = hue;
      }
      starts[++clusterCount] = end;
      largestSize = Math.max(largestSize, end - start);
    }
    Object.assign(this, { threshold, hues, clusterCount, largestSize });
    [this.#graph, this.#starts, this.#clusterIndices] = [graph, starts, clusterIndices];
  }

  /** Return the cluster that contains `node`. */
  getCluster(node) {
    const index = this.#clusterIndices[node];
    const start = this.#starts[index];
    return { start, size: this.#starts[index + 1] - start, hue: this.hues[node] };
  }

  /** Return the cluster of a face, or null if the face is not on the map. */
  findCluster(id) {
    return this.#graph.hasFace(id) ? this.getCluster(this.#graph.findNode(id)) : null;
  }

  getMembers({ start, size }) {
    return this.#graph.sequence.slice(start, start + size);
  }

  /** Count the faces of a cluster, aliases included. */
  countFaces(cluster) {
    return d3.sum(this.getMembers(cluster), (node) => this.#graph.faceCounts[node]);
  }

  /** The largest first; ties are in the order of their lowest nodes, as on the server. */
  get sortedClusters() {
    if (!this.#sortedClusters) {
      const isListed = new Uint8Array(this.clusterCount);
      const clusters = [];
      this.#clusterIndices.forEach((index, node) => {
        if (!isListed[index]) clusters.push(this.getCluster(node));
        isListed[index] = 1;
      });
      this.#sortedClusters = clusters.sort((first, second) => second.size - first.size);
    }
    return this.#sortedClusters;
  }
}

/** The typical nodes of every cluster that exists at `threshold` or at a stop of the slider. */
export class TypicalIndex {
  #graph;
  #threshold;
  #recordsByNode;

  /** `records` is the response of /api/typicals. */
  constructor(graph, records, threshold) {
    [this.#graph, this.#threshold] = [graph, threshold];
    this.#recordsByNode = Map.groupBy(records, (record) => graph.findNode(record.closeness));
  }

  coversThreshold(threshold) {
    return threshold === this.#threshold || this.#graph.stops.includes(threshold);
  }

  /** Return the most central node of a cluster, or undefined if the cluster is not indexed. */
  findTypicalNode({ start, size }, centrality) {
    const { sequence } = this.#graph;
    if (size === 1) return sequence[start];
    for (let index = start; index < start + size; index++) {
      const record = this.#recordsByNode.get(sequence[index])?.find((item) => item.size === size);
      if (record) return this.#graph.findNode(record[centrality]);
    }
    return undefined;
  }
}
