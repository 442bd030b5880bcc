"""The neural networks: their ONNX files, their input normalization and their output classes."""
