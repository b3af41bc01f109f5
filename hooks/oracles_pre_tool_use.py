"""Denies a write that holds a secret, and snapshots the work tree before a shell command."""

from oracles.hook import main

if __name__ == "__main__":
    main()
