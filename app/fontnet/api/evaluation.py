"""Measuring how accurately labelled images are classified."""

import time
from dataclasses import dataclass, field
lazy from statistics import fmean, median

from fontnet.api.examples import Labels, read_labelled_images
from fontnet.api.images import classify, load_classifier
from fontnet.core.errors import FontnetError
from fontnet.core.options import Method, Script
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.recognition.results import Classification
lazy from fontnet.api.collection import PathLike


@dataclass
class Outcome:
    """The classification of one labelled image, or the error that prevented it."""

    image: str
    label: str
    classification: Classification | None = None
    error: str | None = None

    @property
    def predictions(self) -> list[str]:
        """The candidate labels, best first."""
        return [c.char for c in self.classification.candidates] if self.classification else []

    @property
    def prediction(self) -> str:
        """The best label, or an empty string after an error."""
        return next(iter(self.predictions), "")


@dataclass
class Evaluation:
    """Fractions of all the images. An image that cannot be read counts as wrong."""

    outcomes: list[Outcome] = field(repr=False)
    accuracy: float
    caseless_accuracy: float
    among_candidates: float
    sure: float
    milliseconds: float
    """The median time per image."""


def evaluate(
    labels: Labels,
    script: Script | None = None,
    examples: PathLike | None = None,
    top: int = 5,
    method: Method = "combined",
    progress: ProgressCallback = ignore_progress,
) -> Evaluation:
    """Classify labelled images, and count the correct predictions.

    Parameters
    ----------
    labels
        A labels file, or pairs of an image and its label.
    script, examples, top, method
        As for `classify`.
    progress
        Called with the stage, the steps done and the total.
    """
    classifier = None if examples is None else load_classifier(examples)
    if not (rows := read_labelled_images(labels)):
        raise FontnetError("there is no image to evaluate")
    outcomes, durations = [], []
    for index, (name, image, label) in enumerate(rows):
        progress("Classifying", index, len(rows))
        start_time = time.perf_counter()
        try:
            outcomes.append(Outcome(name, label, classify(image, script, classifier, top, method)))
        except FontnetError as error:
            outcomes.append(Outcome(name, label, error=str(error)))
        durations.append(time.perf_counter() - start_time)
    return Evaluation(
        outcomes,
        accuracy=fmean(o.prediction == o.label for o in outcomes),
        caseless_accuracy=fmean(o.prediction.casefold() == o.label.casefold() for o in outcomes),
        among_candidates=fmean(o.label in o.predictions for o in outcomes),
        sure=fmean(bool(o.classification and o.classification.sure) for o in outcomes),
        milliseconds=1000 * median(durations),
    )
