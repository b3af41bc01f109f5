"""Search over a project's documents. The index is one disposable file, and no note is written."""
