"""What is computed from taught examples, cached so that teaching one more recomputes no other."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fontnet.core.disk_cache import compute_cache_key, load_or_compute_arrays
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.models.runtime import FloatArray
from fontnet.models.symbol_embedder import MODEL_PATH, embed_symbol
from fontnet.recognition.examples_file import TaughtExample
lazy from fontnet.strokes.bundled import load_bundled_mixtures
lazy from fontnet.strokes.candidates import CandidateStrokes, grow_candidates
lazy from fontnet.strokes.matcher import StrokeMatcher
lazy from fontnet.strokes.packed_templates import Refinement
lazy from fontnet.strokes.prefilter import describe_image
lazy from fontnet.strokes.segments import Segments, find_segments
lazy from fontnet.strokes.stroke_types import ALL_TYPES
lazy from fontnet.strokes.template_extraction import extract_image_template, extract_pen_template
lazy from fontnet.strokes.templates import Template, TemplateSet
lazy from fontnet.strokes.training import run_em_step

_EM_STEP_COUNT = 2
_MEAN_CHUNK_LENGTH = 16
"""The mean number of examples whose embeddings share a cache entry."""
_MAX_SMALL_ENTRIES = 20_000
"""The capacity for descriptors and embeddings, which take up to 2 kB each."""
_MAX_LARGE_ENTRIES = 400
"""The capacity for segments, candidate strokes and matchers, which take about 100 kB each."""


class RefinedMatcher(NamedTuple):
    matcher: StrokeMatcher
    """It has one template."""
    log_likelihoods: list[float]
    """The mean log likelihood of a stroke of the training images, before each EM step."""


class ExampleFeatureCache:
    """Thread-safe LRU caches, keyed by the examples' contents."""

    def __init__(self) -> None:
        self._embeddings: ComputeOnceCache[FloatArray] = ComputeOnceCache(_MAX_SMALL_ENTRIES)
        self._descriptors: ComputeOnceCache[FloatArray] = ComputeOnceCache(_MAX_SMALL_ENTRIES)
        self._segments: ComputeOnceCache[Segments] = ComputeOnceCache(_MAX_LARGE_ENTRIES)
        self._candidates: ComputeOnceCache[CandidateStrokes] = ComputeOnceCache(_MAX_LARGE_ENTRIES)
        self._matchers: ComputeOnceCache[RefinedMatcher] = ComputeOnceCache(_MAX_LARGE_ENTRIES)

    def get_embeddings(self, examples: Sequence[TaughtExample]) -> FloatArray:
        """Return a unit vector for each of `examples`. They are also cached on disk."""
        return np.concatenate([*map(self._get_chunk_embeddings, _split_into_chunks(examples))])

    def get_descriptor(self, example: TaughtExample) -> FloatArray:
        return self._descriptors.get_or_compute(
            example.png, lambda: describe_image(example.decode_coverage())
        )

    def get_candidates(self, example: TaughtExample) -> CandidateStrokes:
        return self._candidates.get_or_compute(
            example.png, lambda: grow_candidates(self._get_segments(example), ALL_TYPES)
        )

    def get_matcher(
        self, example: TaughtExample, training_examples: Sequence[TaughtExample]
    ) -> RefinedMatcher:
        """Return a matcher for the template of `example`, refined by EM on `training_examples`."""

        def refine_template() -> RefinedMatcher:
            templates = TemplateSet.from_templates([self._extract_template(example)])
            mixtures, refinement = load_bundled_mixtures(), Refinement.create_initial(templates)
            samples = [(0, self.get_candidates(other)) for other in training_examples]
            log_likelihoods = []
            for _ in range(_EM_STEP_COUNT if samples else 0):
                mixtures, refinement, log_likelihood = run_em_step(
                    templates, mixtures, refinement, samples
                )
                log_likelihoods.append(log_likelihood)
            return RefinedMatcher(StrokeMatcher(templates, mixtures, refinement), log_likelihoods)

        pngs = (item.png for item in (example, *training_examples))
        key = example.label, repr(example.strokes), *pngs
        return self._matchers.get_or_compute(key, refine_template)

    def _get_segments(self, example: TaughtExample) -> Segments:
        return self._segments.get_or_compute(
            example.png, lambda: find_segments(example.decode_coverage())
        )

    def _extract_template(self, example: TaughtExample) -> Template:
        if example.strokes:
            strokes = [np.array(stroke, np.float32) for stroke in example.strokes]
            return extract_pen_template(example.label, strokes)
        return extract_image_template(example.label, self._get_segments(example))

    def _get_chunk_embeddings(self, chunk: Sequence[TaughtExample]) -> FloatArray:
        key = compute_cache_key([_hash_embedder(), *(example.png for example in chunk)])

        def compute_arrays() -> dict[str, FloatArray]:
            coverages = (example.decode_coverage() for example in chunk)
            return {"embeddings": np.array([*map(embed_symbol, coverages)])}

        return self._embeddings.get_or_compute(
            key, lambda: load_or_compute_arrays(key, compute_arrays)["embeddings"], len(chunk)
        )


def _split_into_chunks(examples: Sequence[TaughtExample]) -> Iterator[Sequence[TaughtExample]]:
    """Content-defined chunking: adding or removing an example leaves the other chunks equal."""
    start = 0
    for stop, example in enumerate(examples, 1):
        if zlib.crc32(example.png) % _MEAN_CHUNK_LENGTH == 0 or stop == len(examples):
            yield examples[start:stop]
            start = stop


@cache
def _hash_embedder() -> bytes:
    return compute_cache_key([MODEL_PATH.read_bytes()]).encode()
