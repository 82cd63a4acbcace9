"""How candidates become cases: a file for each thing that is reduced."""
