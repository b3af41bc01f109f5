"""One module per oracle, listed in `registry`."""
