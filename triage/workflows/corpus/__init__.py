"""Have we seen it? Does it still fail? See `add.add` and `sweep.sweep`."""
