"""Reads the files that give names to commands, as `make lint` and `npm run lint` use."""
