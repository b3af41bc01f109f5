"""A warm process behind a Unix socket. It carries requests without knowing what they mean."""
