"""Train the model that classifies one Latin letter or digit.

    python -m scripts.training.train_latin_recognizer WORK_DIRECTORY [STEP_COUNT]

Its convolutions are shared with a second head that reads words, which becomes the starting
point of train_ocr's line recognizer. An interrupted run resumes from the
checkpoint in WORK_DIRECTORY.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from fontnet.core.paths import get_package_path
from fontnet.models.latin_recognizer import INPUT_HEIGHT, LETTER_CLASS_COUNT, LETTER_COUNT
from fontnet.models.ocr_format import COLUMN_WIDTH
from scripts.synthesis.latin_dataset import LatinDataset
from scripts.synthesis.latin_words import make_row_batch
from scripts.training.ocr_networks import WORD_MODEL_PATH
from scripts.training.onnx_export import export_onnx
from scripts.training.training_loop import read_completed_steps, train_model

CONVOLUTIONS = (
    (24, (4, 4), (2, 2), (1, 1)),
    (32, (3, 3), (1, 1), (1, 1)),
    (64, (3, 3), (2, 2), (1, 1)),
    (64, (3, 3), (1, 1), (1, 1)),
    (112, (3, 3), (2, 1), (1, 1)),
    (112, (3, 3), (1, 1), (1, 1)),
    (176, (4, 3), (1, 1), (0, 1)),
    (176, (1, 5), (1, 1), (0, 2)),
)
"""Output channels, kernel size, stride and padding."""
CTC_BLANK = LETTER_COUNT
LETTERS_PER_STEP, ROWS_PER_STEP = 44, 9
"""Synthesis costs as much as a training step, so as many again are replayed from earlier steps."""
REPLAY_CAPACITY = 1000
DEFAULT_STEP_COUNT = 18_000


def make_model() -> nn.ModuleDict:
    """Return the letter and line networks, which differ in batch normalization and last layer."""
    channels = [1, *(layer[0] for layer in CONVOLUTIONS)]
    convolutions = [
        nn.Conv2d(inputs, *layer, bias=False)
        for inputs, layer in zip(channels, CONVOLUTIONS, strict=False)
    ]

    def make_network(head: nn.Module) -> nn.Sequential:
        network = nn.Sequential()
        for convolution in convolutions:
            network.extend([convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU()])
        return network.append(head)

    letter_head = nn.Conv2d(channels[-1], LETTER_CLASS_COUNT, (1, INPUT_HEIGHT // COLUMN_WIDTH))
    line_head = nn.Conv2d(channels[-1], CTC_BLANK + 1 + 4, 1)
    networks = {"letter": make_network(letter_head), "line": make_network(line_head)}
    return nn.ModuleDict(networks).to(memory_format=torch.channels_last)


def generate_batches(dataset: LatinDataset) -> Iterator[list[torch.Tensor]]:
    replay_buffer: list[tuple[NDArray[Any], ...]] = []
    while True:
        letters = dataset.make_letter_batch(LETTERS_PER_STEP)
        fresh: tuple[NDArray[Any], ...] = (*letters, *make_row_batch(dataset, ROWS_PER_STEP))
        replay_buffer.append(fresh)
        index = dataset.rng.integers(len(replay_buffer))
        is_full = len(replay_buffer) > REPLAY_CAPACITY
        replayed = replay_buffer.pop(index) if is_full else replay_buffer[index]
        yield [torch.from_numpy(np.concatenate(pair)) for pair in zip(fresh, replayed, strict=True)]


def compute_loss(model: nn.ModuleDict, batch: list[torch.Tensor]) -> torch.Tensor:
    letters, letter_classes, rows, labels, label_counts, column_labels, column_boxes = batch
    letter_logits = model["letter"](letters[:, None]).flatten(1)
    letter_loss = functional.cross_entropy(letter_logits, letter_classes, label_smoothing=0.01)
    columns = model["line"](rows[:, None])[:, :, 0].transpose(1, 2)
    log_probs = columns[..., : CTC_BLANK + 1].log_softmax(2).transpose(0, 1)
    column_counts = torch.full_like(label_counts, columns.shape[1])
    ctc_loss = functional.ctc_loss(
        log_probs, labels, column_counts, label_counts, CTC_BLANK, "sum", zero_infinity=True
    )
    has_letter = column_labels >= 0
    outputs = columns[has_letter]
    class_loss = functional.cross_entropy(outputs[:, :CTC_BLANK], column_labels[has_letter])
    box_loss = functional.smooth_l1_loss(outputs[:, -4:], column_boxes[has_letter], beta=0.05)
    return letter_loss + ctc_loss / len(labels) + 0.3 * class_loss + 2 * box_loss


def save_model(model: nn.ModuleDict) -> None:
    example_input = torch.zeros(1, 1, INPUT_HEIGHT, INPUT_HEIGHT)
    letter_path = get_package_path("data/latin_letter.onnx")
    export_onnx(model["letter"], example_input, letter_path, {0: "batch"})
    export_onnx(model["line"], example_input, WORD_MODEL_PATH, {3: "width"})


def main(work_directory: Path, step_count: int) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    checkpoint_path, model = work_directory / "latin_recognizer.pt", make_model()
    batches = generate_batches(LatinDataset(work_directory, read_completed_steps(checkpoint_path)))
    train_model(
        model,
        [layer.weight for layer in model["letter"][1:-1] if isinstance(layer, nn.Conv2d)],
        lambda: compute_loss(model, next(batches)),
        step_count,
        checkpoint_path,
        lambda: save_model(model),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else DEFAULT_STEP_COUNT)
