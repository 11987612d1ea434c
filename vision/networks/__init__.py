"""The pretrained networks, rewritten from their published weights as quick ONNX graphs."""
