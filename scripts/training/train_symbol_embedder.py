"""Train the network that embeds symbols for few-shot classification.

    python -m scripts.training.train_symbol_embedder WORK_DIRECTORY [STEP_COUNT]

The loss is contrastive: each symbol is drawn twice, and each copy must select the other among
the symbols of a few alphabets. An interrupted run resumes from its checkpoint in WORK_DIRECTORY.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from fontnet.models.han_input import INPUT_SIZE, normalize_character
from fontnet.models.symbol_embedder import MODEL_PATH
from scripts.synthesis.symbol_dataset import SymbolDataset
from scripts.training.architectures import Stage, build_encoder, list_hidden_weights
from scripts.training.onnx_export import export_onnx
from scripts.training.training_loop import read_completed_steps, train_model

ALPHABETS_PER_BATCH, SYMBOLS_PER_ALPHABET = 4, 32
STAGES = (Stage(16), Stage(48, 1), Stage(96, 1), Stage(160))
EMBEDDING_LENGTH = 192
_INVERSE_TEMPERATURE = 10


def main(work_directory: Path, step_count: int) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    checkpoint_path = work_directory / "symbol_embedder.pt"
    model = build_encoder(STAGES, EMBEDDING_LENGTH)
    dataset = SymbolDataset(work_directory, seed=read_completed_steps(checkpoint_path))

    def compute_loss() -> torch.Tensor:
        inputs = [
            normalize_character(image)
            for _ in range(ALPHABETS_PER_BATCH)
            for pair in dataset.sample_pairs(SYMBOLS_PER_ALPHABET)
            for image in pair
        ]
        with torch.autocast("cpu", torch.bfloat16):
            outputs = model(torch.from_numpy(np.array(inputs))[:, None])
        embeddings = functional.normalize(outputs.float())
        logits = _INVERSE_TEMPERATURE * embeddings @ embeddings.T - 1e4 * torch.eye(len(inputs))
        return functional.cross_entropy(logits, torch.arange(len(inputs)) ^ 1)

    def save_model() -> None:
        export_onnx(model, torch.zeros(1, 1, INPUT_SIZE, INPUT_SIZE), MODEL_PATH)

    hidden_weights = list_hidden_weights(model)
    train_model(model, hidden_weights, compute_loss, step_count, checkpoint_path, save_model)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 4_000)
