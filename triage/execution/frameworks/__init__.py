"""onnxruntime, PyTorch and XLA, each in a worker process that is given programs as IR."""
