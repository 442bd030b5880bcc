"""The convolutional network of the Han classifier and the symbol embedder, in PyTorch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from fontnet.models.han_input import INPUT_SIZE


class Stage(NamedTuple):
    """A convolution that halves the resolution, and the layers that follow at that resolution."""

    channel_count: int
    plain_layer_count: int = 0


def build_encoder(stages: Sequence[Stage], embedding_length: int) -> nn.Sequential:
    """Return a network from (N, 1, INPUT_SIZE, INPUT_SIZE) to (N, `embedding_length`)."""
    model, input_count = nn.Sequential(), 1
    for channel_count, plain_layer_count in stages:
        model.extend(_make_layer(input_count, channel_count, 4 if input_count == 1 else 3, 2))
        for _ in range(plain_layer_count):
            model.extend(_make_layer(channel_count, channel_count))
        input_count = channel_count
    feature_count = (INPUT_SIZE >> len(stages)) ** 2 * input_count
    projection = nn.Linear(feature_count, embedding_length, bias=False)
    model.extend([nn.Flatten(), projection, nn.BatchNorm1d(embedding_length)])
    return model.to(memory_format=torch.channels_last)


def list_hidden_weights(model: nn.Sequential) -> list[torch.Tensor]:
    """Return the weight matrices of every module but the first and the last."""
    return [weight for weight in model[1:-1].parameters() if weight.ndim > 1]


def _make_layer(
    input_count: int, output_count: int, kernel_size: int = 3, stride: int = 1
) -> list[nn.Module]:
    convolution = nn.Conv2d(input_count, output_count, kernel_size, stride, 1, bias=False)
    return [convolution, nn.BatchNorm2d(output_count), nn.ReLU(inplace=True)]
