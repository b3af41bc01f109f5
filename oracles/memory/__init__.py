"""The project's memory: search over its documents, and the vault that agents write to."""
