"""Train the built-in line recognizer or text detector on synthetic images, on one CPU core.

    python -m scripts.training.train_ocr MODEL CORPUS.zip WORK_DIRECTORY [--seconds SECONDS]

CORPUS.zip comes from scripts.data.build_ocr_corpus. The detector starts from random weights, and
the recognizer from the word model that train_latin_recognizer writes. An interrupted run resumes
from the checkpoint in WORK_DIRECTORY.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from fontnet.core.paths import get_package_path
from fontnet.models.ocr_format import (
    BOX_CHANNELS,
    CLASS_COUNT,
    COLUMN_WIDTH,
    LINE_HEIGHT,
    MASK_CHANNELS,
    compute_edge_features,
)
from scripts.synthesis.line_dataset import PIXEL_SCALE, ROW_DTYPE, LineDataset
from scripts.synthesis.page_dataset import BACKGROUND_WEIGHT, PAGE_DTYPE, PageDataset
from scripts.synthesis.text_corpus import TextCorpus
from scripts.training.ocr_networks import WORD_MODEL_PATH, LineRecognizer, TextDetector
from scripts.training.onnx_export import export_onnx
from scripts.training.training_loop import train_model

type Batch = dict[str, torch.Tensor]

_COLUMN_CLASS_WEIGHT, _BOX_WEIGHT, _MASK_WEIGHT = 0.3, 1.5, 2.0
_ROWS_PER_BATCH, _PAGES_PER_BATCH = 8, 4
_FINE_TUNING_RATES = {"adam_rate": 0.003, "muon_rate": 0.003}
_BATCHES_PER_CHUNK, _REPLAY_CAPACITY = 8, 300


def compute_recognizer_loss(model: nn.Module, batch: Batch) -> torch.Tensor:
    outputs = model((batch["image"] / PIXEL_SCALE).contiguous(memory_format=torch.channels_last))[
        :, :, 0
    ]
    row_count, _, column_count = outputs.shape
    labels, column_classes = batch["labels"].long(), batch["column_classes"].long()
    label_counts = (labels > 0).sum(dim=1)
    log_probs = outputs[:, :CLASS_COUNT].permute(2, 0, 1).log_softmax(2)
    input_lengths = torch.full((row_count,), column_count)
    ctc_loss = functional.ctc_loss(
        log_probs, labels, input_lengths, label_counts.cpu(), reduction="sum", zero_infinity=True
    )
    # Classifying each column makes a character's CTC peak fall inside its box.
    class_loss = functional.cross_entropy(
        outputs[:, 1:CLASS_COUNT], column_classes - 1, ignore_index=-1
    )
    box_errors = functional.smooth_l1_loss(
        outputs[:, BOX_CHANNELS].transpose(1, 2),
        batch["column_boxes"].float(),
        reduction="none",
        beta=0.05,
    )
    has_box = column_classes > 1  # Class 1 is the space.
    mask = batch["mask"].reshape(row_count, LINE_HEIGHT // 2, 2, column_count, COLUMN_WIDTH)
    mask = mask.permute(0, 2, 4, 1, 3).reshape(row_count, -1, column_count) / 255
    return (
        ctc_loss / label_counts.sum()
        + _COLUMN_CLASS_WEIGHT * class_loss
        + _BOX_WEIGHT * (box_errors.mean(dim=2) * has_box).sum() / has_box.sum()
        + _MASK_WEIGHT
        * functional.binary_cross_entropy_with_logits(outputs[:, MASK_CHANNELS], mask)
    )


def compute_detector_loss(model: nn.Module, batch: Batch) -> torch.Tensor:
    features = np.array([compute_edge_features(image) for image in batch["image"].numpy()])
    outputs = model(torch.from_numpy(features).contiguous(memory_format=torch.channels_last))
    logits = functional.pixel_shuffle(outputs, 2)[:, 0]
    kernels, weights = batch["kernels"] / 255, batch["weights"] / BACKGROUND_WEIGHT
    probabilities = logits.sigmoid()
    dice = 2 * (weights * probabilities * kernels).sum()
    dice = dice / ((weights * (probabilities**2 + kernels**2)).sum() + 1)
    return 4 * functional.binary_cross_entropy_with_logits(logits, kernels, weights) + 1 - dice


def generate_batches(
    fill_records: Callable[[NDArray[np.void]], None], dtype: np.dtype[np.void], batch_size: int
) -> Iterator[Batch]:
    """Yield batches of which a quarter is replayed from earlier ones, to save on synthesis."""
    rng, replay_buffer = np.random.default_rng(0), []
    while True:
        records = np.zeros(_BATCHES_PER_CHUNK * batch_size * 3 // 4, dtype)
        fill_records(records)
        for fresh in np.split(records, _BATCHES_PER_CHUNK):
            replay_buffer.append(fresh)
            index = rng.integers(len(replay_buffer))
            is_full = len(replay_buffer) > _REPLAY_CAPACITY
            replayed = replay_buffer.pop(index) if is_full else replay_buffer[index]
            batch = np.concatenate([fresh, replayed[: batch_size // 4]])
            yield {name: torch.from_numpy(batch[name].copy()) for name in dtype.names or ()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("line_recognizer", "text_detector"))
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("--seconds", type=float, default=2280)
    parser.add_argument("--max-font-files", type=int, default=600)
    arguments = parser.parse_args()
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    corpus = TextCorpus(arguments.corpus, arguments.max_font_files)
    if arguments.model == "text_detector":
        model, compute_loss, rates = TextDetector(), compute_detector_loss, {}
        batches = generate_batches(PageDataset(corpus).fill_records, PAGE_DTYPE, _PAGES_PER_BATCH)
    else:
        model, compute_loss = LineRecognizer(onnx.load(WORD_MODEL_PATH)), compute_recognizer_loss
        rates = _FINE_TUNING_RATES
        batches = generate_batches(LineDataset(corpus).fill_records, ROW_DTYPE, _ROWS_PER_BATCH)
    model = model.to(memory_format=torch.channels_last)
    stem, *weights = (layer.weight for layer in model.modules() if isinstance(layer, nn.Conv2d))
    heads = [layer.weight for layer in model.children() if isinstance(layer, nn.Conv2d)]
    example_input = torch.zeros(1, stem.shape[1], LINE_HEIGHT, 96)
    dynamic_axes = {3: "width"} | ({2: "height"} if isinstance(model, TextDetector) else {})
    path = get_package_path(f"data/{arguments.model}.onnx")
    train_model(
        model,
        [weight for weight in weights if all(weight is not head for head in heads)],
        lambda: compute_loss(model, next(batches)),
        sys.maxsize,
        arguments.work_directory / f"{arguments.model}.pt",
        lambda: export_onnx(model, example_input, path, dynamic_axes),
        arguments.seconds,
        **rates,
    )


if __name__ == "__main__":
    main()
