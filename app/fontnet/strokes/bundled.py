"""The packaged templates and the parameters that `scripts.training.train_stroke_matcher` fits."""

from functools import cache

import numpy as np

from fontnet.core.paths import get_package_path
from fontnet.strokes.templates import TemplateSet
lazy from fontnet.strokes.matcher import StrokeMatcher
lazy from fontnet.strokes.mixtures import Mixtures
lazy from fontnet.strokes.packed_templates import Refinement
lazy from fontnet.strokes.prefilter import Prefilter
lazy from fontnet.strokes.scoring import ScoreModel

TEMPLATES_PATH = get_package_path("data/examples.npz")
PARAMETERS_PATH = get_package_path("data/matching.npz")
PREFILTER_PATH = get_package_path("data/stroke_prefilter.npz")
SCORE_MODEL_PATH = get_package_path("data/stroke_costs.npz")
TAUGHT_SCORE_MODEL_PATH = get_package_path("data/taught_stroke_costs.npz")


@cache
def load_bundled_templates() -> TemplateSet:
    """Return a template for each Han character and kana, then several for each Latin one."""
    return TemplateSet.read_file(TEMPLATES_PATH)


@cache
def load_bundled_mixtures() -> Mixtures:
    with np.load(PARAMETERS_PATH) as stored:
        return Mixtures(*(stored[f"mixtures.{name}"] for name in Mixtures._fields))


@cache
def load_bundled_matcher() -> StrokeMatcher:
    with np.load(PARAMETERS_PATH) as stored:
        arrays = [stored[f"refinement.{name}"].astype(np.float32) for name in Refinement._fields]
    return StrokeMatcher(load_bundled_templates(), load_bundled_mixtures(), Refinement(*arrays))


@cache
def load_bundled_prefilter() -> Prefilter:
    return Prefilter.read_file(PREFILTER_PATH)


@cache
def load_bundled_score_model() -> ScoreModel:
    return ScoreModel.read_file(SCORE_MODEL_PATH)


@cache
def load_taught_score_model() -> ScoreModel:
    """Return the model for templates that were extracted from one image or drawing."""
    return ScoreModel.read_file(TAUGHT_SCORE_MODEL_PATH)


def save_bundled_parameters(mixtures: Mixtures, refinement: Refinement) -> None:
    """Overwrite the packaged parameters. The large arrays are stored in half precision."""
    arrays = {f"mixtures.{name}": array for name, array in mixtures._asdict().items()} | {
        f"refinement.{name}": array.astype(np.float16)
        for name, array in refinement._asdict().items()
    }
    np.savez_compressed(PARAMETERS_PATH, allow_pickle=False, **arrays)
