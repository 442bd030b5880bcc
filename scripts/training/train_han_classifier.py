"""Train the Han classifier on synthetic handwriting and font glyphs.

python -m scripts.training.train_han_classifier WORK_DIRECTORY [STEP_COUNT]
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from fontnet.core.paths import get_package_path
from fontnet.models.han_input import INPUT_SIZE, normalize_character
from scripts.synthesis.han_dataset import HanDataset
from scripts.training.architectures import Stage, build_encoder, list_hidden_weights
from scripts.training.onnx_export import export_onnx
from scripts.training.training_loop import read_completed_steps, train_model

BATCH_SIZE = 384
STAGES = (Stage(24), Stage(64, 1), Stage(128, 1), Stage(224))
EMBEDDING_LENGTH = 224


def main(work_directory: Path, step_count: int) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    checkpoint_path = work_directory / "han_classifier.pt"
    dataset = HanDataset(work_directory, seed=read_completed_steps(checkpoint_path))
    model = build_encoder(STAGES, EMBEDDING_LENGTH)
    model.append(nn.Linear(EMBEDDING_LENGTH, len(dataset.labels)))

    def compute_loss() -> torch.Tensor:
        images, labels = dataset.sample_batch(BATCH_SIZE)
        inputs = torch.from_numpy(np.array([*map(normalize_character, images)]))[:, None]
        with torch.autocast("cpu", torch.bfloat16):
            logits = model(inputs)
        return nn.functional.cross_entropy(logits.float(), torch.from_numpy(labels))

    def save_model() -> None:
        path = get_package_path("data/han_classifier.onnx")
        export_onnx(model, torch.zeros(1, 1, INPUT_SIZE, INPUT_SIZE), path)

    hidden_weights = list_hidden_weights(model)
    train_model(model, hidden_weights, compute_loss, step_count, checkpoint_path, save_model)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 12_000)
