// The network's spanning tree as flat columns. A `node` is an index into them; an `id` is a face id.

const MAX_LABEL_LENGTH = 10; // grapheme clusters

export class Graph {
  /** The width of a node's label divided by its height. It is measured for a word: see `labelText`. */
  labelAspect = 1;
  #nodeById;
  #shapeBuffer;
  #shapeOffsets;

  /**
   * `parameters` is {text, metric, networkKey}, `columns` the response of /api/map, whose fields are copied,
   * and `shapeBuffer` the response of /api/shapes.
   */
  constructor(parameters, columns, shapeBuffer) {
    Object.assign(this, columns, parameters, { nodeCount: columns.ids.length });
    const { text, ids, aliases, parent, order, nodeCount } = this;

    this.#nodeById = new Map(ids.map((id, node) => [id, node]));
    this.faceCounts = new Int32Array(nodeCount).fill(1);
    for (const [id, node] of Object.entries(aliases)) {
      this.#nodeById.set(Number(id), node);
      this.faceCounts[node]++;
    }
    this.faceCount = this.#nodeById.size;

    this.subtreeSizes = new Int32Array(nodeCount).fill(1);
    for (let index = nodeCount - 1; index > 0; index--)
      this.subtreeSizes[parent[order[index]]] += this.subtreeSizes[order[index]];

    const lengths = new Uint32Array(shapeBuffer, 0, nodeCount);
    this.#shapeBuffer = shapeBuffer;
    this.#shapeOffsets = d3.cumsum([lengths.byteLength, ...lengths]);

    const visibleChars = listVisibleChars(text);
    this.firstChar = visibleChars[0];
    const graphemes = [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
    /** The text to typeset at each node, or null if a node shows its single glyph. */
    this.labelText = visibleChars.length > 1 ? graphemes.slice(0, MAX_LABEL_LENGTH).join("").trim() : null;
  }

  hasFace(id) {
    return this.#nodeById.has(id);
  }

  /** Return the node of a face or of its alias, or undefined if the face is not on the map. */
  findNode(id) {
    return this.#nodeById.get(id);
  }

  /** Return the nodes of those of `ids` that are on the map. */
  findNodes(ids) {
    return [...ids].map((id) => this.findNode(id)).filter((node) => node !== undefined);
  }

  getFace(node) {
    return { id: this.ids[node], name: this.names[node] };
  }

  /** Return the name of a face on the map, which may be an alias. */
  getFaceName(id) {
    return this.alias_names[id] ?? this.names[this.findNode(id)];
  }

  /** Return a node's value of `trait` (weight, width or slant), or undefined if it is unknown. */
  getKind(trait, node) {
    const { values, indices } = this.kinds[trait];
    return values[indices[node]];
  }

  /** Return the shape code of a node's glyph for `firstChar`. */
  getShape(node) {
    const start = this.#shapeOffsets[node];
    return new Uint8Array(this.#shapeBuffer, start, this.#shapeOffsets[node + 1] - start);
  }
}

/** Return the characters of `text`, in NFC, that are neither whitespace nor control characters. */
export const listVisibleChars = (text) => text.normalize().match(/[^\p{Z}\p{C}]/gu) ?? [];
