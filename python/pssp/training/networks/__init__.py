"""The networks. Each layer's `call` trains it in Keras, and its `export` writes the same in ONNX."""
