"""Build data/letter_templates.npz: k-means centres of the bundled faces' legible letters.

python -m scripts.data.build_letter_templates
"""

import numpy as np
from scipy.cluster.vq import kmeans2

from fontnet import Collection
from fontnet.core.paths import get_package_path
from fontnet.core.vectors import normalize_rows
from fontnet.recognition.legibility import CHARACTER_GROUPS
from fontnet.recognition.letter_templates import TEMPLATES_FILE, compute_features

TEMPLATES_PER_CHAR = 96


def main() -> None:
    collection = Collection()
    chars = "".join(group.probe_chars[: group.quick_count] for group in CHARACTER_GROUPS)
    templates = []
    for char in chars:
        glyphs = collection.read_char_glyphs(char)
        shapes = [glyph.shape for i, glyph in glyphs.items() if i not in collection.set_aside]
        centres, _ = kmeans2(compute_features(shapes), TEMPLATES_PER_CHAR, minit="++", rng=0)
        centres = normalize_rows(centres)
        templates.append(np.round(127 * centres / np.abs(centres).max()).astype(np.int8))
    np.savez_compressed(get_package_path(TEMPLATES_FILE), chars=chars, templates=templates)


if __name__ == "__main__":
    main()
