"""Measures the reduction of ONNX models."""
