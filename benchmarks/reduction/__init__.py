"""iree-triage beside other reducers. Run it with `python -m benchmarks.reduction`."""
