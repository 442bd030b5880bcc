"""Top-1 accuracy of structural matching on Han characters, and the stage that loses each error.

    python -m benchmarks.accuracy.structural LABELS.tsv... [--sample COUNT]

An error is attributed to the first of these that holds for the correct template:

- shortlist: it is not among those searched;
- beam: it would win with a much wider beam;
- candidates: one of its strokes was assigned no candidate;
- score: all its strokes were found, and another template still scored higher.
"""

import argparse
from collections import Counter
from pathlib import Path

from fontnet.imaging.binarize import compute_darkness, extract_ink
from fontnet.imaging.decode import decode_image
from fontnet.recognition.hypotheses import CharacterImage
from fontnet.recognition.labels_file import read_labels
from fontnet.recognition.structural import compute_match_costs, get_template_indices
from fontnet.strokes.bundled import (
    load_bundled_matcher,
    load_bundled_prefilter,
    load_bundled_score_model,
)
from fontnet.strokes.match_features import compute_match_features
from fontnet.strokes.matching import match_templates
from fontnet.strokes.stroke_types import STANDARD_TYPES

OUTCOMES = ("correct", "shortlist", "beam", "candidates", "score")
_WIDE_BEAM = 100
_COST_TOLERANCE = 0.01


def diagnose_match(character: CharacterImage, expected: str) -> str:
    """Return one of OUTCOMES for an image of the Han label `expected`."""
    shortlist = load_bundled_prefilter().select_labels(character.coverage, "han")
    if expected not in shortlist:
        return "shortlist"
    shortlist.sort(key=lambda label: int(get_template_indices(label)[0]))  # The order in a tie.
    costs = compute_match_costs(character, shortlist)
    if shortlist[costs.argmin()] == expected:
        return "correct"
    matcher, candidates = load_bundled_matcher(), character.get_candidate_strokes(STANDARD_TYPES)
    match = matcher.match_image(candidates, get_template_indices(expected))
    wide_match = match_templates(match.templates, match.images, matcher.cost_tables, _WIDE_BEAM)
    (wide_cost,) = load_bundled_score_model().compute_costs(compute_match_features(wide_match))
    if wide_cost < costs.min() - _COST_TOLERANCE:
        return "beam"
    return "score" if match.assignment.is_found.all() else "candidates"


def report_outcomes(labels_path: Path, sample_count: int) -> None:
    labels = {label for label in load_bundled_matcher().templates.labels if not label.isascii()}
    rows = [row for row in read_labels(labels_path) if row.label in labels][:sample_count]
    outcomes = Counter(
        diagnose_match(
            CharacterImage(extract_ink(compute_darkness(decode_image(row.path)))), row.label
        )
        for row in rows
    )
    summary = ", ".join(f"{name} {outcomes[name] / len(rows):.1%}" for name in OUTCOMES)
    print(f"{labels_path.parent.name}, {len(rows)} images: {summary}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=1000, help="images to read from each set")
    arguments = parser.parse_args()
    for path in arguments.labels:
        report_outcomes(path, arguments.sample)
