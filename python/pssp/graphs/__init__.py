"""Writing ONNX graphs: the builder, and the conversion of ESM-2."""
