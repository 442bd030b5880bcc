"""Select the typical bundled glyphs that vote on a letter, and join them in one spanning tree.

python -m scripts.data.build_knn_index
"""

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from fontnet import Collection
from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.network.distance.chamfer import chamfer_matrix
from fontnet.network.mst.prim import compute_prim_tree
from fontnet.recognition.knn import INDEX_PATH, KnnIndex, compute_coarse_descriptor
from scripts.synthesis.latin_dataset import is_held_out

GLYPHS_PER_CHAR = 130
PRINCIPAL_AXIS_COUNT = 32
MAX_SHAPE_BYTES = 2500


def select_typical_glyphs(collection: Collection, char: str) -> list[tuple[str, bytes]]:
    """Return the face name and shape of the glyph nearest to each k-means centre."""
    names_by_shape = {
        glyph.shape: collection.face(face_id).name
        for face_id, glyph in collection.read_char_glyphs(char).items()
        if char not in collection.excluded_chars.get(face_id, "")
        and not is_held_out(collection.face(face_id))
    }
    shapes = sorted(shape for shape in names_by_shape if len(shape) <= MAX_SHAPE_BYTES)
    descriptors = np.array([*map(compute_coarse_descriptor, decode_shapes(shapes))])
    centres, _ = kmeans2(descriptors, GLYPHS_PER_CHAR, 5, minit="points", seed=0)
    nearest = np.unique(vq(centres, descriptors)[0])
    return [(names_by_shape[shapes[index]], shapes[index]) for index in nearest]


def main() -> None:
    collection = Collection()
    nodes = [
        (char_index, name, shape)
        for char_index, char in enumerate(LETTERS_AND_DIGITS)
        for name, shape in select_typical_glyphs(collection, char)
    ]
    char_indices, names, shapes = zip(*nodes, strict=True)
    bitmaps = decode_shapes(shapes)
    tree = compute_prim_tree(chamfer_matrix(bitmaps))
    descriptors = np.array([*map(compute_coarse_descriptor, bitmaps)])
    mean = descriptors.mean(axis=0)
    axes = np.linalg.eigh(np.cov(descriptors.T))[1][:, -PRINCIPAL_AXIS_COUNT:].astype(np.float32)
    face_names, face_indices = np.unique(names, return_inverse=True)
    index = KnnIndex(
        char_indices=np.array(char_indices, np.uint8),
        face_indices=face_indices.astype(np.uint16),
        face_names=face_names,
        shape_data=np.frombuffer(b"".join(shapes), np.uint8),
        shape_offsets=np.cumsum([0, *map(len, shapes)], dtype=np.int32),
        parents=tree.parent.astype(np.int16),
        edge_lengths=tree.weight.astype(np.float32),
        descriptor_mean=mean,
        principal_axes=axes,
        projections=((descriptors - mean) @ axes).astype(np.float16),
    )
    np.savez_compressed(INDEX_PATH, **index._asdict())


if __name__ == "__main__":
    main()
