"""The `oracles` command: one module per subcommand."""
