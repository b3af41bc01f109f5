"""Search over a project's documents. It writes only the index, which is one disposable file."""
