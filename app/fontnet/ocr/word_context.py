"""Resolving look-alikes such as O, o and 0 from the rest of their word.

Each word is a Markov chain over capitals, small letters and digits, which mostly keep together.
The forward-backward algorithm gives each character's posterior distribution.
"""

import math

import numpy as np

from fontnet.ocr.protocols import Reading

_TRANSITIONS = np.array(
    [[1, 0.08, 0.02, 0.3], [0.03, 1, 0.02, 0.3], [0.04, 0.04, 1, 0.3], [0.3, 0.3, 0.3, 0.3]]
)
"""Relative weights from and to a capital, a small letter, a digit and any other character."""
_FIRST_TRANSITIONS = np.maximum(_TRANSITIONS, np.outer([1, 0, 0, 0], [0, 1, 0, 0]))
"""A word's first letter may be its only capital."""
_CERTAIN_LOG_PROB = -1e-3
"""No context overturns a character that is this probable."""


def apply_word_context(reading: Reading) -> Reading:
    """Return `reading` with its alternatives and its text revised."""
    remaining, words, alternatives = iter(reading.alternatives), [], []
    for word in reading.text.split():
        revised = _revise_word([next(remaining) for _ in word])
        alternatives += revised
        words.append("".join(next(iter(options)) for options in revised))
    return reading._replace(text=" ".join(words), alternatives=alternatives)


def _classify_char(char: str) -> int:
    return 0 if char.isupper() else 1 if char.islower() else 2 if char.isdigit() else 3


def _revise_word(alternatives: list[dict[str, float]]) -> list[dict[str, float]]:
    if all(next(iter(options.values())) > _CERTAIN_LOG_PROB for options in alternatives):
        return alternatives
    emissions = np.full((len(alternatives), len(_TRANSITIONS)), 1e-9)
    for emission, options in zip(emissions, alternatives, strict=True):
        for char, log_prob in options.items():
            emission[_classify_char(char)] += math.exp(log_prob)
    transitions = [_FIRST_TRANSITIONS] + [_TRANSITIONS] * len(alternatives)
    forward, backward = np.ones_like(emissions), np.ones_like(emissions)
    for index in range(len(alternatives) - 1):
        weights = (forward[index] * emissions[index]) @ transitions[index]
        forward[index + 1] = weights / weights.sum()
    for index in reversed(range(len(alternatives) - 1)):
        weights = transitions[index] @ (backward[index + 1] * emissions[index + 1])
        backward[index] = weights / weights.sum()
    revised = []
    for options, prior, emission in zip(alternatives, forward * backward, emissions, strict=True):
        log_prior = np.log(prior / (prior @ emission))
        scores = {char: options[char] + float(log_prior[_classify_char(char)]) for char in options}
        revised.append(dict(sorted(scores.items(), key=lambda item: -item[1])))
    return revised
