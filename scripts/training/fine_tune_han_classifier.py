"""Continue training the Han classifier from an exported model, on one CPU core.

    python -m scripts.training.fine_tune_han_classifier WORK_DIRECTORY INITIAL.onnx SECONDS

An interrupted run resumes from its checkpoint in WORK_DIRECTORY.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from fontnet.models.han_classifier import MODEL_PATH
from fontnet.models.han_input import INPUT_SIZE, normalize_character
from scripts.synthesis.han_dataset import HanDataset, Image
from scripts.training.architectures import build_encoder, list_hidden_weights
from scripts.training.average_han_classifiers import read_layers
from scripts.training.onnx_export import export_onnx
from scripts.training.train_han_classifier import EMBEDDING_LENGTH, STAGES
from scripts.training.training_loop import read_completed_steps, train_model

BATCH_SIZE = 256
_FROZEN_MODULE_COUNT = 6
"""The first two convolutions detect edges and are not trained, which saves their backward pass."""
_ROW_NORM = 8.0
"""Hidden weights are scaled to this norm per output channel, which sets Muon's relative step."""
_ADAM_RATE, _MUON_RATE = 3e-4, 0.017
"""The first is low because each class is seen only about a hundred times."""
_MAX_STEP_COUNT = 10**6

type Layer = tuple[torch.Tensor, torch.Tensor]
"""Weights and biases."""


def make_inputs(images: list[Image]) -> torch.Tensor:
    return torch.from_numpy(np.array([*map(normalize_character, images)]))[:, None]


def load_encoder(encoder: nn.Sequential, layers: list[Layer], inputs: torch.Tensor) -> None:
    """Make `encoder` compute `layers`, with batch normalization statistics from `inputs`."""
    remaining, features = iter(layers), inputs
    for module in encoder.eval():
        if isinstance(module, nn.Conv2d | nn.Linear):
            weight, bias = next(remaining)
            gains = weight.flatten(1).norm(dim=1) / _ROW_NORM + 1e-12
            module.weight.copy_(weight / gains.view(-1, *[1] * (weight.ndim - 1)))
        elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            variance, mean = torch.var_mean(features.transpose(0, 1).flatten(1), dim=1)
            module.running_mean.copy_(mean)
            module.running_var.copy_(variance)
            module.weight.copy_(gains * (variance + module.eps).sqrt())
            module.bias.copy_(bias + gains * mean)
        features = module(features)


def main(work_directory: Path, initial_path: Path, seconds: float) -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    checkpoint_path = work_directory / "han_fine_tuning.pt"
    dataset = HanDataset(work_directory, seed=1000 + read_completed_steps(checkpoint_path))
    *hidden_layers, output_layer = (
        (torch.tensor(weight), torch.tensor(bias)) for weight, bias in read_layers(initial_path)
    )
    model = build_encoder(STAGES, EMBEDDING_LENGTH)
    classifier = nn.Linear(EMBEDDING_LENGTH, len(dataset.labels))
    with torch.no_grad():
        load_encoder(model, hidden_layers, make_inputs(dataset.sample_batch(512)[0]))
        weight, bias = output_layer
        classifier.weight.copy_(weight)
        classifier.bias.copy_(bias)
    model.append(classifier).train()
    model[:_FROZEN_MODULE_COUNT].requires_grad_(False).eval()

    def compute_loss() -> torch.Tensor:
        images, labels = dataset.sample_batch(BATCH_SIZE)
        return nn.functional.cross_entropy(model(make_inputs(images)), torch.from_numpy(labels))

    def save_model() -> None:
        export_onnx(model, torch.zeros(1, 1, INPUT_SIZE, INPUT_SIZE), MODEL_PATH)

    hidden = [weight for weight in list_hidden_weights(model) if weight.requires_grad]
    train_model(
        model,
        hidden,
        compute_loss,
        _MAX_STEP_COUNT,
        checkpoint_path,
        save_model,
        seconds,
        _ADAM_RATE,
        _MUON_RATE,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
