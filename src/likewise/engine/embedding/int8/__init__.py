"""The fast CPU engine: a model converted to int8, and run on ONNX Runtime."""
