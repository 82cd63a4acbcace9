"""Takes a model as its owner has it: imports it, and chooses its inputs."""
