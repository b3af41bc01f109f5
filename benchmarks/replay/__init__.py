"""How often merged work would have been blocked."""
