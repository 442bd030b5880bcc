"""The architectures of the line recognizer and the text detector.

`fontnet.models.ocr_format` defines their inputs and outputs.
"""

import string
import unicodedata
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn
from torch.nn import functional

from fontnet.models.ocr_format import ALPHABET, COLUMN_WIDTH, LINE_HEIGHT

type Pair = tuple[int, int]

WORD_MODEL_PATH = Path(__file__).with_name("latin_line.onnx")
"""The line recognizer's initial weights. train_latin_recognizer writes them."""


def make_convolution(
    inputs: int, outputs: int, kernel: Pair = (3, 3), stride: Pair = (1, 1), dilation: int = 1
) -> nn.Sequential:
    """Return convolution, batch normalization and ReLU. `dilation` is horizontal."""
    padding = (kernel[0] - 1) // 2, dilation * (kernel[1] - 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, (1, dilation), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class ResidualBlock(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *make_convolution(channels, channels), *make_convolution(channels, channels)[:2]
        )

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return (maps + self.layers(maps)).relu()


def make_stage(inputs: int, outputs: int) -> nn.Sequential:
    """Return a convolution that halves the resolution, and a residual block."""
    return nn.Sequential(make_convolution(inputs, outputs, stride=(2, 2)), ResidualBlock(outputs))


def upsample_maps(maps: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(maps, scale_factor=2.0)


class LineRecognizer(nn.Module):  # type: ignore[misc]
    """The Latin word model's convolutions, with wider context, more classes and an ink mask."""

    def __init__(self, word_model: onnx.ModelProto) -> None:
        super().__init__()
        *layers, word_head = _load_convolutions(word_model)
        stem = nn.Conv2d(3, layers[0].out_channels, 4, 2, 1)
        stem.weight.data[:, :1], stem.weight.data[:, 1:] = layers[0].weight.data, 0
        stem.bias = layers[0].bias
        self.trunk = nn.ModuleList([stem, *layers[1:]])
        channels = word_head.in_channels
        self.context = nn.Sequential(
            *make_convolution(channels, 128, (1, 5), dilation=2), nn.Conv2d(128, channels, 1)
        )
        nn.init.zeros_(self.context[-1].weight)
        nn.init.zeros_(self.context[-1].bias)
        self.register_buffer("factors", _make_class_factors())
        self.column_head = nn.Conv2d(channels, self.factors.shape[1], 1)
        nn.init.zeros_(self.column_head.weight)
        self.column_head.weight.data[: word_head.out_channels] = word_head.weight.data
        self.column_head.bias.data[: word_head.out_channels] = word_head.bias.data
        self.column_head.bias.data[word_head.out_channels :] = -2
        self.from_columns = make_convolution(channels, 16 * 8, (1, 1))
        self.from_rows_8 = make_convolution(layers[3].out_channels, 16, (1, 1))
        self.mask_8 = make_convolution(16, 16)
        self.from_rows_16 = make_convolution(layers[1].out_channels, 16, (1, 1))
        self.mask_16 = make_convolution(16, 16)
        self.mask_head = nn.Conv2d(16, 2 * COLUMN_WIDTH, (3, 4), (1, 2), (1, 1))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        outputs = []
        for layer in self.trunk:
            outputs.append(maps := layer(maps).relu_())
        columns = maps + self.context(maps)
        rows_8 = self.from_columns(columns).reshape(len(maps), 16, 8, -1)
        rows_8 = self.mask_8(self.from_rows_8(outputs[3]) + rows_8)
        mask = self.mask_head(self.mask_16(self.from_rows_16(outputs[1]) + upsample_maps(rows_8)))
        mask = mask.reshape(len(maps), LINE_HEIGHT * COLUMN_WIDTH, 1, -1)
        return torch.cat([functional.conv2d(self.column_head(columns), self.factors), mask], dim=1)


def _load_convolutions(model: onnx.ModelProto) -> list[nn.Conv2d]:
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    layers = []
    for node in model.graph.node:
        if node.op_type == "Conv":
            _, name, bias_name = node.input
            weight = arrays[f"{name}_int8"] * arrays[f"{name}_scale"][:, None, None, None]
            options = {attribute.name: tuple(attribute.ints) for attribute in node.attribute}
            stride, padding = options.get("strides", 1), options.get("pads", (0, 0))[:2]
            layer = nn.Conv2d(weight.shape[1], len(weight), weight.shape[2:], stride, padding)
            layer.weight.data, layer.bias.data = map(torch.tensor, (weight, arrays[bias_name]))
            layers.append(layer)
    return layers


def _make_class_factors() -> torch.Tensor:
    """Return the 1 × 1 convolution that sums a base letter's logit and an accent's for a class.

    A rare accented letter then learns from every use of its base letter and of its accent. The
    first factors are the word model's outputs: letters and digits, the blank, and the box.
    """
    boxes = [f"box {index}" for index in range(4)]
    rows = [["blank"], *([*unicodedata.normalize("NFD", char)] for char in ALPHABET)]
    rows += [[name] for name in boxes]
    names = [*string.ascii_uppercase + string.ascii_lowercase + string.digits, "blank", *boxes]
    names = [*dict.fromkeys(names + [name for row in rows for name in row])]
    return torch.tensor([[float(name in row) for name in names] for row in rows])[..., None, None]


class TextDetector(nn.Module):  # type: ignore[misc]
    """A feature pyramid whose four output channels are the 2 × 2 kernel logits of a 4 × 4 cell."""

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Conv2d(2, 24, 6, 4, 1, bias=False)
        self.stride_4 = nn.Sequential(stem, nn.BatchNorm2d(24), nn.ReLU(), make_convolution(24, 24))
        self.stride_8 = make_stage(24, 40)
        self.stride_16 = make_stage(40, 64)
        self.stride_32 = make_stage(64, 64)
        self.merge_32 = make_convolution(64, 64, (1, 1))
        self.merge_16 = make_convolution(64, 40)
        self.merge_8 = make_convolution(40, 24)
        self.merge_4 = make_convolution(24, 16)
        self.kernel_head = nn.Conv2d(16, 4, 3, padding=1)
        nn.init.constant_(self.kernel_head.bias, -2.5)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        stride_4 = self.stride_4(images)
        stride_8 = self.stride_8(stride_4)
        stride_16 = self.stride_16(stride_8)
        maps = self.merge_32(self.stride_32(stride_16))
        maps = self.merge_16(stride_16 + upsample_maps(maps))
        maps = self.merge_8(stride_8 + upsample_maps(maps))
        return self.kernel_head(self.merge_4(stride_4 + upsample_maps(maps)))
