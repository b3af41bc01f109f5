"""The model: change, finding, outcome and newness. No I/O."""
