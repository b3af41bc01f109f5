"""Gives a new subagent the notes that are addressed to it."""

from oracles.hook import main

if __name__ == "__main__":
    main()
