"""Language servers as an oracle, and the choice of a server for a file."""
