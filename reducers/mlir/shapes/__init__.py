"""Changes the dimensions of tensors while the program stays well-formed."""
