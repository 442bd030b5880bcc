"""Decoding the output of a network trained with connectionist temporal classification (CTC).

The network gives each column of a line a distribution over a blank (class 0) and the alphabet. A
text is the likeliest classes with repeats merged and blanks dropped (Graves et al., 2006).
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import Reading

_ALTERNATIVE_COUNT = 5
MIN_PROBABILITY = 1e-12


def decode_columns(
    probabilities: FloatArray, alphabet: Sequence[str], column_centres: FloatArray
) -> Reading:
    """Decode greedily, with single spaces between words and none at either end.

    Parameters
    ----------
    probabilities
        (column_count, 1 + len(alphabet)).
    column_centres
        (column_count,) x coordinates, from which the characters' positions are taken.
    """
    classes = probabilities.argmax(axis=1)
    best = probabilities[np.arange(len(classes)), classes]
    run_labels = np.cumsum(np.diff(classes, prepend=-1) != 0)
    by_run = np.lexsort((-best, run_labels))
    peaks = by_run[np.diff(run_labels, prepend=0) > 0]
    peaks = peaks[classes[peaks] > 0]
    text = "".join(alphabet[label - 1] for label in classes[peaks])
    peaks = peaks[np.array([not char.isspace() for char in text], np.bool_)]
    rows = probabilities[peaks, 1:]
    count = min(_ALTERNATIVE_COUNT, len(alphabet))
    top_indices = np.argpartition(-rows, count - 1, axis=1)[:, :count]
    top_probabilities = np.take_along_axis(rows, top_indices, 1) / rows.sum(axis=1, keepdims=True)
    top_log_probs = np.log(top_probabilities + MIN_PROBABILITY).tolist()
    alternatives, confidences = [], []
    for peak, indices, log_probs in zip(peaks, top_indices.tolist(), top_log_probs, strict=True):
        ranked = sorted(zip(log_probs, indices, strict=True), reverse=True)
        options = {
            alphabet[index]: value for value, index in ranked if not alphabet[index].isspace()
        }
        alternatives.append(options)
        # The confidence in a letter includes the probability of its other case.
        char, log_prob = next(iter(options.items()))
        other_case = options.get(char.swapcase() if char.swapcase() != char else "", -math.inf)
        confidences.append(best[peak] * (1 + math.exp(other_case - log_prob)))
    return Reading(
        " ".join(text.split()),
        alternatives,
        np.array(confidences, np.float32),
        column_centres[peaks].astype(np.float32),
    )


def align_labels(
    blank_log_probs: FloatArray, label_log_probs: FloatArray
) -> NDArray[np.intp] | None:
    """Find the likeliest path that emits a given sequence of labels, by the Viterbi algorithm.

    Unlike in training, no blank is needed between equal labels.

    Parameters
    ----------
    blank_log_probs
        (column_count,).
    label_log_probs
        (column_count, label_count): of each label in the sequence, in each column.

    Returns
    -------
    For each label, the column of the path in which it is likeliest. None if there are fewer
    columns than labels.
    """
    column_count, label_count = label_log_probs.shape
    if column_count < label_count:
        return None
    # Even states are blanks, and state 2i + 1 is label i.
    emissions = np.empty((column_count, 2 * label_count + 1), np.float32)
    emissions[:, ::2], emissions[:, 1::2] = blank_log_probs[:, None], label_log_probs
    # Two columns of padding let each state read the two before it.
    scores = np.full((column_count + 1, emissions.shape[1] + 2), -np.inf, np.float32)
    scores[0, 2] = 0
    # A tie goes to the path with a blank between labels, and no label can be skipped.
    skip_scores = np.resize(np.array([-np.inf, -1], np.float32), emissions.shape[1])
    for column, previous in enumerate(scores[:-1]):
        best = np.maximum(np.maximum(previous[2:], previous[1:-1]), previous[:-2] + skip_scores)
        np.add(best, emissions[column], out=scores[column + 1, 2:])
    state = 2 * label_count - int(scores[-1, -2] > scores[-1, -1])
    peaks = np.full(label_count, -1)
    for column in reversed(range(column_count)):
        label = state // 2
        if state % 2 and (
            peaks[label] < 0 or emissions[column, state] > emissions[peaks[label], state]
        ):
            peaks[label] = column
        skip, advance, stay = scores[column, state : state + 3].tolist()
        options = [stay, advance, skip + float(skip_scores[state])]
        state -= options.index(max(options))
    return peaks
